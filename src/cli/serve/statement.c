#include "cli/serve/statement.h"

#include <glib.h>
#include <stdlib.h>
#include <string.h>

#include "base/host.h"
#include "cli/support/text.h"

static void
add_name(FvwStatement *statement, const char *before, const char *name, const char *after)
{
	char *quoted = name ? PQescapeIdentifier(statement->connection, name, strlen(name)) : NULL;

	statement->is_malformed |= quoted == NULL;
	fvw_append(&statement->sql, "%s%s%s", before, quoted ? quoted : "", after);
	PQfreemem(quoted);
}

/* A number, a truth value and an object are written as in JSON, which SQL reads alike. */
static char *
scalar_text(const json_t *value)
{
	char *dumped = json_is_string(value) ? NULL : json_dumps(value, JSON_ENCODE_ANY);
	char *text = fvw_format("%s", dumped != NULL ? dumped : json_string_value(value));

	free(dumped);
	return text;
}

static char *
array_text(const json_t *array)
{
	GPtrArray *texts = g_ptr_array_new_with_free_func(fvw_free);

	for (size_t i = 0; i < json_array_size(array); i++)
		g_ptr_array_add(texts, scalar_text(json_array_get(array, i)));

	char *literal = fvw_text_array((const char *const *) texts->pdata, (int) texts->len);

	g_ptr_array_unref(texts);
	return literal;
}

static void
add_value(FvwStatement *statement, const json_t *value)
{
	if (statement->count == FVW_MAX_STATEMENT_VALUES)
	{
		statement->is_malformed = true;
		return;
	}
	statement->values[statement->count++] = value == NULL || json_is_null(value) ? NULL
											: json_is_array(value)               ? array_text(value)
																   : scalar_text(value);
	fvw_append(&statement->sql, "$%d", statement->count);
}

void
fvw_statement_call(
	FvwStatement *statement, const char *table, const char *function, json_t *arguments)
{
	const char *name;
	json_t *value;

	add_name(statement, table ? "SELECT * FROM facevw_internal." : "SELECT * FROM casework.",
		function, table ? "(to_regclass($1)" : "(");
	if (table != NULL)
		statement->values[statement->count++] = fvw_format("%s", table);
	json_object_foreach(arguments, name, value)
	{
		add_name(statement, statement->count > 0 ? ", " : "", name, " => ");
		add_value(statement, value);
	}
	fvw_append(&statement->sql, ")");
}

static void
add_columns(FvwStatement *statement, const char *before, const json_t *columns)
{
	for (size_t i = 0; i < json_array_size(columns); i++)
		add_name(
			statement, i > 0 ? ", " : before, json_string_value(json_array_get(columns, i)), "");
}

/* A condition is a column, a comparison and, for most, a value. */
static void
add_condition(FvwStatement *statement, const json_t *condition)
{
	static const char *const comparisons[] = {"=", "= ANY", "<>", "ILIKE", "IS NOT NULL", NULL};
	const char *comparison = json_string_value(json_array_get(condition, 1));

	if (comparison == NULL || !g_strv_contains(comparisons, comparison))
	{
		statement->is_malformed = true;
		return;
	}
	add_name(statement, " AND ", json_string_value(json_array_get(condition, 0)), " ");
	fvw_append(&statement->sql, "%s", comparison);
	if (json_array_size(condition) > 2)
	{
		fvw_append(&statement->sql, " (");
		add_value(statement, json_array_get(condition, 2));
		fvw_append(&statement->sql, ")");
	}
}

void
fvw_statement_select(FvwStatement *statement, const char *view, json_t *selection)
{
	json_t *columns = json_object_get(selection, "columns"),
		   *where = json_object_get(selection, "where"), *direction;
	bool counts = json_is_true(json_object_get(selection, "count"));
	const char *column, *before = " ORDER BY ";

	fvw_append(&statement->sql, "SELECT %s", columns == NULL ? "*" : "");
	add_columns(statement, "", columns);
	add_name(
		statement, counts ? ", count(*) FROM casework." : " FROM casework.", view, " WHERE true");
	for (size_t i = 0; i < json_array_size(where); i++)
		add_condition(statement, json_array_get(where, i));
	if (counts)
		add_columns(statement, " GROUP BY ", columns);
	json_object_foreach(json_object_get(selection, "order"), column, direction)
	{
		add_name(statement, before, column,
			g_strcmp0(json_string_value(direction), "desc") == 0 ? " DESC" : "");
		before = ", ";
	}
	fvw_append(&statement->sql, " LIMIT ");
	add_value(statement, json_object_get(selection, "limit"));
	fvw_append(&statement->sql, " OFFSET ");
	add_value(statement, json_object_get(selection, "offset"));
}

PGresult *
fvw_statement_run(FvwStatement *statement)
{
	FVW_AUTO char *sql =
		fvw_format("SELECT coalesce(json_agg(rows.*), '[]') FROM (%s) rows", statement->sql);
	PGresult *result = statement->is_malformed
						   ? NULL
						   : PQexecParams(statement->connection, sql, statement->count, NULL,
								 (const char *const *) statement->values, NULL, NULL, 0);

	for (int i = 0; i < statement->count; i++)
		fvw_free(statement->values[i]);
	fvw_free(statement->sql);
	return result;
}
