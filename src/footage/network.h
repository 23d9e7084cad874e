/* Neural networks in ONNX files, run by ONNX Runtime. Any number of threads may run one at once. */
#ifndef FACEVW_FOOTAGE_NETWORK_H
#define FACEVW_FOOTAGE_NETWORK_H

#include <stddef.h>

#include "base/problem.h"

#define FVW_MAX_OUTPUTS 3

typedef struct FvwNetwork FvwNetwork;

/* The caller supplies the room, and says how many values the network must give. */
typedef struct FvwOutput
{
	float *values;
	size_t count;
} FvwOutput;

/* Loads the library, once, before any network. provider is "cpu" or the name of a GPU's. */
extern bool fvw_runtime_load(const char *library, const char *provider, FvwProblem *problem);
extern const char *fvw_runtime_version(void);

/* A network with one input, of which the first outputs are used. Returns NULL on failure. */
extern FvwNetwork *fvw_network_load(
	const void *bytes, size_t size, int output_count, FvwProblem *problem);
extern void fvw_network_free(FvwNetwork *network);

/* The input is three planes, one after another. Fails unless all outputs are finite numbers. */
extern bool fvw_network_run(const FvwNetwork *network, float *planes, int width, int height,
	const FvwOutput *outputs, FvwProblem *problem);

#endif
