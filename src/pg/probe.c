/*
 * facevw_query for frames.
 *
 * One search may call it in the planner, in WHERE, in ORDER BY and again for every row, so the
 * transaction's last few probes are remembered.
 */
#include "postgres.h"

#include "utils/datum.h"
#include "utils/memutils.h"

#include "pg/calls.h"
#include "pg/encoder.h"

#define REMEMBERED 4

typedef struct Probe
{
	MemoryContext context; /* NULL if the place is free */
	MemoryContextCallback forget;
	FvwDigest digest;
	int32 min_rank;
	int kind; /* of the frames */
	struct varlena *value;
	FvwQuery *query;
} Probe;

static Probe probes[REMEMBERED];
static int next_place;

PG_FUNCTION_INFO_V1(facevw_frame_query);

static const Probe *
recall(const Probe *wanted)
{
	for (const Probe *probe = probes; probe < probes + REMEMBERED; probe++)
		if (probe->context != NULL && probe->min_rank == wanted->min_rank &&
			probe->kind == wanted->kind &&
			memcmp(&probe->digest, &wanted->digest, sizeof(FvwDigest)) == 0 &&
			datumIsEqual(PointerGetDatum(probe->value), PointerGetDatum(wanted->value), false, -1))
			return probe;
	return NULL;
}

static void
forget(void *probe)
{
	((Probe *) probe)->context = NULL;
}

static void
remember(Probe probe)
{
	Probe *place = &probes[next_place];

	next_place = (next_place + 1) % REMEMBERED;
	if (place->context != NULL)
		MemoryContextDelete(place->context);

	probe.context =
		AllocSetContextCreate(TopTransactionContext, "facevw probe", ALLOCSET_SMALL_SIZES);

	MemoryContext outer = MemoryContextSwitchTo(probe.context);

	probe.value = pg_detoast_datum_copy(probe.value);
	probe.query = (FvwQuery *) PG_DETOAST_DATUM_COPY(PointerGetDatum(probe.query));
	probe.forget = (MemoryContextCallback){forget, place};
	MemoryContextSwitchTo(outer);
	*place = probe;
	MemoryContextRegisterResetCallback(place->context, &place->forget);
}

Datum
fvw_encode_probe(FunctionCallInfo fcinfo, const FvwCachedCodebook *codebook, FvwFrames frames)
{
	Probe probe = {.digest = codebook->digest,
		.min_rank = PG_GETARG_INT32(2),
		.kind = frames.kind,
		.value = PG_DETOAST_DATUM(frames.value)};
	const Probe *known = recall(&probe);

	if (known != NULL)
		PG_RETURN_POINTER(PG_DETOAST_DATUM_COPY(PointerGetDatum(known->query)));

	FvwEncoder encoder = fvw_encoder_begin(codebook);

	elog(DEBUG2, "facevw encodes a probe");
	fvw_encoder_add_frames(&encoder, (FvwFrames){PointerGetDatum(probe.value), frames.kind});
	probe.query = fvw_encoder_query(&encoder, probe.min_rank);
	remember(probe);
	PG_RETURN_POINTER(probe.query);
}

Datum
facevw_frame_query(PG_FUNCTION_ARGS)
{
	const FvwCachedCodebook *codebook = fvw_cache_open(fcinfo, PG_GETARG_TEXT_PP(0));

	return fvw_encode_probe(fcinfo, codebook, fvw_frames_argument(fcinfo, 0, codebook));
}

FVW_RELEASED_NAME(facevw_frames_query, facevw_frame_query)
