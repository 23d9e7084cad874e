/*
 * Damage can make a scan give all its blocks too early, and libjpeg then reports the rest just as
 * it reports bytes that a camera left there. The two differ in their bits. An encoder fills the
 * last byte with ones. After damage the decoder falls back into step, so what is left over is a
 * whole number of further blocks. libjpeg does not say where in a byte it stopped, so the codes are
 * counted again here.
 */
#include "image/jpeg_end.h"

#include <string.h>

#include "base/host.h"

#define LONGEST_CODE 16
#define SIXTEEN_ZEROS 0xF0

typedef struct Bits
{
	const uint8_t *next;
	const uint8_t *end;
	int byte;
	int left; /* in that byte */
	bool has_failed;
} Bits;

/* In a scan, 0xFF is followed by a zero. Anything else is a marker, and ends the scan. */
static bool
is_at_marker(const Bits *bits)
{
	return bits->end - bits->next < 2 || (bits->next[0] == 0xFF && bits->next[1] != 0);
}

static int
take_bit(Bits *bits)
{
	if (bits->left == 0)
	{
		bits->has_failed |= is_at_marker(bits);
		if (bits->has_failed)
			return 0;
		bits->byte = *bits->next;
		bits->next += bits->byte == 0xFF ? 2 : 1;
		bits->left = 8;
	}
	return bits->byte >> --bits->left & 1;
}

/* A symbol's low four bits say how many bits of a value follow it. They are passed too. */
static int
take_symbol(Bits *bits, const JHUFF_TBL *table)
{
	/* Codes of one length are consecutive numbers, and code counts from the first of them. */
	for (int length = 1, code = 0, first = 0; length <= LONGEST_CODE; length++)
	{
		code = 2 * code + take_bit(bits);
		if (code < table->bits[length])
		{
			for (int i = table->huffval[first + code] & 0x0F; i > 0; i--)
				take_bit(bits);
			return table->huffval[first + code];
		}
		code -= table->bits[length];
		first += table->bits[length];
	}
	bits->has_failed = true;
	return 0;
}

/* A unit is the blocks of all components at one place. */
static void
pass_unit(Bits *bits, j_decompress_ptr jpeg)
{
	fvw_check_cancel();
	for (int block = 0; block < jpeg->blocks_in_MCU; block++)
	{
		const jpeg_component_info *component = jpeg->cur_comp_info[jpeg->MCU_membership[block]];

		take_symbol(bits, jpeg->dc_huff_tbl_ptrs[component->dc_tbl_no]);
		for (int coefficient = 1; coefficient < DCTSIZE2;)
		{
			int symbol = take_symbol(bits, jpeg->ac_huff_tbl_ptrs[component->ac_tbl_no]);

			if ((symbol & 0x0F) == 0 && symbol != SIXTEEN_ZEROS)
				break;
			coefficient += (symbol >> 4) + 1;
			bits->has_failed |= coefficient > DCTSIZE2;
		}
	}
}

static bool
is_filled_with_ones(const Bits *bits)
{
	return !bits->has_failed && (~bits->byte & ((1 << bits->left) - 1)) == 0;
}

static bool
holds_whole_units(Bits bits, j_decompress_ptr jpeg)
{
	while (!bits.has_failed && !is_at_marker(&bits))
		pass_unit(&bits, jpeg);
	return is_filled_with_ones(&bits);
}

bool
fvw_scan_ends_cleanly(j_decompress_ptr jpeg, const uint8_t *scan, const uint8_t *end)
{
	Bits bits = {scan, end};
	size_t units = (size_t) jpeg->MCUs_per_row * jpeg->MCU_rows_in_scan;

	for (size_t unit = 0; unit < units && !bits.has_failed; unit++)
	{
		/* Each interval starts at a whole byte, after a marker. */
		if (unit > 0 && jpeg->restart_interval > 0 && unit % jpeg->restart_interval == 0)
			bits = (Bits){
				bits.next + 2, end, .has_failed = end - bits.next < 2 || !is_at_marker(&bits)};
		pass_unit(&bits, jpeg);
	}
	/* Zeros that have wiped a scan's end are valid codes too. */
	return is_filled_with_ones(&bits) && memcmp(bits.next - 4, "\0\0\0", 4) != 0 &&
		   (is_at_marker(&bits) || !holds_whole_units(bits, jpeg)) &&
		   memmem(bits.next, end - bits.next, "\xff\xd9", 2) != NULL;
}
