#include "footage/facts.h"

#include <math.h>

#include "base/host.h"

void
fvw_note_unreadable(FvwVideoFacts *facts, double start, double end)
{
	while (facts->unreadable_count > 0)
	{
		FvwSpan last = facts->unreadable[facts->unreadable_count - 1];

		if (last.end < start || last.start > end)
			break;
		start = fmin(start, last.start);
		end = fmax(end, last.end);
		facts->unreadable_count--;
	}
	facts->unreadable =
		fvw_realloc(facts->unreadable, (facts->unreadable_count + 1) * sizeof(FvwSpan));
	facts->unreadable[facts->unreadable_count++] = (FvwSpan){start, end};
}

void
fvw_note_unexplained_bytes(FvwVideoFacts *facts)
{
	if (facts->left_out == NULL)
		facts->left_out = "holds data that could not be read as pictures, and was not examined";
}

const char *
fvw_why_partial(const FvwVideoFacts *facts)
{
	if (facts->left_out != NULL)
		return facts->left_out;
	return facts->unreadable_count > 0 ? "damaged or cut off" : NULL;
}
