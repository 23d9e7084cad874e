/* Encoding a probe once, however often a plan asks for it. */
#ifndef FACEVW_PG_PROBE_H
#define FACEVW_PG_PROBE_H

#include "pg/encoder.h"

/* Gives the encoder what one kind of probe holds. */
typedef void (*FvwAddProbe)(const FvwEncoder *encoder, FvwFrames frames);

/* The result of a call facevw_query(codebook, frames, min_rank). */
extern Datum fvw_encode_probe(
	FunctionCallInfo fcinfo, const FvwCachedCodebook *codebook, FvwFrames frames, FvwAddProbe add);

#endif
