/* Which part of a picture is scanned again. */
#include <string.h>

#include "base/host.h"
#include "check.h"
#include "footage/changes.h"

#define SIDE 320
#define FACE_PLACE 100

/* A grey room, perhaps with a bright square. Returns the width of what is scanned. */
static int
scanned_width(FvwChanges *changes, bool has_face, bool after_cut)
{
	static uint8_t pixels[SIDE][SIDE][3];
	FvwFinderTask task = {(uint8_t *) pixels, SIDE, SIDE, {{0, 0, SIDE, SIDE}, 1}};
	FvwBox part;

	memset(pixels, 100, sizeof(pixels));
	for (int y = FACE_PLACE; has_face && y < FACE_PLACE + FVW_DETECTOR_FACE; y++)
		memset(pixels[y][FACE_PLACE], 200, FVW_DETECTOR_FACE * sizeof(pixels[0][0]));
	return fvw_has_changed(changes, &task, after_cut, &part) ? SIDE : part.width;
}

int
main(void)
{
	FvwChanges changes = {NULL};

	check(scanned_width(&changes, true, false) == SIDE, "the first picture is scanned whole");
	check(scanned_width(&changes, true, false) == 0, "its repetition shows nothing new");
	check(scanned_width(&changes, false, true) == SIDE, "a picture after a cut is scanned whole");

	int width = scanned_width(&changes, true, false);

	check(width > FVW_DETECTOR_FACE && width < SIDE,
		"a face that was hidden by damage is new when it is back: %d pixels", width);
	fvw_free(changes.levels);
	return check_finish();
}
