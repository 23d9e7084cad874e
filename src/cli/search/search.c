/* facevw search: from a photo or clip to a list of candidates. */
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/host.h"
#include "cli/command.h"
#include "cli/options.h"
#include "cli/search/candidates.h"
#include "cli/support/message.h"

#define USAGE                                                                                      \
	"Usage: facevw search [OPTION]... PHOTO-OR-CLIP\n\n"                                           \
	"Lists the ingested tracks that are most like the face in a photo or clip, best\n"             \
	"first. If it shows several faces, they are listed for a choice.\n"

#define USUAL_CANDIDATES 10
#define MOST_CANDIDATES 10000
#define MOST_FACES 100000

typedef void Printer(const FvwCandidates *candidates);

static Printer *
printer_for(const char *format)
{
	if (strcmp(format, "table") == 0)
		return fvw_print_table;
	if (strcmp(format, "csv") == 0)
		return fvw_print_csv;
	if (strcmp(format, "json") == 0)
		return fvw_print_json;
	fvw_usage_error("search", "unknown format \"%s\"; give table, csv or json", format);
}

/* This also keeps a slip of the hand from overwriting a photo. */
static void
check_sheet_name(const char *path)
{
	const char *ending = strrchr(path, '.');

	if (ending == NULL || (strcasecmp(ending, ".html") != 0 && strcasecmp(ending, ".htm") != 0))
		fvw_usage_error("search", "the contact sheet is a web page; end its name with .html");
}

FvwExitCode
fvw_search_command(int argc, char **argv)
{
	FvwLogin login = {NULL};
	FvwFootageOptions given = {NULL};
	FvwCaseRequest request = {NULL};
	const char *table = NULL, *format = "table", *count = NULL, *face = NULL, *sheet = NULL;
	const FvwOption options[] = {
		{"table", 't', "table to search (default: frames)", "NAME", &table},
		{"case", 0, "case to search, in place of a table; logged", "NAME", &request.case_name},
		{"purpose", 0, "why the case is searched", "TEXT", &request.purpose},
		{"authorisation", 0, "reference of what permits it", "REF", &request.authorisation},
		{"references", 0, "reference gallery to search from the case", "NAME", &request.references},
		{"candidates", 'n', "how many to list (default: 10)", "N", &count},
		{"face", 0, "which of the probe's faces; 1 is the most prominent", "N", &face},
		{"format", 0, "table, csv or json (default: table)", "NAME", &format},
		{"sheet", 0, "also write a contact sheet", "FILE.html", &sheet},
		FVW_FOOTAGE_OPTIONS(given),
		{NULL},
	};
	int operand = fvw_parse_options(argc, argv, USAGE, options, &login);
	int limit = fvw_count_option(argv[0], "candidates", count, MOST_CANDIDATES, USUAL_CANDIDATES);
	int choice = fvw_count_option(argv[0], "face", face, MOST_FACES, 0);
	Printer *print = printer_for(format);

	table = fvw_table_option(argv[0], table, request.case_name);
	if (argc - operand != 1)
		fvw_usage_error(argv[0], "give exactly one photo or clip");
	fvw_check_case_request(argv[0], &request);
	if (request.references != NULL && request.case_name == NULL)
		fvw_usage_error(argv[0], "--references needs --case");
	if (sheet != NULL)
		check_sheet_name(sheet);

	PGconn *connection = fvw_connect(&login);
	FvwGallery gallery = fvw_gallery_find(connection, table, request.case_name);
	FvwModels *models = fvw_models_open(&given.models);

	fvw_models_choose(models, given.models.recogniser, &gallery);

	FvwProbe probe;
	FvwExitCode code = fvw_probe_read(argv[operand], &models->finder, &given, choice, &probe);

	if (code == FVW_EXIT_OK)
	{
		FvwCandidates candidates =
			fvw_fetch_candidates(&gallery, &request, &probe, models->recogniser.identity, limit);

		print(&candidates);
		if (fflush(stdout) != 0 || ferror(stdout))
			fvw_fatal("cannot write the candidates: %s", strerror(errno));
		fvw_warn("%s", fvw_score_caution(&candidates));
		fvw_warn("%s", candidates.coverage);
		if (sheet != NULL)
		{
			fvw_log_sheet(&gallery, &candidates, sheet);
			fvw_write_sheet(sheet, &probe, &candidates);
		}
		PQclear(candidates.rows);
		fvw_free(candidates.coverage);
		fvw_probe_free(&probe);
	}
	fvw_models_close(models);
	fvw_free(gallery.name);
	PQfinish(connection);
	return code;
}
