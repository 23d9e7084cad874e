#include "postgres.h"

#include "base/cpu.h"
#include "index/words/varbyte.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

static int
decode_plain(FvwPosition position, const uint8 *bytes, int size, FvwPosition *positions)
{
	int count = 0;
	int shift = 0;

	/* Without branches, as the numbers' lengths are too random to predict. */
	for (int i = 0; i < size; i++)
	{
		int more = bytes[i] >> 7;

		position += (uint64) (bytes[i] & 0x7f) << shift;
		positions[count] = position;
		count += 1 - more;
		shift = (shift + 7) & -more & 63;
	}
	return count;
}

#ifdef __x86_64__
/* Finds the ends of the numbers 64 bytes at a time, so that none waits for the one before it. */
static FVW_TARGET_AVX2 int
decode_avx2(FvwPosition position, const uint8 *bytes, int size, FvwPosition *positions)
{
	uint8 padded[BLCKSZ + 64];
	FvwPosition *next = positions;
	uint64 starts_next_run = 1;

	memcpy(padded, bytes, size);
	memset(padded + size, 0, 64);
	for (int done = 0; done < size; done += 64)
	{
		const uint8 *run = padded + done;
		uint32 low = _mm256_movemask_epi8(_mm256_loadu_si256((const __m256i *) run));
		uint32 high = _mm256_movemask_epi8(_mm256_loadu_si256((const __m256i *) run + 1));
		uint64 ends = ~((uint64) high << 32 | low);
		uint64 starts = _bzhi_u64(ends << 1 | starts_next_run, Min(size - done, 64));

		starts_next_run = ends >> 63;
		for (; starts != 0; starts = _blsr_u64(starts))
		{
			const uint64 payload = UINT64CONST(0x7f7f7f7f7f7f7f7f);
			uint64 eight;

			memcpy(&eight, run + _tzcnt_u64(starts), sizeof(eight));
			position += _pext_u64(eight & _blsmsk_u64(~eight & ~payload), payload);
			*next++ = position;
		}
	}
	return (int) (next - positions);
}

static inline FVW_TARGET_AVX512_VNNI __m512i
running_sums(__m512i values)
{
	__m512i zero = _mm512_setzero_si512();

	values = _mm512_add_epi32(values, _mm512_alignr_epi32(values, zero, 15));
	values = _mm512_add_epi32(values, _mm512_alignr_epi32(values, zero, 14));
	values = _mm512_add_epi32(values, _mm512_alignr_epi32(values, zero, 12));
	return _mm512_add_epi32(values, _mm512_alignr_epi32(values, zero, 8));
}

/*
 * Shifts each byte to its place in its number, sums 16 at a time, and keeps the sums at which a
 * number ends. A number of more than four bytes does not fit a lane, and is left to decode_avx2.
 */
static FVW_TARGET_AVX512_VNNI int
decode_avx512(FvwPosition first, const uint8 *bytes, int size, FvwPosition *positions)
{
	__m512i base = _mm512_set1_epi64((int64) first);
	FvwPosition *next = positions;
	uint64 more_before = 0;

	for (int done = 0; done < size; done += 64)
	{
		uint64 present = _bzhi_u64(PG_UINT64_MAX, Min(size - done, 64));
		__m512i run = _mm512_maskz_loadu_epi8(present, bytes + done);
		uint64 more = _mm512_movepi8_mask(run);
		uint64 second = more << 1 | more_before >> 63;
		uint64 third = second & (more << 2 | more_before >> 62);
		uint64 fourth = third & (more << 3 | more_before >> 61);
		uint64 ends = present & ~more;

		if (unlikely(fourth & more))
			return decode_avx2(first, bytes, size, positions);
		more_before = more;
		run = _mm512_and_si512(run, _mm512_set1_epi8(0x7f));
#pragma GCC unroll 4
		for (int step = 0; step < 64; step += 16)
		{
			__m512i parts = _mm512_cvtepu8_epi32(_mm512_castsi512_si128(run));
			__m512i sums, kept;

			run = _mm512_alignr_epi32(run, run, 4);
			parts = _mm512_mask_slli_epi32(parts, second >> step, parts, 7);
			parts = _mm512_mask_slli_epi32(parts, third >> step, parts, 7);
			parts = _mm512_mask_slli_epi32(parts, fourth >> step, parts, 7);
			sums = running_sums(parts);
			kept = _mm512_maskz_compress_epi32(ends >> step, sums);
			_mm512_storeu_si512(
				next, _mm512_add_epi64(base, _mm512_cvtepu32_epi64(_mm512_castsi512_si256(kept))));
			_mm512_storeu_si512(next + 8,
				_mm512_add_epi64(base, _mm512_cvtepu32_epi64(_mm512_extracti64x4_epi64(kept, 1))));
			next += __builtin_popcount((uint16) (ends >> step));
			base = _mm512_add_epi64(
				base, _mm512_maskz_permutexvar_epi32(0x5555, _mm512_set1_epi32(15), sums));
		}
	}
	return (int) (next - positions);
}
#endif

int
fvw_decode_postings(FvwPosition first, const uint8 *bytes, int size, FvwPosition *positions)
{
	positions[0] = first;
#ifdef __x86_64__
	FvwInstructions instructions = fvw_instructions();

	if (instructions == FVW_AVX512_VNNI)
		return 1 + decode_avx512(first, bytes, size, positions + 1);
	/* AMD's first two Zen generations take hundreds of cycles for PEXT. */
	if (instructions == FVW_AVX2 && !__builtin_cpu_is("amdfam17h"))
		return 1 + decode_avx2(first, bytes, size, positions + 1);
#endif
	return 1 + decode_plain(first, bytes, size, positions + 1);
}
