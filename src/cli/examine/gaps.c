#include "cli/examine/gaps.h"

#include <math.h>

#include "base/arithmetic.h"
#include "cli/support/message.h"
#include "cli/support/text.h"

#define MOST_SPANS_SHOWN 5

static void
warn_of_span(const char *path, FvwSpan span)
{
	FVW_AUTO char *start = fvw_clock_time(span.start);
	FVW_AUTO char *end = isinf(span.end) ? fvw_format("its end") : fvw_clock_time(span.end);

	fvw_warn("%s: damaged or cut off: could not be read fully from %s to %s", path, start, end);
}

bool
fvw_warn_of_gaps(const char *path, const FvwVideoFacts *facts)
{
	/* Of a file that gave no frame, the caller says why. */
	if (facts->frames == 0)
		return false;
	for (int i = 0; i < fvw_min(facts->unreadable_count, MOST_SPANS_SHOWN); i++)
		warn_of_span(path, facts->unreadable[i]);
	if (facts->unreadable_count > MOST_SPANS_SHOWN)
		fvw_warn("%s: and in %d more places", path, facts->unreadable_count - MOST_SPANS_SHOWN);
	if (facts->left_out != NULL)
		fvw_warn("%s: %s", path, facts->left_out);
	return fvw_why_partial(facts) != NULL;
}
