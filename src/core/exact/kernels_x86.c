/* Kernels for AVX2, and for AVX-512 VNNI. */
#include "exact/kernels.h"

#ifdef __x86_64__

#include <immintrin.h>

#include "base/cpu.h"

#define LOAD(address) _mm256_loadu_si256((const __m256i *) (address))

/* Adds up the eight lanes of each of four rows. */
FVW_INLINE FVW_TARGET_AVX2 void
store_sums(const __m256i *rows, int32_t *sums)
{
	__m256i front = _mm256_add_epi32(
		_mm256_unpacklo_epi32(rows[0], rows[1]), _mm256_unpackhi_epi32(rows[0], rows[1]));
	__m256i back = _mm256_add_epi32(
		_mm256_unpacklo_epi32(rows[2], rows[3]), _mm256_unpackhi_epi32(rows[2], rows[3]));
	__m256i all =
		_mm256_add_epi32(_mm256_unpacklo_epi64(front, back), _mm256_unpackhi_epi64(front, back));

	_mm_storeu_si128((__m128i *) sums,
		_mm_add_epi32(_mm256_castsi256_si128(all), _mm256_extracti128_si256(all, 1)));
}

/* Four products of a half and a byte fit 16 bits, so nothing saturates. */
static FVW_TARGET_AVX2 void
multiply_avx2(const uint8_t *codes, int count, const FvwRoundedProbe *probe, int32_t *sums,
	const uint8_t *upcoming)
{
	const __m256i mask = _mm256_set1_epi8(0x0f);
	const __m256i ones = _mm256_set1_epi16(1);
	const int8_t *values = probe->values;
	int code_bytes = probe->count / 2;

	for (int first = 0; first < count; first += FVW_ROW_GROUP)
	{
		__m256i rows[FVW_ROW_GROUP] = {0};

		for (int at = 0; at < code_bytes; at += FVW_CODE_BLOCK)
		{
			__m256i for_lower = LOAD(values + 2 * at);
			__m256i for_upper = LOAD(values + 2 * at + FVW_CODE_BLOCK);

			upcoming = fvw_prefetch_line(upcoming);
#pragma GCC unroll 4
			for (int row = 0; row < FVW_ROW_GROUP; row++)
			{
				__m256i both = LOAD(fvw_code_in_group(codes, count, code_bytes, first + row) + at);
				__m256i lower = _mm256_and_si256(both, mask);
				__m256i upper = _mm256_and_si256(_mm256_srli_epi16(both, 4), mask);
				__m256i products = _mm256_add_epi16(
					_mm256_maddubs_epi16(lower, for_lower), _mm256_maddubs_epi16(upper, for_upper));

				rows[row] = _mm256_add_epi32(rows[row], _mm256_madd_epi16(products, ones));
			}
		}
		store_sums(rows, sums + first);
	}
}

/* A block goes into both halves of a register, so one instruction multiplies all 64 values. */
static FVW_TARGET_AVX512_VNNI void
multiply_avx512(const uint8_t *codes, int count, const FvwRoundedProbe *probe, int32_t *sums,
	const uint8_t *upcoming)
{
	const __m512i mask = _mm512_set1_epi8(0x0f);
	const __m512i shifts = _mm512_inserti64x4(_mm512_setzero_si512(), _mm256_set1_epi16(4), 1);
	const int8_t *values = probe->values;
	int code_bytes = probe->count / 2;

	for (int first = 0; first < count; first += FVW_ROW_GROUP)
	{
		__m512i rows[FVW_ROW_GROUP] = {0};
		__m256i halved[FVW_ROW_GROUP];

		for (int at = 0; at < code_bytes; at += FVW_CODE_BLOCK)
		{
			__m512i block_values = _mm512_loadu_si512(values + 2 * at);

			upcoming = fvw_prefetch_line(upcoming);
#pragma GCC unroll 4
			for (int row = 0; row < FVW_ROW_GROUP; row++)
			{
				__m512i twice = _mm512_broadcast_i64x4(
					LOAD(fvw_code_in_group(codes, count, code_bytes, first + row) + at));
				__m512i halves = _mm512_and_si512(_mm512_srlv_epi16(twice, shifts), mask);

				rows[row] = _mm512_dpbusd_epi32(rows[row], halves, block_values);
			}
		}
#pragma GCC unroll 4
		for (int row = 0; row < FVW_ROW_GROUP; row++)
			halved[row] = _mm256_add_epi32(
				_mm512_castsi512_si256(rows[row]), _mm512_extracti64x4_epi64(rows[row], 1));
		store_sums(halved, sums + first);
	}
}

static FVW_TARGET_AVX2 void
mark_near(
	const FvwCoarseRows *rows, const FvwRoundedProbe *probe, float limit, FvwScreening *result)
{
	fvw_mark_near(rows, probe, limit, result);
}

static FVW_TARGET_AVX2 uint64_t
checksum(const uint8_t *bytes, size_t size)
{
	return fvw_checksum(bytes, size);
}

const FvwCodeKernels fvw_avx2_code_kernels = {multiply_avx2, mark_near, checksum};
const FvwCodeKernels fvw_avx512_code_kernels = {multiply_avx512, mark_near, checksum};

#endif
