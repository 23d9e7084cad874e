#include "exact/page.h"

#include <stddef.h>
#include <string.h>

#include "base/random.h"
#include "exact/kernels.h"

#define ROW_BYTES_BESIDE_CODE (sizeof(FvwRounding) + sizeof(FvwRowId))
#define ROOM (FVW_PAGE_SIZE - FVW_PAGE_HEADER_SIZE)

_Static_assert(sizeof(FvwPage) == FVW_PAGE_SIZE, "a page has no padding");
_Static_assert(sizeof(FvwFineRow) <= ROW_BYTES_BESIDE_CODE, "fine rows fit where coarse ones do");
_Static_assert(ROOM / (FVW_POINT_BLOCK / 2 + ROW_BYTES_BESIDE_CODE) <= FVW_MAX_SLOTS, "slots");

int
fvw_slots_of_page(int dimensions)
{
	return ROOM / (fvw_point_values(dimensions) / 2 + (int) ROW_BYTES_BESIDE_CODE);
}

FvwCoarseRows
fvw_coarse_rows(const FvwPage *page)
{
	int slots = fvw_slots_of_page((int) page->header.dimensions);
	FvwCoarseRows rows = {(int) page->header.slots_used,
		fvw_point_values((int) page->header.dimensions) / 2, (uint8_t *) page->bytes};

	rows.lengths = (float *) (rows.codes + slots * rows.code_bytes);
	rows.scales = rows.lengths + slots;
	rows.angles = rows.scales + slots;
	rows.ids = (FvwRowId *) (rows.angles + slots);
	return rows;
}

/* The size is a multiple of 8. */
static uint64_t
hash_words(uint64_t hash, const void *bytes, size_t size)
{
	for (size_t at = 0; at < size; at += sizeof(uint64_t))
	{
		uint64_t word;

		memcpy(&word, (const uint8_t *) bytes + at, sizeof(word));
		hash = fvw_fold(hash, word);
	}
	return fvw_mix(hash);
}

static uint64_t
page_checksum(const FvwPage *page)
{
	size_t start = offsetof(FvwPageHeader, version);

	return hash_words(fvw_code_kernels()->checksum(page->bytes, ROOM),
		(const uint8_t *) page + start, FVW_PAGE_HEADER_SIZE - start);
}

static uint32_t
row_checksum(const FvwFineRow *row, FvwFinePlace place)
{
	struct
	{
		FvwRounding rounding;
		uint32_t slot;
	} fields = {row->rounding, (uint32_t) place.slot};

	return (uint32_t) hash_words(
		hash_words(place.block, &fields, sizeof(fields)), row->halves, place.code_bytes);
}

void
fvw_page_init(FvwPage *page, FvwPageHeader header)
{
	memcpy(header.for_postgresql, page->header.for_postgresql, sizeof(header.for_postgresql));
	header.version = FVW_PAGE_VERSION;
	page->header = header;
	memset(page->bytes, 0, sizeof(page->bytes));
}

void
fvw_page_seal(FvwPage *page)
{
	page->header.checksum = page_checksum(page);
}

static bool
has_sound_fields(const FvwPageHeader *header)
{
	if (header->version != FVW_PAGE_VERSION || header->dimensions > FVW_MAX_EMBEDDING)
		return false;
	if (header->block == 0)
		return header->kind == FVW_HEAD_PAGE && header->end % 2 == 1;
	if (header->block % 2 == 0)
		return header->kind == FVW_FINE_PAGE;
	return (header->kind == FVW_COARSE_PAGE || header->kind == FVW_CENTRE_PAGE) &&
		   header->dimensions > 0 &&
		   header->slots_used <= (uint32_t) fvw_slots_of_page((int) header->dimensions);
}

bool
fvw_page_is_sound(const FvwPage *page, uint32_t block)
{
	return page->header.block == block && has_sound_fields(&page->header) &&
		   (page->header.kind == FVW_FINE_PAGE || page->header.checksum == page_checksum(page));
}

bool
fvw_fine_row_is_sound(const FvwFineRow *row, FvwFinePlace place)
{
	return row->checksum == row_checksum(row, place);
}

int
fvw_free_slot(const FvwPage *coarse)
{
	FvwCoarseRows rows = fvw_coarse_rows(coarse);
	int slot = 0;

	while (slot < rows.count && rows.ids[slot].offset != 0)
		slot++;
	return slot < fvw_slots_of_page((int) coarse->header.dimensions) ? slot : -1;
}

static void
write_row(FvwPage *coarse, FvwPage *fine, int slot, FvwRowId id, const FvwCode *coarse_code,
	const FvwCode *fine_code)
{
	FvwCoarseRows rows = fvw_coarse_rows(coarse);
	FvwFinePlace place = {coarse->header.block + 1, slot, rows.code_bytes};
	FvwFineRow *row = (FvwFineRow *) fvw_fine_row(fine, place);

	memcpy(rows.codes + slot * rows.code_bytes, coarse_code->halves, rows.code_bytes);
	rows.lengths[slot] = coarse_code->rounding.length;
	rows.scales[slot] = coarse_code->rounding.scale;
	rows.angles[slot] = coarse_code->rounding.angle;
	rows.ids[slot] = id;
	if (slot == rows.count)
		coarse->header.slots_used++;

	memcpy(row->halves, fine_code->halves, rows.code_bytes);
	row->rounding = fine_code->rounding;
	row->checksum = row_checksum(row, place);
}

void
fvw_put_row(FvwPage *coarse, FvwPage *fine, int slot, FvwRowId id, const double *point,
	const FvwCentre *centre)
{
	FvwCode coarse_code;
	FvwCode fine_code;

	fvw_encode(
		point, centre, fvw_point_values((int) coarse->header.dimensions), &coarse_code, &fine_code);
	write_row(coarse, fine, slot, id, &coarse_code, &fine_code);
	coarse->header.rows++;
}

void
fvw_wipe_row(FvwPage *coarse, FvwPage *fine, int slot)
{
	/* So long an offset is farther from every probe than any row can be. */
	static const FvwCode blank = {.rounding.length = 16};

	write_row(coarse, fine, slot, (FvwRowId){0}, &blank, &blank);
	coarse->header.rows--;
}
