#include "postgres.h"

#include "pg/frame.h"

#include "base/host.h"
#include "pg/compat.h"
#include "pg/embedding.h"

bool
fvw_crop_from_datum(Datum image, FvwChannels channels, FvwImage *crop, FvwProblem *problem)
{
	const bytea *bytes = DatumGetByteaPP(image);

	return fvw_crop_decode(
		(const uint8 *) VARDATA_ANY(bytes), VARSIZE_ANY_EXHDR(bytes), channels, crop, problem);
}

FvwImage
fvw_crop_of(Datum image, FvwChannels channels)
{
	FvwImage crop;
	FvwProblem problem;

	if (!fvw_crop_from_datum(image, channels, &crop, &problem))
		fvw_raise(&problem);
	return crop;
}

static bool
frame_from_embedding(Datum value, int expected, FvwFrame *frame, FvwProblem *problem)
{
	FvwEmbedding embedding;

	if (!fvw_embedding_from_datum(value, &embedding, problem))
		return false;
	if (expected != FVW_UNSET && embedding.dimensions != expected)
		return fvw_problem(problem, FVW_BAD_DATA,
			"One codebook serves the embeddings of one model.",
			"embedding has %d values, but the codebook's have %d", embedding.dimensions, expected);
	frame->embedding = embedding.values;
	frame->dimensions = embedding.dimensions;
	return true;
}

bool
fvw_frame_from_datum(const FvwSettings *settings, Datum value, FvwFrame *frame, FvwProblem *problem)
{
	if (settings->method->input == FVW_IMAGES)
		return fvw_crop_from_datum(value, FVW_GREY, &frame->image, problem);
	return frame_from_embedding(value, settings->dimensions, frame, problem);
}

void
fvw_raise_at(const char *place, const FvwProblem *problem)
{
	fvw_fail(problem->kind, problem->hint, "%s: %s", place, problem->message);
}
