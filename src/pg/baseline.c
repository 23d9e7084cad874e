/* The type facedescriptor: making and comparing the descriptors of the papers' baselines. */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "utils/builtins.h"

#include "base/host.h"
#include "papers/descriptor.h"
#include "pg/calls.h"
#include "pg/values.h"
#include "pg/varlena.h"

PG_FUNCTION_INFO_V1(facevw_descriptor_kind);
PG_FUNCTION_INFO_V1(facevw_descriptor_values);

static FvwDescriptor
descriptor_from_datum(Datum value)
{
	const bytea *bytes = DatumGetByteaPP(value);

	return fvw_descriptor_read((const uint8 *) VARDATA_ANY(bytes), VARSIZE_ANY_EXHDR(bytes));
}

FVW_INPUT_AS_BYTEA(facedescriptor, descriptor_from_datum)

Datum
facevw_descriptor_kind(PG_FUNCTION_ARGS)
{
	PG_RETURN_TEXT_P(cstring_to_text(descriptor_from_datum(PG_GETARG_DATUM(0)).kind->name));
}

Datum
facevw_descriptor_values(PG_FUNCTION_ARGS)
{
	FvwDescriptor descriptor = descriptor_from_datum(PG_GETARG_DATUM(0));
	int count = descriptor.count * descriptor.kind->length;
	int16 *values = palloc(count * sizeof(int16));

	for (int i = 0; i < count; i++)
		values[i] = (int16) fvw_descriptor_value(&descriptor, i);
	return fvw_array_of(INT2OID, values, count);
}

/*
 * The state of all three aggregates, so that a query which uses them all decodes each frame once.
 */
typedef struct Track
{
	FvwShots shots;
	int64 frames;
} Track;

/* In a scan one side of a comparison stays the same, so it is fetched and packed only once. */
typedef struct PackedTrack
{
	struct varlena *key; /* as it was passed: the value, or its TOAST pointer */
	const FvwDescriptorKind *kind;
	FvwVectors vectors;
	int side;
} PackedTrack;

PG_FUNCTION_INFO_V1(facevw_baseline_step);
PG_FUNCTION_INFO_V1(facevw_nn_final);
PG_FUNCTION_INFO_V1(facevw_msm_final);
PG_FUNCTION_INFO_V1(facevw_best_shot_final);
PG_FUNCTION_INFO_V1(facevw_describe);
PG_FUNCTION_INFO_V1(facevw_compare);

static Track *
begin_track(FunctionCallInfo fcinfo)
{
	MemoryContext outer = MemoryContextSwitchTo(fvw_group_memory(fcinfo));
	Track *track = palloc(sizeof(Track));

	*track = (Track){fvw_shots_begin()};
	MemoryContextSwitchTo(outer);
	return track;
}

Datum
facevw_baseline_step(PG_FUNCTION_ARGS)
{
	Track *track = PG_ARGISNULL(0) ? begin_track(fcinfo) : (Track *) PG_GETARG_POINTER(0);
	FvwImage crop;
	FvwProblem problem;
	FvwFace face;

	track->frames++;
	if (PG_ARGISNULL(1))
		PG_RETURN_POINTER(track);
	fvw_check_cancel();
	if (!fvw_crop_from_datum(PG_GETARG_DATUM(1), FVW_GREY, &crop, &problem))
		fvw_raise_at(psprintf("frame " INT64_FORMAT, track->frames), &problem);
	fvw_face_from_crop(&crop, &face);
	fvw_shots_add(&track->shots, &face);
	PG_RETURN_POINTER(track);
}

static Datum
finish_track(FunctionCallInfo fcinfo, const FvwDescriptorKind *kind)
{
	Track *track = (Track *) PG_GETARG_POINTER(0);
	FvwWriter stored = fvw_varlena_begin();

	fvw_describe_track(kind, &track->shots, &stored);
	return fvw_varlena_finish(&stored);
}

Datum
facevw_nn_final(PG_FUNCTION_ARGS)
{
	return finish_track(fcinfo, &fvw_nn_kind);
}

Datum
facevw_msm_final(PG_FUNCTION_ARGS)
{
	return finish_track(fcinfo, &fvw_msm_kind);
}

Datum
facevw_best_shot_final(PG_FUNCTION_ARGS)
{
	return finish_track(fcinfo, &fvw_best_shot_kind);
}

