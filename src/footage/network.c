#include "footage/network.h"

#include <dlfcn.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/arithmetic.h"
#include "base/host.h"
#include "footage/onnx_runtime.h"

struct FvwNetwork
{
	OrtSession *session;
	char *input;
	char *outputs[FVW_MAX_OUTPUTS];
	int output_count;
};

/* As the library spells them in the names of its functions. */
static const char *const gpu_providers[] = {"CUDA", "Tensorrt", "ROCM", "MIGraphX"};

/* These are set once, and last as long as the program. */
static const OrtApi *ort;
static const char *version;
static OrtEnv *environment;
static OrtAllocator *allocator;
static OrtMemoryInfo *main_memory;
static OrtAppendProvider *append_provider;

static bool
succeeded(OrtStatus *status, FvwProblem *problem)
{
	if (status == NULL)
		return true;
	fvw_problem(problem, FVW_BAD_DATA, NULL, "%s", ort->GetErrorMessage(status));
	for (char *next = problem->message; (next = strchr(next, '\n')) != NULL;)
		*next = ' ';
	ort->ReleaseStatus(status);
	return false;
}

static bool
choose_provider(void *library, const char *provider, FvwProblem *problem)
{
	char function[64];

	for (int i = 0; i < FVW_LENGTH(gpu_providers); i++)
		if (strcasecmp(provider, gpu_providers[i]) == 0)
		{
			snprintf(function, sizeof(function), "OrtSessionOptionsAppendExecutionProvider_%s",
				gpu_providers[i]);
			append_provider = (OrtAppendProvider *) dlsym(library, function);
			return append_provider != NULL ||
				   fvw_problem(problem, FVW_UNSUPPORTED, NULL,
					   "it was built without the provider %s; FACEVW_ONNXRUNTIME can name a "
					   "library that has it",
					   provider);
		}
	return strcasecmp(provider, "cpu") == 0 ||
		   fvw_problem(problem, FVW_BAD_ARGUMENT, NULL,
			   "the provider \"%s\" is unknown; give cpu, cuda, tensorrt, rocm or migraphx",
			   provider);
}

bool
fvw_runtime_load(const char *library, const char *provider, FvwProblem *problem)
{
	void *handle = dlopen(library, RTLD_NOW | RTLD_LOCAL);
	const OrtApiBase *(*get_base)(void) =
		handle != NULL ? (const OrtApiBase *(*) (void) ) dlsym(handle, "OrtGetApiBase") : NULL;

	if (get_base == NULL)
		return fvw_problem(problem, FVW_BAD_DATA, NULL, "%s", dlerror());
	version = get_base()->GetVersionString();
	ort = get_base()->GetApi(ORT_API_VERSION);
	if (ort == NULL)
		return fvw_problem(problem, FVW_UNSUPPORTED, NULL, "its version %s is older than 1.%d",
			version, ORT_API_VERSION);
	return choose_provider(handle, provider, problem) &&
		   succeeded(ort->CreateEnv(ORT_LOG_ONLY_FATAL, "facevw", &environment), problem) &&
		   succeeded(ort->DisableTelemetryEvents(environment), problem) &&
		   succeeded(ort->GetAllocatorWithDefaultOptions(&allocator), problem) &&
		   succeeded(
			   ort->CreateCpuMemoryInfo(ORT_ARENA_ALLOCATOR, ORT_DEFAULT_MEMORY, &main_memory),
			   problem);
}

const char *
fvw_runtime_version(void)
{
	return version;
}

/*
 * Pictures are shared out among threads already, and one thread a picture also fixes the order of
 * the sums. A memory pattern would be kept for every size of picture, without end.
 */
static bool
start_session(FvwNetwork *network, const void *bytes, size_t size, FvwProblem *problem)
{
	OrtOptions *options = NULL;
	bool is_started =
		succeeded(ort->CreateSessionOptions(&options), problem) &&
		succeeded(ort->SetIntraOpNumThreads(options, 1), problem) &&
		succeeded(ort->DisableMemPattern(options), problem) &&
		(append_provider == NULL || succeeded(append_provider(options, 0), problem)) &&
		succeeded(ort->CreateSessionFromArray(environment, bytes, size, options, &network->session),
			problem);

	ort->ReleaseSessionOptions(options);
	return is_started;
}

