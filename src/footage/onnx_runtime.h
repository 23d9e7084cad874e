/*
 * The part of ONNX Runtime's C interface that facevw calls.
 *
 * The library is loaded when the client runs, so that one build serves any release of it, with or
 * without a GPU, and building needs no header that Debian 12 lacks. The interface is a table of
 * functions, in which a function keeps its place in all releases. The places are those of the
 * struct OrtApi in onnxruntime_c_api.h.
 */
#ifndef FACEVW_FOOTAGE_ONNX_RUNTIME_H
#define FACEVW_FOOTAGE_ONNX_RUNTIME_H

#include <stddef.h>
#include <stdint.h>

#define ORT_API_VERSION 16
#define ORT_LOG_ONLY_FATAL 4
#define ORT_FLOAT 1
#define ORT_ARENA_ALLOCATOR 1
#define ORT_DEFAULT_MEMORY 0

/* A call returns NULL if it succeeds. */
typedef struct OrtStatus OrtStatus;

typedef struct OrtAllocator OrtAllocator;
typedef struct OrtEnv OrtEnv;
typedef struct OrtMemoryInfo OrtMemoryInfo;
typedef struct OrtOptions OrtOptions;
typedef struct OrtSession OrtSession;
typedef struct OrtShape OrtShape;
typedef struct OrtValue OrtValue;

#define ORT_FUNCTION(place, result, name, ...)                                                     \
	struct                                                                                         \
	{                                                                                              \
		void *before_##name[place];                                                                \
		result (*name)(__VA_ARGS__);                                                               \
	}
#define ORT_CALL(place, name, ...) ORT_FUNCTION(place, OrtStatus *, name, __VA_ARGS__)

typedef union OrtApi
{
	ORT_FUNCTION(2, const char *, GetErrorMessage, const OrtStatus *);
	ORT_CALL(3, CreateEnv, int, const char *, OrtEnv **);
	ORT_CALL(6, DisableTelemetryEvents, const OrtEnv *);
	ORT_CALL(8, CreateSessionFromArray, const OrtEnv *, const void *, size_t, const OrtOptions *,
		OrtSession **);
	ORT_CALL(9, Run, OrtSession *, const void *, const char *const *, const OrtValue *const *,
		size_t, const char *const *, size_t, OrtValue **);
	ORT_CALL(10, CreateSessionOptions, OrtOptions **);
	ORT_CALL(17, DisableMemPattern, OrtOptions *);
	ORT_CALL(24, SetIntraOpNumThreads, OrtOptions *, int);
	ORT_CALL(30, SessionGetInputCount, const OrtSession *, size_t *);
	ORT_CALL(31, SessionGetOutputCount, const OrtSession *, size_t *);
	ORT_CALL(36, SessionGetInputName, const OrtSession *, size_t, OrtAllocator *, char **);
	ORT_CALL(37, SessionGetOutputName, const OrtSession *, size_t, OrtAllocator *, char **);
	ORT_CALL(49, CreateTensorWithDataAsOrtValue, const OrtMemoryInfo *, void *, size_t,
		const int64_t *, size_t, int, OrtValue **);
	ORT_CALL(51, GetTensorMutableData, OrtValue *, void **);
	ORT_CALL(60, GetTensorElementType, const OrtShape *, int *);
	ORT_CALL(64, GetTensorShapeElementCount, const OrtShape *, size_t *);
	ORT_CALL(65, GetTensorTypeAndShape, const OrtValue *, OrtShape **);
	ORT_CALL(69, CreateCpuMemoryInfo, int, int, OrtMemoryInfo **);
	ORT_CALL(76, AllocatorFree, OrtAllocator *, void *);
	ORT_CALL(78, GetAllocatorWithDefaultOptions, OrtAllocator **);
	ORT_FUNCTION(93, void, ReleaseStatus, OrtStatus *);
	ORT_FUNCTION(95, void, ReleaseSession, OrtSession *);
	ORT_FUNCTION(96, void, ReleaseValue, OrtValue *);
	ORT_FUNCTION(99, void, ReleaseTensorTypeAndShapeInfo, OrtShape *);
	ORT_FUNCTION(100, void, ReleaseSessionOptions, OrtOptions *);
} OrtApi;

/* What the library's function OrtGetApiBase returns. */
typedef struct OrtApiBase
{
	const OrtApi *(*GetApi)(uint32_t version);
	const char *(*GetVersionString)(void);
} OrtApiBase;

/* A library exports one of these for each kind of GPU that it was built for. */
typedef OrtStatus *OrtAppendProvider(OrtOptions *options, int device);

#endif
