/* Makes and checks facewords. */
#include "postgres.h"

#include "catalog/pg_type.h"
#include "fmgr.h"

#include "base/host.h"
#include "base/word.h"
#include "pg/words.h"

/* A fixed length, so that the compiler turns the loop over it into vector instructions. */
#define ORDER_CHECK_RUN 16

#define FORM_HINT                                                                                  \
	"Face words are a codebook's negative tag, then words in ascending order, as facevw_track "    \
	"returns them."

static FvwWords
valid_words(FvwWords words)
{
	FvwProblem problem;

	if (!fvw_words_check(words, &problem))
		fvw_raise(&problem);
	return words;
}

ArrayType *
fvw_words_make(int32 tag, const int32 *words, int count)
{
	Size size = ARR_OVERHEAD_NONULLS(1) + sizeof(int32) * (count + 1);
	ArrayType *array;
	int32 *elements;

	valid_words((FvwWords){tag, count, words});
	array = palloc0(size);
	SET_VARSIZE(array, size);
	ARR_NDIM(array) = 1;
	ARR_ELEMTYPE(array) = INT4OID;
	ARR_DIMS(array)[0] = count + 1;
	ARR_LBOUND(array)[0] = 1;

	elements = (int32 *) ARR_DATA_PTR(array);
	elements[0] = tag;
	if (count > 0)
		memcpy(elements + 1, words, sizeof(int32) * count);
	return array;
}

FvwWords
fvw_words_read(ArrayType *array)
{
	const int32 *elements = (const int32 *) ARR_DATA_PTR(array);

	if (ARR_NDIM(array) > 1)
		fvw_fail(FVW_BAD_ARGUMENT, FORM_HINT, "face words must have one dimension, not %d",
			ARR_NDIM(array));
	if (ARR_NDIM(array) == 0 || ARR_DIMS(array)[0] == 0)
		fvw_fail(FVW_BAD_ARGUMENT, FORM_HINT, "face words must not be an empty array");
	if (ARR_HASNULL(array) && array_contains_nulls(array))
		fvw_fail(FVW_BAD_ARGUMENT, FORM_HINT, "face words must not contain nulls");
	return valid_words((FvwWords){elements[0], ARR_DIMS(array)[0] - 1, elements + 1});
}

/* The first place whose word is no greater than the one before it, or count. */
static int
first_out_of_order(const int32 *words, int count)
{
	int place = 1;

	for (; place + ORDER_CHECK_RUN <= count; place += ORDER_CHECK_RUN)
	{
		const int32 *run = words + place;
		int faults = 0;

		for (int i = 0; i < ORDER_CHECK_RUN; i++)
			faults += run[i] <= run[i - 1];
		if (faults > 0)
			break;
	}
	while (place < count && words[place] > words[place - 1])
		place++;
	return place;
}

bool
fvw_words_check(FvwWords words, FvwProblem *problem)
{
	if (words.tag >= 0)
		return fvw_problem(problem, FVW_BAD_ARGUMENT, FORM_HINT,
			"face words must start with a negative tag, not %d", words.tag);
	if (words.count > FVW_MAX_WORDS)
		return fvw_problem(problem, FVW_OVER_LIMIT, NULL,
			"face words cannot hold more than %d words", FVW_MAX_WORDS);
	if (words.count > 0 && words.words[0] < 0)
		return fvw_problem(problem, FVW_BAD_ARGUMENT, FORM_HINT,
			"face words must not be negative after the tag, but one is %d", words.words[0]);

	int place = first_out_of_order(words.words, words.count);

	return place >= words.count || fvw_problem(problem, FVW_BAD_ARGUMENT, FORM_HINT,
									   "face words must be strictly ascending, but %d follows %d",
									   words.words[place], words.words[place - 1]);
}

void
fvw_require_same_codebook(int32 left_tag, int32 right_tag)
{
	if (left_tag != right_tag)
		ereport(ERROR, errcode(ERRCODE_DATA_EXCEPTION),
			errmsg("cannot compare values from different codebooks, with tags %d and %d", left_tag,
				right_tag),
			errhint("Encode both with one codebook. facevw_codebooks lists the tags."));
}

PG_FUNCTION_INFO_V1(facevw_check_words);
Datum
facevw_check_words(PG_FUNCTION_ARGS)
{
	fvw_words_read(PG_GETARG_ARRAYTYPE_P(0));
	PG_RETURN_BOOL(true);
}
