/* The exact index's inner loops, once for each instruction set. All give the same results. */
#ifndef FACEVW_EXACT_KERNELS_H
#define FACEVW_EXACT_KERNELS_H

#include <stddef.h>

#include "exact/page.h"

/* What a probe makes of the rows of a coarse page. */
typedef struct FvwScreening
{
	int32_t sums[FVW_MAX_SLOTS];    /* of each code's halves times the probe's values */
	int32_t is_near[FVW_MAX_SLOTS]; /* 1 unless the row's least distance is over the limit */
} FvwScreening;

typedef struct FvwCodeKernels
{
	/*
	 * For codes that lie one after another. "sums" has room for three more than the count.
	 * Meanwhile half as many bytes are fetched from "upcoming" into the CPU's cache.
	 */
	void (*multiply)(const uint8_t *codes, int count, const FvwRoundedProbe *probe, int32_t *sums,
		const uint8_t *upcoming);
	void (*mark_near)(
		const FvwCoarseRows *rows, const FvwRoundedProbe *probe, float limit, FvwScreening *result);
	uint64_t (*checksum)(const uint8_t *bytes, size_t size);
} FvwCodeKernels;

/* The best that the CPU has. */
extern const FvwCodeKernels *fvw_code_kernels(void);

extern const FvwCodeKernels fvw_avx2_code_kernels;
extern const FvwCodeKernels fvw_avx512_code_kernels;
extern const FvwCodeKernels fvw_neon_code_kernels;
extern const FvwCodeKernels fvw_neon_dot_code_kernels;

#define FVW_CODE_BLOCK (FVW_POINT_BLOCK / 2)

/* Rows that a kernel multiplies at once, so that they share the probe's loads and the last sums. */
#define FVW_ROW_GROUP 4

#define FVW_INLINE static inline __attribute__((always_inline))

/* Multiplies a group of codes that lie "stride" bytes apart, and fetches a cache line for each
 * block. */
typedef void (*FvwMultiplyGroup)(const uint8_t *codes, int stride, int blocks, const int8_t *values,
	int32_t *sums, const uint8_t *upcoming);

FVW_INLINE void
fvw_multiply_groups(FvwMultiplyGroup multiply, const uint8_t *codes, int count, int blocks,
	const int8_t *values, int32_t *sums, const uint8_t *upcoming)
{
	int stride = blocks * FVW_CODE_BLOCK;
	int last = count - FVW_ROW_GROUP;

	for (int first = 0; first < last; first += FVW_ROW_GROUP)
		multiply(codes + first * stride, stride, blocks, values, sums + first,
			upcoming + first * stride / 2);
	/* The last group overlaps the one before it, so that nothing past the codes is read. */
	multiply(
		codes + last * stride, stride, blocks, values, sums + last, upcoming + last * stride / 2);
}

/* Makes a whole kernel of the function for a group, which is inlined. */
FVW_INLINE void
fvw_multiply(FvwMultiplyGroup multiply, const uint8_t *codes, int count,
	const FvwRoundedProbe *probe, int32_t *sums, const uint8_t *upcoming)
{
	int blocks = probe->count / FVW_POINT_BLOCK;

	if (count < FVW_ROW_GROUP)
		for (int row = 0; row < count; row++)
			multiply(codes + row * blocks * FVW_CODE_BLOCK, 0, blocks, probe->values, sums + row,
				upcoming);
	else if (blocks == 2) /* the commonest length, whose probe then stays in registers */
		fvw_multiply_groups(multiply, codes, count, 2, probe->values, sums, upcoming);
	else
		fvw_multiply_groups(multiply, codes, count, blocks, probe->values, sums, upcoming);
}

/* Adds a word to a hash. It is one-to-one in each, so no change to a single word goes unseen. */
FVW_INLINE uint64_t
fvw_fold(uint64_t hash, uint64_t word)
{
	return (hash << 27 | hash >> 37) + word * UINT64_C(0x9e3779b97f4a7c15);
}

/* The compiler vectorises the loops below, for the instruction set of the caller. */

FVW_INLINE void
fvw_mark_rows(const FvwCoarseRows *rows, int first, int count, const FvwRoundedProbe *probe,
	float limit, FvwScreening *result)
{
#pragma GCC ivdep
#pragma GCC unroll 1
	for (int slot = first; slot < first + count; slot++)
		result->is_near[slot] = fvw_least_distance(probe->rounding, fvw_coarse_rounding(rows, slot),
									fvw_coarse_product(probe, result->sums[slot])) <= limit;
}

FVW_INLINE void
fvw_mark_near(
	const FvwCoarseRows *rows, const FvwRoundedProbe *probe, float limit, FvwScreening *result)
{
	const FvwCoarseRows page = *rows;
	const FvwRoundedProbe rounded = *probe;

	/* Eight rows at a time. The last eight overlap the others, which is quicker than one by one. */
	if (page.count < 8)
		fvw_mark_rows(&page, 0, page.count, &rounded, limit, result);
	else
	{
		fvw_mark_rows(&page, 0, page.count / 8 * 8, &rounded, limit, result);
		fvw_mark_rows(&page, page.count - 8, 8, &rounded, limit, result);
	}
}

/* Fletcher's checksum, in eight lanes of 64 bits. The size is a multiple of 64. */
FVW_INLINE uint64_t
fvw_checksum(const uint8_t *bytes, size_t size)
{
	typedef uint64_t Lanes __attribute__((vector_size(32), aligned(1), may_alias));
	Lanes sums[2] = {0};
	Lanes sums_of_sums[2] = {0};
	uint64_t checksum = 0;

#pragma GCC unroll 2
	for (size_t at = 0; at < size; at += sizeof(sums))
	{
		sums_of_sums[0] += sums[0] += *(const Lanes *) (bytes + at);
		sums_of_sums[1] += sums[1] += *(const Lanes *) (bytes + at + sizeof(Lanes));
	}
#pragma GCC unroll 8
	for (int lane = 0; lane < 8; lane++)
		checksum = fvw_fold(
			fvw_fold(checksum, sums[lane / 4][lane % 4]), sums_of_sums[lane / 4][lane % 4]);
	return checksum;
}

#endif
