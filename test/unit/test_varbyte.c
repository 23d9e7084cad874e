/* Every decoder gives back the encoded positions near the origin, whatever the gaps between them.
 */
#include "postgres.h"

#include "base/random.h"
#include "check.h"
#include "index/words/varbyte.h"

#define LISTS 4000
#define MAX_POSTINGS 1000

/* A table has up to 2^32 pages. */
#define MAX_GAP_BITS (32 + FVW_OFFSET_BITS)

static int
encode(const FvwPosition *positions, int count, uint8 *bytes)
{
	int size = 0;

	for (int i = 1; i < count; i++)
	{
		uint64 gap = positions[i] - positions[i - 1];

		for (; gap > 0x7f; gap >>= 7)
			bytes[size++] = 0x80 | (gap & 0x7f);
		bytes[size++] = (uint8) gap;
	}
	return size;
}

static bool
decodes_random_list(FvwRandom *random, int count)
{
	static FvwPosition positions[MAX_POSTINGS];
	static FvwRelativePosition decoded[FVW_DECODED_CAPACITY];
	static uint8 bytes[BLCKSZ];
	int widest = 1 + (int) fvw_random_below(random, MAX_GAP_BITS);
	int usual = 1 + (int) fvw_random_below(random, widest);
	int found;
	int expected = 0;
	FvwPosition origin;

	positions[0] = fvw_random_bits(random) >> (64 - MAX_GAP_BITS);
	for (int i = 1; i < count; i++)
	{
		int bits =
			1 + (int) fvw_random_below(random, fvw_random_below(random, 16) ? usual : widest);

		positions[i] = positions[i - 1] + (fvw_random_bits(random) >> (64 - bits) | 1);
	}
	if (fvw_random_below(random, 4) == 0)
		origin = positions[fvw_random_below(random, count)];
	else
		origin = positions[0] - fvw_random_below(random, Min(positions[0], FVW_RELATIVE_SPAN) + 1);

	found =
		fvw_decode_postings(positions[0], bytes, encode(positions, count, bytes), origin, decoded);
	for (int i = 0; i < count; i++)
	{
		if (positions[i] >= origin && positions[i] - origin < FVW_RELATIVE_SPAN &&
			decoded[expected++] != positions[i] - origin)
			return false;
	}
	return found == expected;
}

static void
test_lists(const char *set)
{
	FvwRandom random = {1};
	int right = 0;

	for (int list = 0; list < LISTS; list++)
		right += decodes_random_list(&random, 1 + list * list % MAX_POSTINGS);
	check(right == LISTS, "%s decodes %d of %d lists", set, right, LISTS);
}

int
main(void)
{
	check_each_instruction_set(test_lists);
	return check_finish();
}
