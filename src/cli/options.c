#include "cli/options.h"

#include <assert.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/support/message.h"

#define MAX_OPTIONS 32
/* getopt_long gives an option without a letter as this plus its position. */
#define FIRST_CODE 256

typedef struct Parser
{
	int count;
	FvwOption options[MAX_OPTIONS];
	struct option long_options[MAX_OPTIONS + 1];
	char letters[2 * MAX_OPTIONS + 2];
} Parser;

static void
add_options(Parser *parser, const FvwOption *options)
{
	for (const FvwOption *option = options; option->name != NULL; option++)
	{
		int position = parser->count++;

		assert(position < MAX_OPTIONS);
		parser->options[position] = *option;
		parser->long_options[position] =
			(struct option){option->name, option->value ? required_argument : no_argument, NULL,
				option->letter ? option->letter : FIRST_CODE + position};
		if (option->letter)
			sprintf(
				strchr(parser->letters, '\0'), "%c%s", option->letter, option->value ? ":" : "");
	}
}

static const FvwOption *
find_option(const Parser *parser, int code)
{
	for (int i = 0; i < parser->count; i++)
		if (parser->long_options[i].val == code)
			return &parser->options[i];
	return NULL;
}

static void
print_help(const Parser *parser, const char *usage)
{
	printf("%s\nOptions:\n", usage);
	for (int i = 0; i < parser->count; i++)
	{
		const FvwOption *option = &parser->options[i];
		int width = option->letter ? printf("  -%c, ", option->letter) : printf("      ");

		width += printf("--%s %s", option->name, option->value ? option->value_name : "");
		printf("%*s%s\n", 26 - width, "", option->help);
	}
	puts("\nExit status: 0 done; 1 done, but some input could not be used; 2 wrong usage;\n"
		 "3 stopped by an error.");
}

int
fvw_parse_options(
	int argc, char **argv, const char *usage, const FvwOption *options, FvwLogin *login)
{
	bool help = false, version = false;
	const FvwOption shared[] = {
		{"dbname", 'd', "database name, connection string or URI", "NAME", &login->database},
		{"host", 'h', "server host or socket folder", "HOST", &login->host},
		{"port", 'p', "server port", "PORT", &login->port},
		{"username", 'U', "database user", "NAME", &login->user},
		{"no-password", 'w', "never ask for a password", .flag = &login->never_prompt},
		{"password", 'W', "ask for a password before connecting", .flag = &login->always_prompt},
		{"version", 'V', "show the version", .flag = &version},
		{"help", 0, "show this help", .flag = &help},
		{NULL},
	};
	/* The colon silences getopt_long, which would echo control characters. */
	Parser parser = {.letters = ":"};
	int code;

	add_options(&parser, options);
	add_options(&parser, shared);
	while ((code = getopt_long(argc, argv, parser.letters, parser.long_options, NULL)) != -1)
	{
		const FvwOption *option = find_option(&parser, code);

		if (option != NULL && option->value != NULL)
			*option->value = optarg;
		else if (option != NULL)
			*option->flag = true;
		else if (code == ':')
			fvw_usage_error(argv[0], "option \"%s\" needs a value", argv[optind - 1]);
		else if (optopt == '?')
			help = true;
		else if (optopt != 0 && find_option(&parser, optopt) == NULL)
			fvw_usage_error(argv[0], "unknown option \"-%c\"", optopt);
		else
			fvw_usage_error(argv[0], "unknown option \"%s\"", argv[optind - 1]);
	}

	if (help)
		print_help(&parser, usage);
	else if (version)
		puts(FVW_VERSION_LINE);
	if (help || version)
		exit(FVW_EXIT_OK);
	return optind;
}

double
fvw_number_option(const char *command, const char *option, const char *value, double least,
	double most, double otherwise)
{
	if (value == NULL)
		return otherwise;

	char *end;
	double number = strtod(value, &end);

	if (end == value || *end != '\0' || !(number >= least && number <= most))
		fvw_usage_error(command, "--%s takes a number from %g to %g", option, least, most);
	return number;
}

int
fvw_count_option(
	const char *command, const char *option, const char *value, int most, int otherwise)
{
	double number = fvw_number_option(command, option, value, 1, most, otherwise);

	if (number != (int) number)
		fvw_usage_error(command, "--%s takes a whole number", option);
	return (int) number;
}

const char *
fvw_table_option(const char *command, const char *table, const char *case_name)
{
	if (table != NULL && case_name != NULL)
		fvw_usage_error(command, "give --table or --case, not both");
	return table != NULL ? table : "frames";
}

void
fvw_check_case_request(const char *command, const FvwCaseRequest *request)
{
	if (!request->case_name != !request->purpose || !request->case_name != !request->authorisation)
		fvw_usage_error(command, "--case, --purpose and --authorisation go together");
}
