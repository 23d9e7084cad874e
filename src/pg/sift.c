/* The type facesift: finding keypoints, comparing them, and making words of them. */
#include "postgres.h"

#include <math.h>

#include "catalog/pg_type.h"
#include "utils/builtins.h"

#include "feature/sift_detect.h"
#include "feature/sift_match.h"
#include "method/sift_words.h"
#include "pg/calls.h"
#include "pg/encoder.h"
#include "pg/values.h"
#include "pg/varlena.h"

FVW_INPUT_AS_BYTEA(facesift, fvw_sift_from_datum)

PG_FUNCTION_INFO_V1(facevw_sift);
Datum
facevw_sift(PG_FUNCTION_ARGS)
{
	double min_contrast = PG_GETARG_FLOAT8(1);
	FvwWriter stored = fvw_varlena_begin();

	if (!(min_contrast > 0 && min_contrast <= 1))
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("min_contrast must be above 0 and at most 1, not %g", min_contrast));

	FvwImage crop = fvw_crop_of(PG_GETARG_DATUM(0), FVW_GREY);

	fvw_sift_detect(&crop, min_contrast, &stored);
	pfree(crop.pixels);
	return fvw_varlena_finish(&stored);
}

static double
checked_max_shift(double max_shift)
{
	if (isnan(max_shift) || max_shift <= 0)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("max_shift must be positive, not %g", max_shift),
			errhint("It is a share of the image's side. 'Infinity' turns the filter off."));
	return max_shift;
}

static FvwMatchRule
rule_argument(FunctionCallInfo fcinfo)
{
	return (FvwMatchRule){PG_GETARG_BOOL(2), checked_max_shift(PG_GETARG_FLOAT8(3))};
}

PG_FUNCTION_INFO_V1(facevw_sift_distance);
Datum
facevw_sift_distance(PG_FUNCTION_ARGS)
{
	FvwSift probe = fvw_sift_from_datum(PG_GETARG_DATUM(0));
	FvwSift target = fvw_sift_from_datum(PG_GETARG_DATUM(1));

	PG_RETURN_FLOAT8(fvw_sift_distance(&probe, &target, rule_argument(fcinfo)));
}

PG_FUNCTION_INFO_V1(facevw_sift_similarity);
Datum
facevw_sift_similarity(PG_FUNCTION_ARGS)
{
	FvwSift probe = fvw_sift_from_datum(PG_GETARG_DATUM(0));
	FvwSift target = fvw_sift_from_datum(PG_GETARG_DATUM(1));

	PG_RETURN_FLOAT4(fvw_sift_similarity(&probe, &target, checked_max_shift(PG_GETARG_FLOAT8(2))));
}

static Datum
real_datum(double value)
{
	return Float4GetDatum((float4) value);
}

PG_FUNCTION_INFO_V1(facevw_sift_keypoints);
Datum
facevw_sift_keypoints(PG_FUNCTION_ARGS)
{
	FvwSift sift = fvw_sift_from_datum(PG_GETARG_DATUM(0));
	ReturnSetInfo *rows = fvw_begin_rows(fcinfo);

	for (int keypoint = 0; keypoint < sift.count; keypoint++)
	{
		FvwPose pose = fvw_sift_pose(&sift, keypoint);
		int16 descriptor[FVW_SIFT_DIMENSIONS];

		for (int i = 0; i < FVW_SIFT_DIMENSIONS; i++)
			descriptor[i] = fvw_sift_descriptor(&sift, keypoint)[i];

		Datum values[] = {Int32GetDatum(keypoint + 1), real_datum(pose.x * sift.width),
			real_datum(pose.y * sift.height),
			real_datum(pose.scale * sqrt((double) sift.width * sift.height)),
			real_datum(pose.angle * 360), fvw_array_of(INT2OID, descriptor, FVW_SIFT_DIMENSIONS)};

		fvw_add_row(rows, values);
	}
	return 0;
}

PG_FUNCTION_INFO_V1(facevw_sift_matches);
Datum
facevw_sift_matches(PG_FUNCTION_ARGS)
{
	FvwSift probe = fvw_sift_from_datum(PG_GETARG_DATUM(0));
	FvwSift target = fvw_sift_from_datum(PG_GETARG_DATUM(1));
	FvwMatch *matches = palloc(FVW_SIFT_MAX_KEYPOINTS * sizeof(FvwMatch));
	int count = fvw_sift_match(&probe, &target, rule_argument(fcinfo), matches);
	ReturnSetInfo *rows = fvw_begin_rows(fcinfo);

	for (const FvwMatch *match = matches; match < matches + count; match++)
	{
		FvwPose from = fvw_sift_pose(&probe, match->probe);
		FvwPose to = fvw_sift_pose(&target, match->target);
		Datum values[] = {Int32GetDatum(match->probe + 1), Int32GetDatum(match->target + 1),
			real_datum(from.x * probe.width), real_datum(from.y * probe.height),
			real_datum(to.x * target.width), real_datum(to.y * target.height),
			Float8GetDatum(match->distance), Float8GetDatum(match->shift)};

		fvw_add_row(rows, values);
	}
	return 0;
}

static const FvwCachedCodebook *
open_codebook(FunctionCallInfo fcinfo)
{
	const text *name = PG_GETARG_TEXT_PP(0);
	const FvwCachedCodebook *codebook = fvw_cache_open(fcinfo, name);
	const FvwMethod *method = codebook->codebook.settings.method;

	if (method != &fvw_sift_method)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("codebook \"%s\" has the method %s, which does not use keypoints",
				text_to_cstring(name), method->name),
			errhint("Train a codebook with method => 'sift'."));
	return codebook;
}

PG_FUNCTION_INFO_V1(facevw_sift_words);
Datum
facevw_sift_words(PG_FUNCTION_ARGS)
{
	FvwEncoder encoder = fvw_encoder_begin(open_codebook(fcinfo));

	fvw_encoder_add_frames(&encoder, (FvwFrames){PG_GETARG_DATUM(1), FVW_KEYPOINTS});
	PG_RETURN_ARRAYTYPE_P(fvw_encoder_words(&encoder));
}

PG_FUNCTION_INFO_V1(facevw_sift_query);
Datum
facevw_sift_query(PG_FUNCTION_ARGS)
{
	return fvw_encode_probe(
		fcinfo, open_codebook(fcinfo), (FvwFrames){PG_GETARG_DATUM(1), FVW_KEYPOINTS});
}
