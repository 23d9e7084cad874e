/* facevw report: saves the page that the server makes of a logged search. */
#include <string.h>

#include "cli/command.h"
#include "cli/options.h"
#include "cli/server/gallery.h"
#include "cli/support/file.h"
#include "cli/support/message.h"
#include "cli/support/text.h"

#define USAGE                                                                                      \
	"Usage: facevw report [OPTION]... SEARCH\n\n"                                                  \
	"Writes a case's logged search as one HTML file that needs no other: the probe,\n"             \
	"the candidates and their verdicts. The view casework.searches lists the searches.\n"

FvwExitCode
fvw_report_command(int argc, char **argv)
{
	FvwLogin login = {NULL};
	const char *output = NULL;
	const FvwOption options[] = {
		{"output", 'o', "new file to write (default: SEARCH.html)", "FILE", &output},
		{NULL},
	};
	int operand = fvw_parse_options(argc, argv, USAGE, options, &login);

	if (argc - operand != 1)
		fvw_usage_error(argv[0], "give exactly one search");

	PGconn *connection = fvw_connect(&login);

	fvw_require_extension(connection, "facevw_casework");

	FVW_AUTO char *page =
		fvw_take_value(fvw_select(connection, "SELECT casework.report($1)", argv[operand], NULL));
	FVW_AUTO char *path =
		output != NULL ? fvw_format("%s", output) : fvw_format("%s.html", argv[operand]);

	fvw_append(&page, "\n");
	fvw_write_new_file(path, page, strlen(page));
	PQfinish(connection);
	return FVW_EXIT_OK;
}
