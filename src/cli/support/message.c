#include "cli/support/message.h"

#include <stdlib.h>

#include "cli/support/progress.h"
#include "cli/support/text.h"

void
fvw_print_line(FILE *stream, const char *prefix, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	FVW_AUTO char *text = fvw_vformat(format, arguments);
	va_end(arguments);

	FVW_AUTO char *printable = fvw_printable(text);

	fvw_progress_erase();
	fprintf(stream, "%s%s\n", prefix, printable);
}

/* Not exit(): libraries would take themselves apart under the threads that still use them. */
void
fvw_stop(void)
{
	fflush(NULL);
	_Exit(FVW_EXIT_FAILED);
}

void
fvw_point_to_help(const char *command)
{
	fprintf(stderr, "Try \"facevw %s%s--help\".\n", command ? command : "", command ? " " : "");
	exit(FVW_EXIT_USAGE);
}