static const FvwDescriptorKind *
kind_argument(FunctionCallInfo fcinfo)
{
	const text *name = PG_GETARG_TEXT_PP(0);

	return fvw_descriptor_kind_named(VARDATA_ANY(name), VARSIZE_ANY_EXHDR(name));
}

Datum
facevw_describe(PG_FUNCTION_ARGS)
{
	const FvwDescriptorKind *kind = kind_argument(fcinfo);
	FvwWriter stored = fvw_varlena_begin();

	if (fvw_kind_is_for_tracks(kind))
		fvw_fail(FVW_BAD_ARGUMENT, "Use its aggregate.", "%s describes tracks", kind->name);

	FvwImage image = fvw_crop_of(PG_GETARG_DATUM(1), kind->channels);

	if (!fvw_describe_still(kind, &image, &stored))
		PG_RETURN_NULL();
	return fvw_varlena_finish(&stored);
}

static void
check_kind(const FvwDescriptorKind *found, const FvwDescriptorKind *wanted)
{
	if (found != wanted)
		fvw_fail(FVW_BAD_ARGUMENT,
			"Compare two descriptors of one kind, with that kind's function.",
			"descriptor is of kind %s, not %s", found->name, wanted->name);
}

static FvwDescriptor
descriptor_of_kind(const struct varlena *value, const FvwDescriptorKind *kind)
{
	FvwDescriptor descriptor = descriptor_from_datum(PointerGetDatum(value));

	check_kind(descriptor.kind, kind);
	return descriptor;
}

/*
 * What identifies an argument: its bytes, or its TOAST pointer if it is on disk. A pointer into
 * memory may be reused for another value, so it is followed.
 */
static struct varlena *
key_argument(FunctionCallInfo fcinfo, int argument)
{
	struct varlena *value = PG_GETARG_RAW_VARLENA_P(argument);

	return VARATT_IS_EXTERNAL_ONDISK(value) ? value : pg_detoast_datum_packed(value);
}

static bool
is_packed(const PackedTrack *packed, const struct varlena *key)
{
	return packed->key != NULL && VARSIZE_ANY(packed->key) == VARSIZE_ANY(key) &&
		   memcmp(packed->key, key, VARSIZE_ANY(key)) == 0;
}

static void
pack_track(PackedTrack *packed, const struct varlena *key, const FvwDescriptorKind *kind,
	MemoryContext context)
{
	FvwDescriptor descriptor = descriptor_of_kind(key, kind);
	MemoryContext outer = MemoryContextSwitchTo(context);

	fvw_free(packed->key);
	fvw_vectors_free(&packed->vectors);

	/* An allocation may fail, and PL/pgSQL calls again after catching that. */
	*packed = (PackedTrack){.kind = kind, .side = packed->side};
	packed->vectors = fvw_vectors_pack(descriptor.vectors, descriptor.count, kind->length);
	packed->key = memcpy(palloc(VARSIZE_ANY(key)), key, VARSIZE_ANY(key));
	MemoryContextSwitchTo(outer);
}

static double
compare_tracks(FunctionCallInfo fcinfo, const FvwDescriptorKind *kind)
{
	FmgrInfo *call = fcinfo->flinfo;
	const struct varlena *keys[] = {key_argument(fcinfo, 1), key_argument(fcinfo, 2)};

	if (call->fn_extra == NULL)
		call->fn_extra = MemoryContextAllocZero(call->fn_mcxt, sizeof(PackedTrack));

	PackedTrack *packed = call->fn_extra;

	/* The packed argument has changed, so the other one is more likely to be the constant. */
	if (!is_packed(packed, keys[packed->side]))
	{
		packed->side = !packed->side;
		if (!is_packed(packed, keys[packed->side]))
			pack_track(packed, keys[packed->side], kind, call->fn_mcxt);
	}
	check_kind(packed->kind, kind);

	FvwDescriptor other = descriptor_of_kind(keys[!packed->side], kind);

	return fvw_track_similarity(&packed->vectors, &other);
}

Datum
facevw_compare(PG_FUNCTION_ARGS)
{
	const FvwDescriptorKind *kind = kind_argument(fcinfo);

	if (fvw_kind_is_for_tracks(kind))
		PG_RETURN_FLOAT4((float4) compare_tracks(fcinfo, kind));

	FvwDescriptor left = descriptor_of_kind(PG_GETARG_RAW_VARLENA_P(1), kind);
	FvwDescriptor right = descriptor_of_kind(PG_GETARG_RAW_VARLENA_P(2), kind);

	PG_RETURN_FLOAT4((float4) fvw_still_distance(&left, &right));
}
