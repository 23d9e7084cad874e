/* The facesift type, and making a value from an image. */
#include "postgres.h"

#include "pg/sift_type.h"

#include "feature/sift_detect.h"
#include "pg/frame.h"
#include "pg/varlena.h"

FvwSift
fvw_sift_from_datum(Datum value)
{
	const bytea *stored = DatumGetByteaPP(value);

	return fvw_sift_read((const uint8 *) VARDATA_ANY(stored), VARSIZE_ANY_EXHDR(stored));
}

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
