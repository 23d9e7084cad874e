/*
 * The pages of the exact index, as plain bytes.
 *
 * Block 0 is the head. The other blocks come in pairs: a coarse page with the ids and coarse codes
 * of some rows, then a fine page with the same rows' fine codes. Now and then a pair holds a centre
 * instead, for the pairs after it; its second page stays empty.
 *
 * A damaged code could rule out a row that belongs in the answer, so nothing is used unchecked.
 * Fine pages are read a row at a time and have a checksum for each row. All others have one for the
 * whole page.
 */
#ifndef FACEVW_EXACT_PAGE_H
#define FACEVW_EXACT_PAGE_H

#include <stdbool.h>

#include "exact/code.h"

#define FVW_PAGE_SIZE 8192
#define FVW_PAGE_HEADER_SIZE 64
#define FVW_PAGE_VERSION 1

/* No page has more slots, even for the shortest embeddings. */
#define FVW_MAX_SLOTS 168

typedef enum FvwPageKind
{
	FVW_HEAD_PAGE = 1,
	FVW_CENTRE_PAGE,
	FVW_COARSE_PAGE,
	FVW_FINE_PAGE
} FvwPageKind;

typedef struct FvwPageHeader
{
	uint8_t for_postgresql[24];
	uint64_t checksum;
	uint16_t version;
	uint16_t kind;
	uint32_t block;      /* its own, so that a page in the wrong place is noticed */
	uint32_t dimensions; /* in the head, those of new rows; zero until the first */
	uint32_t centre;     /* the block of the rows' centre; in the head, the newest */

	/* Of a coarse page. */
	uint32_t rows;
	uint32_t slots_used; /* later slots have never held a row */

	/* Of the head. */
	uint32_t first_centre; /* of those that have the head's dimensions */
	uint32_t end;          /* the first block that is not in use */
} FvwPageHeader;

typedef struct FvwPage
{
	FvwPageHeader header;
	union
	{
		uint8_t bytes[FVW_PAGE_SIZE - FVW_PAGE_HEADER_SIZE];
		FvwCentre centre;
	};
} FvwPage;

/* A row's place in its table. A free slot has the offset zero. */
typedef struct FvwRowId
{
	uint16_t block_high;
	uint16_t block_low;
	uint16_t offset;
} FvwRowId;

/* A coarse page's arrays, with an element for each slot. */
typedef struct FvwCoarseRows
{
	int count; /* slots used */
	int code_bytes;
	uint8_t *codes;
	float *lengths;
	float *scales;
	float *angles;
	FvwRowId *ids;
} FvwCoarseRows;

extern int fvw_slots_of_page(int dimensions);

/* The page must be sound. The result may change the page only if the caller may. */
extern FvwCoarseRows fvw_coarse_rows(const FvwPage *page);

static inline FvwRounding
fvw_coarse_rounding(const FvwCoarseRows *rows, int slot)
{
	return (FvwRounding){rows->lengths[slot], rows->scales[slot], rows->angles[slot]};
}

/* Empties all but PostgreSQL's part, and takes the other fields from the header. */
extern void fvw_page_init(FvwPage *page, FvwPageHeader header);

/* Must follow any change to a page that is not a fine one. */
extern void fvw_page_seal(FvwPage *page);

/* Whether it is a page that belongs at this block. Of a fine page, only the header is checked. */
extern bool fvw_page_is_sound(const FvwPage *page, uint32_t block);

/* Returns -1 if there is none. */
extern int fvw_free_slot(const FvwPage *coarse);

extern void fvw_put_row(FvwPage *coarse, FvwPage *fine, int slot, FvwRowId id, const double *point,
	const FvwCentre *centre);

/* Frees the slot, and leaves no trace of the face. */
extern void fvw_wipe_row(FvwPage *coarse, FvwPage *fine, int slot);

/* Where a row's fine code is. */
typedef struct FvwFinePlace
{
	uint32_t block;
	int slot;
	int code_bytes;
} FvwFinePlace;

typedef struct FvwFineRow
{
	uint32_t checksum;
	FvwRounding rounding;
	uint8_t halves[];
} FvwFineRow;

static inline const FvwFineRow *
fvw_fine_row(const FvwPage *fine, FvwFinePlace place)
{
	return (const FvwFineRow *) &fine->bytes[place.slot * (sizeof(FvwFineRow) + place.code_bytes)];
}

extern bool fvw_fine_row_is_sound(const FvwFineRow *row, FvwFinePlace place);

#endif
