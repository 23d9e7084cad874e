#include "method/signature.h"

#include "base/arithmetic.h"
#include "base/problem.h"

#define FORMAT_VERSION 1

void
fvw_signature_write(
	FvwWriter *stored, int32_t tag, const int64_t *vectors, int regions, int dimensions)
{
	fvw_write_integer(stored, FORMAT_VERSION);
	fvw_write_integer(stored, tag);
	fvw_write_integer(stored, regions);
	fvw_write_integer(stored, dimensions);

	for (const int64_t *vector = vectors; vector < vectors + regions * dimensions;
		 vector += dimensions)
	{
		int8_t values[FVW_SIGNATURE_MAX_VALUES];
		int64_t largest = 1;

		for (int i = 0; i < dimensions; i++)
			largest = fvw_max(largest, fvw_max(vector[i], -vector[i]));
		for (int i = 0; i < dimensions; i++)
			values[i] = (int8_t) fvw_divide_rounded(vector[i] * INT8_MAX, largest);
		fvw_write_bytes(stored, values, dimensions);
	}
}

FvwSignature
fvw_signature_read(const uint8_t *bytes, size_t size)
{
	FvwReader *stored = &(FvwReader){bytes, size, "facesignature", .from_user = true};
	FvwSignature signature;

	fvw_read_version(stored, FORMAT_VERSION);
	signature.tag = fvw_read_integer(stored, INT32_MIN, -1);
	signature.regions = fvw_read_integer(stored, 1, FVW_SIGNATURE_MAX_VALUES);
	signature.dimensions =
		fvw_read_integer(stored, 1, FVW_SIGNATURE_MAX_VALUES / signature.regions);
	signature.values =
		(const int8_t *) fvw_read_bytes(stored, signature.regions * signature.dimensions);
	fvw_read_end(stored);
	return signature;
}

bool
fvw_signature_is_blank(const FvwSignature *signature)
{
	for (int i = 0; i < signature->regions * signature->dimensions; i++)
		if (signature->values[i] != 0)
			return false;
	return true;
}

bool
fvw_signature_similarity(const FvwSignature *left, const FvwSignature *right, double *similarity)
{
	bool left_has_region = false;
	bool right_has_region = false;
	double sum = 0;

	if (left->regions != right->regions || left->dimensions != right->dimensions)
		fvw_fail(FVW_BAD_DATA, "Make both from embeddings of one model, or with one codebook.",
			"cannot compare signatures of %d x %d and %d x %d values", left->regions,
			left->dimensions, right->regions, right->dimensions);

	for (int region = 0; region < left->regions; region++)
	{
		const int8_t *a = left->values + region * left->dimensions;
		const int8_t *b = right->values + region * left->dimensions;
		int32_t product = 0;
		int32_t a_squares = 0;
		int32_t b_squares = 0;

		for (int i = 0; i < left->dimensions; i++)
		{
			product += a[i] * b[i];
			a_squares += a[i] * a[i];
			b_squares += b[i] * b[i];
		}
		left_has_region |= a_squares > 0;
		right_has_region |= b_squares > 0;
		if (product != 0)
			sum += product / sqrt((double) a_squares * b_squares);
	}
	*similarity = sum / left->regions;
	return left_has_region && right_has_region;
}
