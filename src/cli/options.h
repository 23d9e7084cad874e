/* Command-line options: a command's own, and those that all commands share. */
#ifndef FACEVW_CLI_OPTIONS_H
#define FACEVW_CLI_OPTIONS_H

#include "cli/server/connection.h"

#define FVW_VERSION_LINE "facevw " FACEVW_VERSION

/* An option either takes a value, and has value_name and value, or sets flag. */
typedef struct FvwOption
{
	const char *name;
	char letter; /* or 0 */
	const char *help;
	const char *value_name;
	const char **value;
	bool *flag;
} FvwOption;

/*
 * Reads the options, whose list ends with a NULL name, and the connection's. Ends the program
 * after --help, which starts with usage, after --version, and on a mistake. Returns the position
 * in argv of the first operand.
 */
extern int fvw_parse_options(
	int argc, char **argv, const char *usage, const FvwOption *options, FvwLogin *login);

/* An option's value, or otherwise if it is NULL. These end the program on a mistake. */
extern double fvw_number_option(const char *command, const char *option, const char *value,
	double least, double most, double otherwise);
extern int fvw_count_option(
	const char *command, const char *option, const char *value, int most, int otherwise);

/* The value of --table or its default. Ends the program if --case was given too. */
extern const char *fvw_table_option(const char *command, const char *table, const char *case_name);

/* What a logged command needs; all NULL for a table. */
typedef struct FvwCaseRequest
{
	const char *case_name;
	const char *purpose;
	const char *authorisation;
	const char *references; /* a gallery to search from the case, or NULL */
} FvwCaseRequest;

/* Ends the program unless all three were given, or none. */
extern void fvw_check_case_request(const char *command, const FvwCaseRequest *request);

#endif
