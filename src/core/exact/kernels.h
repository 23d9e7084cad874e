/* The exact index's inner loops, once for each instruction set. All give the same results. */
#ifndef FACEVW_EXACT_KERNELS_H
#define FACEVW_EXACT_KERNELS_H

#include <stddef.h>
#include <string.h>

#include "base/random.h"
#include "exact/page.h"

/* What a probe makes of the rows of a coarse page. */
typedef struct FvwScreening
{
	int32_t sums[FVW_MAX_SLOTS];    /* of each code's halves times the probe's values */
	uint8_t is_near[FVW_MAX_SLOTS]; /* 1 unless the row's least distance is over the limit */
} FvwScreening;

typedef struct FvwCodeKernels
{
	/*
	 * For codes that lie one after another. "sums" has room for the count rounded up to four.
	 * Meanwhile as many bytes are fetched from "upcoming" into the CPU's cache.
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

/* The last group repeats the last row, so that nothing past it is read. */
FVW_INLINE const uint8_t *
fvw_code_in_group(const uint8_t *codes, int count, int code_bytes, int row)
{
	return codes + (row < count ? row : count - 1) * code_bytes;
}

/* Fetches as much as one block of each row of a group takes: two cache lines. */
FVW_INLINE const uint8_t *
fvw_prefetch_group(const uint8_t *upcoming)
{
	__builtin_prefetch(upcoming);
	__builtin_prefetch(upcoming + 64);
	return upcoming + FVW_ROW_GROUP * FVW_CODE_BLOCK;
}

/* The compiler vectorises the two loops below, for the instruction set of the caller. */

FVW_INLINE void
fvw_mark_near(
	const FvwCoarseRows *rows, const FvwRoundedProbe *probe, float limit, FvwScreening *result)
{
	const FvwCoarseRows page = *rows;
	const FvwRoundedProbe rounded = *probe;

#pragma GCC ivdep
	for (int slot = 0; slot < page.count; slot++)
		result->is_near[slot] =
			fvw_least_distance(rounded.rounding, fvw_coarse_rounding(&page, slot),
				fvw_coarse_product(&rounded, result->sums[slot])) <= limit;
}

/* Fletcher's checksum, in eight lanes of 64 bits. The size is a multiple of 64. */
FVW_INLINE uint64_t
fvw_checksum(const uint8_t *bytes, size_t size)
{
	uint64_t sums[8] = {0};
	uint64_t sums_of_sums[8] = {0};
	uint64_t checksum = 0;

	for (const uint8_t *end = bytes + size; bytes < end; bytes += sizeof(sums))
		for (int lane = 0; lane < 8; lane++)
		{
			uint64_t word;

			memcpy(&word, bytes + lane * sizeof(word), sizeof(word));
			sums[lane] += word;
			sums_of_sums[lane] += sums[lane];
		}
	for (int lane = 0; lane < 8; lane++)
		checksum += fvw_mix(fvw_mix(sums[lane] + lane) + sums_of_sums[lane]);
	return checksum;
}

#endif
