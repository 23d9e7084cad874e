/* Candidates as a table, CSV or JSON. */
#include <csv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "catalog/pg_type_d.h"

#include "base/arithmetic.h"
#include "cli/search/candidates.h"
#include "cli/support/text.h"

#define CANDIDATES "These are candidates for a person to compare. "
#define RATES                                                                                      \
	"The false-positive rate is the share of searches for an absent person in which somebody "     \
	"scores as high."

/* The source comes last, as its width on a terminal is unknown. */
static const char *const table_columns[] = {
	"place", "score", "false_positive_rate", "time", "face_size", "remark", "track", "source"};

const char *
fvw_score_caution(const FvwCandidates *candidates)
{
	if (candidates->is_calibrated)
		return CANDIDATES RATES;
	if (candidates->has_rates)
		return CANDIDATES RATES " The scores are uncalibrated, so it is an estimate from the "
								"model's results on public footage.";
	return CANDIDATES "The scores are uncalibrated: they give an order, and no probability.";
}

char *
fvw_candidate_text(const FvwCandidates *candidates, int row, const char *column)
{
	int number = PQfnumber(candidates->rows, column);

	if (number < 0 || PQgetisnull(candidates->rows, row, number))
		return NULL;

	const char *value = PQgetvalue(candidates->rows, row, number);

	return strcmp(column, "time") == 0 ? fvw_clock_time(strtod(value, NULL)) : fvw_printable(value);
}

/* 0 for a column that has no value to show. */
static int
column_width(const FvwCandidates *candidates, const char *column)
{
	int width = 0;

	for (int row = 0; row < PQntuples(candidates->rows); row++)
	{
		FVW_AUTO char *text = fvw_candidate_text(candidates, row, column);

		if (text != NULL)
			width = fvw_max(width, fvw_max(strlen(text), strlen(column)));
	}
	return width;
}

void
fvw_print_table(const FvwCandidates *candidates)
{
	int widths[FVW_LENGTH(table_columns)], last = FVW_LENGTH(table_columns) - 1;

	if (PQntuples(candidates->rows) == 0)
	{
		puts("No track resembles the probe.");
		return;
	}
	for (int i = 0; i <= last; i++)
		widths[i] = column_width(candidates, table_columns[i]);
	for (int row = -1; row < PQntuples(candidates->rows); row++)
		for (int i = 0; i <= last; i++)
		{
			FVW_AUTO char *text = row < 0 ? fvw_format("%s", table_columns[i])
										  : fvw_candidate_text(candidates, row, table_columns[i]);

			if (i == last)
				puts(text != NULL ? text : "");
			else if (widths[i] > 0)
				printf("%*s  ", widths[i], text != NULL ? text : "");
		}
}

static bool
is_listed(const PGresult *rows, int column)
{
	return strcmp(PQfname(rows, column), "image") != 0;
}

static bool
is_number(const PGresult *rows, int column)
{
	Oid type = PQftype(rows, column);

	return type == INT4OID || type == INT8OID || type == FLOAT4OID || type == FLOAT8OID ||
		   type == NUMERICOID;
}

/* An apostrophe keeps a spreadsheet from running the text as a formula. */
static void
print_csv_text(const char *value)
{
	FVW_AUTO char *text = fvw_printable(value);
	char first = text[strspn(text, " ")];
	FVW_AUTO char *field =
		fvw_format("%s%s", first != '\0' && strchr("=+-@", first) != NULL ? "'" : "", text);

	csv_fwrite(stdout, field, strlen(field));
}

void
fvw_print_csv(const FvwCandidates *candidates)
{
	const PGresult *rows = candidates->rows;

	for (int row = -1; row < PQntuples(rows); row++)
	{
		for (int column = 0; column < PQnfields(rows); column++)
		{
			if (!is_listed(rows, column))
				continue;
			fputs(column > 0 ? "," : "", stdout);
			if (row < 0)
				fputs(PQfname(rows, column), stdout);
			else if (is_number(rows, column) || PQgetisnull(rows, row, column))
				fputs(PQgetvalue(rows, row, column), stdout);
			else
				print_csv_text(PQgetvalue(rows, row, column));
		}
		putchar('\n');
	}
}

void
fvw_print_json(const FvwCandidates *candidates)
{
	const PGresult *rows = candidates->rows;

	putchar('[');
	for (int row = 0; row < PQntuples(rows); row++)
	{
		printf("%s\n  {\"calibrated\": %s", row > 0 ? "," : "",
			candidates->is_calibrated ? "true" : "false");
		for (int column = 0; column < PQnfields(rows); column++)
		{
			const char *value =
				PQgetisnull(rows, row, column) ? NULL : PQgetvalue(rows, row, column);

			if (!is_listed(rows, column))
				continue;

			FVW_AUTO char *quoted = fvw_json_string(value);

			printf(", \"%s\": %s", PQfname(rows, column),
				value != NULL && is_number(rows, column) ? value : quoted);
		}
		putchar('}');
	}
	puts("\n]");
}
