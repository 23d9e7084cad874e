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

/* Sixteen sums, each of four products of a half and a byte. */
FVW_INLINE FVW_TARGET_AVX2 __m256i
multiply_block(const uint8_t *code, const int8_t *values)
{
	const __m256i mask = _mm256_set1_epi8(0x0f);
	__m256i both = LOAD(code);
	__m256i lower = _mm256_and_si256(both, mask);
	__m256i upper = _mm256_and_si256(_mm256_srli_epi16(both, 4), mask);

	return _mm256_add_epi16(_mm256_maddubs_epi16(lower, LOAD(values)),
		_mm256_maddubs_epi16(upper, LOAD(values + FVW_CODE_BLOCK)));
}

/* Adds one block or two to each row. The products of two still fit 16 bits. */
FVW_INLINE FVW_TARGET_AVX2 void
add_blocks(__m256i *rows, const uint8_t *codes, int stride, const int8_t *values, bool are_two)
{
#pragma GCC unroll 4
	for (int row = 0; row < FVW_ROW_GROUP; row++, codes += stride)
	{
		__m256i products = multiply_block(codes, values);

		if (are_two)
			products = _mm256_add_epi16(
				products, multiply_block(codes + FVW_CODE_BLOCK, values + FVW_POINT_BLOCK));
		rows[row] = _mm256_add_epi32(rows[row], _mm256_madd_epi16(products, _mm256_set1_epi16(1)));
	}
}

FVW_INLINE FVW_TARGET_AVX2 void
multiply_group_avx2(const uint8_t *codes, int stride, int blocks, const int8_t *values,
	int32_t *sums, const uint8_t *upcoming)
{
	__m256i rows[FVW_ROW_GROUP] = {0};
	int block = 0;

	for (; block + 2 <= blocks; block += 2)
	{
		__builtin_prefetch(upcoming + 64 * block);
		__builtin_prefetch(upcoming + 64 * block + 64);
		add_blocks(
			rows, codes + block * FVW_CODE_BLOCK, stride, values + block * FVW_POINT_BLOCK, true);
	}
	if (block < blocks)
	{
		__builtin_prefetch(upcoming + 64 * block);
		add_blocks(
			rows, codes + block * FVW_CODE_BLOCK, stride, values + block * FVW_POINT_BLOCK, false);
	}
	store_sums(rows, sums);
}

/* A block goes into both halves of a register, so one instruction multiplies all 64 values. */
FVW_INLINE FVW_TARGET_AVX512_VNNI void
multiply_group_avx512(const uint8_t *codes, int stride, int blocks, const int8_t *values,
	int32_t *sums, const uint8_t *upcoming)
{
	const __m512i mask = _mm512_set1_epi8(0x0f);
	const __m512i shifts = _mm512_inserti64x4(_mm512_setzero_si512(), _mm256_set1_epi16(4), 1);
	__m512i rows[FVW_ROW_GROUP] = {0};
	__m256i halved[FVW_ROW_GROUP];

	for (int block = 0; block < blocks; block++, codes += FVW_CODE_BLOCK)
	{
		__m512i block_values = _mm512_loadu_si512(values + block * FVW_POINT_BLOCK);

		__builtin_prefetch(upcoming + 64 * block);
#pragma GCC unroll 4
		for (int row = 0; row < FVW_ROW_GROUP; row++)
		{
			__m512i twice = _mm512_broadcast_i64x4(LOAD(codes + row * stride));
			__m512i halves = _mm512_and_si512(_mm512_srlv_epi16(twice, shifts), mask);

			rows[row] = _mm512_dpbusd_epi32(rows[row], halves, block_values);
		}
	}
#pragma GCC unroll 4
	for (int row = 0; row < FVW_ROW_GROUP; row++)
		halved[row] = _mm256_add_epi32(
			_mm512_castsi512_si256(rows[row]), _mm512_extracti64x4_epi64(rows[row], 1));
	store_sums(halved, sums);
}

static FVW_TARGET_AVX2 void
multiply_avx2(const uint8_t *codes, int count, const FvwRoundedProbe *probe, int32_t *restrict sums,
	const uint8_t *upcoming)
{
	fvw_multiply(multiply_group_avx2, codes, count, probe, sums, upcoming);
}

static FVW_TARGET_AVX512_VNNI void
multiply_avx512(const uint8_t *codes, int count, const FvwRoundedProbe *probe,
	int32_t *restrict sums, const uint8_t *upcoming)
{
	fvw_multiply(multiply_group_avx512, codes, count, probe, sums, upcoming);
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
