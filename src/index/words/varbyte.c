#include "postgres.h"

#include "base/cpu.h"
#include "index/words/varbyte.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

/* The first position is relative already. One before the origin has wrapped round to a huge one. */
static int
decode_plain(uint64 position, const uint8 *bytes, int size, FvwRelativePosition *positions)
{
	int count = position < FVW_RELATIVE_SPAN;
	int shift = 0;

	positions[0] = position;
	/* The gaps' lengths are too random for the CPU to predict, so this loop has no branches. */
	for (int i = 0; i < size; i++)
	{
		int more = bytes[i] >> 7;

		position += (uint64) (bytes[i] & 0x7f) << shift;
		positions[count] = position;
		count += (1 - more) & (position < FVW_RELATIVE_SPAN);
		shift = (shift + 7) & -more & 63;
	}
	return count;
}

#ifdef __x86_64__
/*
 * The vector decoder follows "Masked VByte" (Plaisance, Kurz and Lemire, 2015). The high bits of
 * the bytes show where each gap ends. Their pattern selects a shuffle, which moves four gaps into
 * four lanes of 32 bits. Multiplications then join each gap's pieces, and a running sum over the
 * lanes turns gaps into positions. A step does this for eight gaps, four in each half of a
 * register.
 */
#define STEP_GAPS 8
#define STEP_BYTES 32 /* the most that a step takes */

/* Four gaps of one to four bytes have 256 patterns of ends, each of at most 16 bits. */
#define PATTERNS 256
static uint8 pattern_numbers[1 << 16];
static uint8 shuffles[PATTERNS][16];
static bool shuffles_are_ready;

static void
prepare_shuffles(void)
{
	/* A shuffle writes zero wherever its own byte has the high bit. */
	memset(shuffles, 0x80, sizeof(shuffles));
	for (int number = 0; number < PATTERNS; number++)
	{
		int ends = 0;

		for (int lane = 0, source = 0; lane < 4; lane++)
		{
			for (int byte = 0; byte <= (number >> 2 * lane & 3); byte++)
				shuffles[number][4 * lane + byte] = source++;
			ends |= 1 << (source - 1);
		}
		pattern_numbers[ends] = number;
	}
	shuffles_are_ready = true;
}

/* Sets a bit for each byte that ends a gap. Returns false if some gap has more than four bytes. */
static inline FVW_TARGET_AVX2 bool
find_ends(const uint8 *bytes, int size, uint32 *ends)
{
	uint64 goes_on = 0;
	uint64 four_in_a_row = 0;

	for (int done = 0; done < size; done += STEP_BYTES)
	{
		uint32 high_bits = _mm256_movemask_epi8(_mm256_loadu_si256((const void *) (bytes + done)));

		*ends++ = ~high_bits;
		goes_on = (uint64) high_bits << 32 | goes_on >> 32;
		four_in_a_row |= goes_on & goes_on >> 1 & goes_on >> 2 & goes_on >> 3;
	}
	return four_in_a_row == 0;
}

/* The number of bytes that so many gaps take, given their ends. */
static inline FVW_TARGET_AVX2 uint32
length_of_gaps(uint32 ends, int count)
{
	return _tzcnt_u32(_pdep_u32(1 << (count - 1), ends)) + 1;
}

/* The ends must be those of exactly eight gaps. */
static inline FVW_TARGET_AVX2 __m256i
eight_gaps(const uint8 *bytes, uint32 ends)
{
	uint32 half = length_of_gaps(ends, STEP_GAPS / 2);
	__m256i shuffle = _mm256_loadu2_m128i((const void *) shuffles[pattern_numbers[ends >> half]],
		(const void *) shuffles[pattern_numbers[_bzhi_u32(ends, half)]]);
	__m256i halves = _mm256_loadu2_m128i((const void *) (bytes + half), (const void *) bytes);
	__m256i pieces = _mm256_and_si256(_mm256_shuffle_epi8(halves, shuffle), _mm256_set1_epi8(0x7f));

	/* Pairs of 7 bits are joined by the factors 1 and 2^7, then pairs of 14 by 1 and 2^14. */
	return _mm256_madd_epi16(_mm256_maddubs_epi16(_mm256_set1_epi16((int16) 0x8001), pieces),
		_mm256_set1_epi32(0x40000001));
}

static inline FVW_TARGET_AVX2 __m256i
running_sums(__m256i values)
{
	__m256i half_totals;

	values = _mm256_add_epi32(values, _mm256_slli_si256(values, 4));
	values = _mm256_add_epi32(values, _mm256_slli_si256(values, 8));
	half_totals = _mm256_shuffle_epi32(values, _MM_SHUFFLE(3, 3, 3, 3));
	return _mm256_add_epi32(values, _mm256_permute2x128_si256(half_totals, half_totals, 0x08));
}

/* Returns -1 if a gap or a position is too large for a lane. */
static FVW_TARGET_AVX2 int
decode_avx2(uint32 first, const uint8 *bytes, int size, FvwRelativePosition *positions)
{
	/* The last step runs on into zeros, each of which counts as one gap. */
	uint8 padded[BLCKSZ + 3 * STEP_BYTES];
	uint32 all_ends[sizeof(padded) / 32];
	__m256i last = _mm256_set1_epi32((int) first);
	__m256i seen_bits = last;
	uint32 done = 0;
	int count = 1;

	if (unlikely(!shuffles_are_ready))
		prepare_shuffles();
	memcpy(padded, bytes, size);
	memset(padded + size, 0, (Size) 3 * STEP_BYTES);
	if (!find_ends(padded, size + 2 * STEP_BYTES, all_ends))
		return -1;

	positions[0] = first;
	for (; done < size; count += STEP_GAPS)
	{
		uint64 ends;
		uint32 length;
		__m256i sums;

		memcpy(&ends, (const char *) all_ends + done / 8, sizeof(ends));
		ends >>= done % 8;
		length = length_of_gaps(ends, STEP_GAPS);
		sums = running_sums(eight_gaps(padded + done, _bzhi_u32(ends, length)));
		_mm256_storeu_si256((void *) (positions + count), _mm256_add_epi32(last, sums));
		last = _mm256_add_epi32(last, _mm256_permutevar8x32_epi32(sums, _mm256_set1_epi32(7)));
		seen_bits = _mm256_or_si256(seen_bits, last);
		done += length;
	}
	/* A step adds less than 2^31, so no position can leave the span without setting the top bit. */
	if ((uint32) _mm256_cvtsi256_si32(seen_bits) >= FVW_RELATIVE_SPAN)
		return -1;
	return count - (int) (done - size);
}
#endif

int
fvw_decode_postings(FvwPosition first, const uint8 *bytes, int size, FvwPosition origin,
	FvwRelativePosition *positions)
{
	int count = -1;

#ifdef __x86_64__
	/* AMD's first two Zen generations take hundreds of cycles for the instruction PDEP. */
	if (first - origin < FVW_RELATIVE_SPAN && fvw_instructions() >= FVW_AVX2 &&
		!__builtin_cpu_is("amdfam17h"))
		count = decode_avx2(first - origin, bytes, size, positions);
#endif
	return count >= 0 ? count : decode_plain(first - origin, bytes, size, positions);
}
