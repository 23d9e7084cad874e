/* The client program: hands over to a subcommand. */
#include <stdio.h>
#include <string.h>

#include "cli/command.h"
#include "cli/options.h"
#include "cli/support/message.h"

typedef struct Command
{
	const char *name;
	const char *summary;
	FvwExitCode (*run)(int argc, char **argv);
} Command;

static const Command commands[] = {
	{"ingest", "find the faces in videos and photos, and make them searchable", fvw_ingest_command},
	{"search", "list the candidates for the face in a photo or clip", fvw_search_command},
	{"export", "write a candidate's original frame and the clip around it", fvw_export_command},
	{"serve", "show cases and searches in the browser", fvw_serve_command},
	{"models", "list, install and check the face models", fvw_models_command},
	{"load", "copy a folder of face crops into a table", fvw_load_command},
	{"report", "write a case's logged search as an HTML file", fvw_report_command},
	{"handover", "write a person's or a case's evidence as a folder", fvw_handover_command},
	{NULL},
};

static void
print_help(void)
{
	puts("facevw is the client of the PostgreSQL extension for face search.\n\n"
		 "Usage: facevw COMMAND [OPTION]...\n\n"
		 "Commands:");
	for (const Command *command = commands; command->name != NULL; command++)
		printf("  %-8s %s\n", command->name, command->summary);
	puts(
		"\n\"facevw COMMAND --help\" describes a command; \"facevw --version\" gives the version.");
}

int
main(int argc, char **argv)
{
	if (argc < 2)
		fvw_usage_error(NULL, "no command given");

	for (const Command *command = commands; command->name != NULL; command++)
		if (strcmp(argv[1], command->name) == 0)
			return command->run(argc - 1, argv + 1);

	if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-?") == 0)
		print_help();
	else if (strcmp(argv[1], "--version") == 0 || strcmp(argv[1], "-V") == 0)
		puts(FVW_VERSION_LINE);
	else
		fvw_usage_error(NULL, "unknown command \"%s\"", argv[1]);
	return FVW_EXIT_OK;
}
