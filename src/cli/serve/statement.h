/* SQL from a page's request. Names are quoted and values become parameters, so text stays text. */
#ifndef FACEVW_CLI_SERVE_STATEMENT_H
#define FACEVW_CLI_SERVE_STATEMENT_H

#include "cli/serve/workbench.h"

#define FVW_MAX_STATEMENT_VALUES 32

/* It starts with its connection, and the rest zeroed. */
typedef struct FvwStatement
{
	PGconn *connection;
	char *sql;
	char *values[FVW_MAX_STATEMENT_VALUES];
	int count;
	bool is_malformed;
} FvwStatement;

/* A function of casework, or of the table if there is one, with an object's members as arguments.
 */
extern void fvw_statement_call(
	FvwStatement *statement, const char *table, const char *function, json_t *arguments);

/* Rows of a view of casework. The type Selection in pages/lib/api.js describes the object. */
extern void fvw_statement_select(FvwStatement *statement, const char *view, json_t *selection);

/* Runs and frees it. The result has one value: the rows, as a JSON array of objects. */
extern PGresult *fvw_statement_run(FvwStatement *statement);

#endif
