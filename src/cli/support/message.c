#include "cli/support/message.h"

#include <stdio.h>
#include <stdlib.h>

#include "cli/support/progress.h"
#include "cli/support/text.h"

static void __attribute__((format(printf, 3, 0)))
print_line(FILE *stream, const char *prefix, const char *format, va_list arguments)
{
	FVW_AUTO char *text = fvw_vformat(format, arguments);
	FVW_AUTO char *printable = fvw_printable(text);

	fvw_progress_erase();
	fprintf(stream, "%s%s\n", prefix, printable);
}

void
fvw_say(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	print_line(stdout, "", format, arguments);
	va_end(arguments);
}

void
fvw_warn(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	print_line(stderr, "facevw: ", format, arguments);
	va_end(arguments);
}

/* Not exit(): libraries would take themselves apart under the threads that still use them. */
void
fvw_stop(void)
{
	fflush(NULL);
	_Exit(FVW_EXIT_FAILED);
}

void
fvw_fatal(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	print_line(stderr, "facevw: error: ", format, arguments);
	va_end(arguments);
	fvw_stop();
}

void
fvw_usage_error(const char *command, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	print_line(stderr, "facevw: error: ", format, arguments);
	va_end(arguments);
	fprintf(stderr, "Try \"facevw %s%s--help\".\n", command ? command : "", command ? " " : "");
	exit(FVW_EXIT_USAGE);
}