static bool
read_names(FvwNetwork *network, FvwProblem *problem)
{
	const OrtSession *session = network->session;
	size_t inputs, outputs;

	if (!succeeded(ort->SessionGetInputCount(session, &inputs), problem) ||
		!succeeded(ort->SessionGetOutputCount(session, &outputs), problem))
		return false;
	if (inputs != 1 || outputs < network->output_count)
		return fvw_problem(problem, FVW_BAD_DATA, NULL,
			"it has %zu inputs and %zu outputs, not 1 and %d", inputs, outputs,
			network->output_count);
	for (int i = 0; i < network->output_count; i++)
		if (!succeeded(
				ort->SessionGetOutputName(session, i, allocator, &network->outputs[i]), problem))
			return false;
	return succeeded(ort->SessionGetInputName(session, 0, allocator, &network->input), problem);
}

FvwNetwork *
fvw_network_load(const void *bytes, size_t size, int output_count, FvwProblem *problem)
{
	FvwNetwork *network = fvw_alloc(sizeof(FvwNetwork));

	*network = (FvwNetwork){.output_count = output_count};
	if (start_session(network, bytes, size, problem) && read_names(network, problem))
		return network;
	fvw_network_free(network);
	return NULL;
}

void
fvw_network_free(FvwNetwork *network)
{
	ort->ReleaseStatus(ort->AllocatorFree(allocator, network->input));
	for (int i = 0; i < network->output_count; i++)
		ort->ReleaseStatus(ort->AllocatorFree(allocator, network->outputs[i]));
	ort->ReleaseSession(network->session);
	fvw_free(network);
}

static bool
copy_output(OrtValue *result, const FvwOutput *output, FvwProblem *problem)
{
	OrtShape *shape = NULL;
	size_t count = 0;
	int type = 0;
	void *values = NULL;
	bool is_read = succeeded(ort->GetTensorTypeAndShape(result, &shape), problem) &&
				   succeeded(ort->GetTensorElementType(shape, &type), problem) &&
				   succeeded(ort->GetTensorShapeElementCount(shape, &count), problem) &&
				   succeeded(ort->GetTensorMutableData(result, &values), problem);

	ort->ReleaseTensorTypeAndShapeInfo(shape);
	if (!is_read)
		return false;
	if (type != ORT_FLOAT)
		return fvw_problem(problem, FVW_BAD_DATA, NULL, "it does not give 32-bit floats");
	if (count != output->count)
		return fvw_problem(
			problem, FVW_BAD_DATA, NULL, "it gives %zu values, not %zu", count, output->count);
	memcpy(output->values, values, count * sizeof(float));
	for (size_t i = 0; i < count; i++)
		if (!isfinite(output->values[i]))
			return fvw_problem(problem, FVW_BAD_DATA, NULL, "it gives NaN or infinity");
	return true;
}

bool
fvw_network_run(const FvwNetwork *network, float *planes, int width, int height,
	const FvwOutput *outputs, FvwProblem *problem)
{
	const int64_t shape[] = {1, 3, height, width};
	OrtValue *input = NULL, *results[FVW_MAX_OUTPUTS] = {NULL};
	bool is_good =
		succeeded(
			ort->CreateTensorWithDataAsOrtValue(main_memory, planes,
				sizeof(float) * 3 * width * height, shape, FVW_LENGTH(shape), ORT_FLOAT, &input),
			problem) &&
		succeeded(ort->Run(network->session, NULL, (const char *const *) &network->input,
					  (const OrtValue *const *) &input, 1, (const char *const *) network->outputs,
					  network->output_count, results),
			problem);

	for (int i = 0; i < network->output_count; i++)
	{
		is_good = is_good && copy_output(results[i], &outputs[i], problem);
		ort->ReleaseValue(results[i]);
	}
	ort->ReleaseValue(input);
	return is_good;
}
