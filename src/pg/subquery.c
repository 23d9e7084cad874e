/* facevw_internal.subquery: puts a user's query in parentheses, so that it can stand in FROM. */
#include "postgres.h"

#include "parser/parser.h"
#include "utils/builtins.h"

#include "base/problem.h"

PG_FUNCTION_INFO_V1(facevw_subquery);

/* A syntax error's position counts within the user's query, not the statement that holds it. */
static void
point_into_query(void *query)
{
	int position = geterrposition();

	if (position > 0)
	{
		errposition(0);
		internalerrposition(position);
		internalerrquery(query);
	}
}

/* Only the parser can tell a closing semicolon from one in a comment or a string. */
Datum
facevw_subquery(PG_FUNCTION_ARGS)
{
	char *query = text_to_cstring(PG_GETARG_TEXT_PP(0));
	ErrorContextCallback context = {error_context_stack, point_into_query, query};

	error_context_stack = &context;

	List *statements = raw_parser(query, RAW_PARSE_DEFAULT);

	error_context_stack = context.previous;
	if (list_length(statements) != 1)
		fvw_fail(FVW_BAD_ARGUMENT, "Give one SELECT.", "a query must be one statement, not %d",
			list_length(statements));

	const RawStmt *statement = linitial(statements);

	/* A length of 0 means all the rest. */
	query += statement->stmt_location;
	if (statement->stmt_len > 0)
		query[statement->stmt_len] = '\0';
	PG_RETURN_TEXT_P(cstring_to_text(psprintf("(%s\n)", query)));
}
