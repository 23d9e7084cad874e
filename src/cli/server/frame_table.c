#include "cli/server/frame_table.h"

#include <stdlib.h>
#include <string.h>

#include "catalog/pg_type_d.h"

#include "base/host.h"
#include "cli/support/digest.h"
#include "cli/support/message.h"
#include "cli/support/text.h"

/* The first key of the advisory lock, "face" in ASCII. The second is the table's OID. */
#define LOCK_CLASS 0x66616365

/*
 * Each statement must see what the lock's last holder committed, new tables included: a backend
 * refreshes its catalog cache on locking a table, but not on an advisory lock. The statistics of a
 * table that is being filled would mislead the planner, so it is held to the indexes.
 */
static void
begin_with_lock(PGconn *connection, Oid table)
{
	fvw_begin(connection, FVW_READ_WRITE);
	fvw_execute(connection,
		"SET LOCAL enable_seqscan = off; SET LOCAL enable_hashjoin = off;"
		"SET LOCAL enable_mergejoin = off;"
		"SELECT pg_advisory_xact_lock(%d, %d); SELECT FROM pg_catalog.pg_class LIMIT 0",
		LOCK_CLASS, (int) table);
}

char *
fvw_quote_table_name(PGconn *connection, const char *name)
{
	PGresult *result = PQexecParams(connection,
		"SELECT string_agg(quote_ident(part), '.') FROM unnest(parse_ident($1)) part", 1, NULL,
		&name, NULL, NULL, 0);
	const char *state = PQresultErrorField(result, PG_DIAG_SQLSTATE);

	if (state != NULL && strcmp(state, "22023") == 0)
	{
		PQclear(result);
		result = fvw_select(connection, "SELECT quote_ident($1)", name, NULL);
	}

	return fvw_take_value(fvw_require_success(connection, result));
}

Oid
fvw_find_table(PGconn *connection, const char *quoted)
{
	return (Oid) fvw_take_number(
		fvw_select(connection, "SELECT to_regclass($1)::oid", quoted, NULL));
}

/* A column of another type would take a name or an image as something else. */
static void
check_columns(const FvwFrameTable *table)
{
	static const Oid types[] = {TEXTOID, INT4OID, TEXTOID, BYTEAOID};
	FVW_AUTO char *sql =
		fvw_format("SELECT track, frame, source, image FROM %s LIMIT 0", table->name);
	PGresult *result = fvw_select(table->connection, sql, NULL);

	for (int i = 0; i < PQnfields(result); i++)
		if ((PQftype(result, i) == VARCHAROID ? TEXTOID : PQftype(result, i)) != types[i])
			fvw_fatal("column %s of %s has the wrong type; the table needs "
					  "(track text, frame integer, source text, image bytea)",
				PQfname(result, i), table->name);
	PQclear(result);
}

/* Without these indexes, each batch would read the whole table. */
static void
require_index(const FvwFrameTable *table, const char *column, bool is_new_table)
{
	PGresult *unindexed = fvw_select(table->connection,
		"SELECT pg_has_role(relowner, 'USAGE') FROM pg_class"
		" WHERE oid = $1::regclass AND relkind IN ('r', 'p') AND NOT EXISTS ("
		"  SELECT FROM pg_index JOIN pg_attribute ON attrelid = indrelid AND attnum = indkey[0]"
		"  WHERE indrelid = $1::regclass AND attname = $2 AND indisvalid AND indpred IS NULL)",
		table->name, column, NULL);

	if (PQntuples(unindexed) > 0)
	{
		if (*PQgetvalue(unindexed, 0, 0) != 't')
			fvw_warn("loading is slow until the owner runs: CREATE INDEX ON %s (%s)", table->name,
				column);
		else
		{
			if (!is_new_table)
				fvw_warn("creating an index on %s (%s)", table->name, column);
			fvw_execute(table->connection, "CREATE INDEX ON %s (%s)", table->name, column);
		}
	}
	PQclear(unindexed);
}

FvwFrameTable
fvw_frame_table_open(PGconn *connection, const char *name)
{
	FvwFrameTable table = {connection, fvw_quote_table_name(connection, name),
		.ascii_only = fvw_takes_only_ascii(connection)};

	begin_with_lock(connection, InvalidOid);

	bool is_new = fvw_find_table(connection, table.name) == InvalidOid;

	/*
	 * Logical replication needs a key, and (track, frame) would keep users from merging tracks. The
	 * images are compressed already.
	 */
	if (is_new)
		fvw_execute(connection,
			"CREATE TABLE %s (track text, frame integer, source text, image bytea,"
			" frame_id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY);"
			"ALTER TABLE %s ALTER image SET STORAGE EXTERNAL",
			table.name, table.name);
	table.oid = fvw_find_table(connection, table.name);
	table.needs_insert = fvw_take_number(fvw_select(connection,
		"SELECT 1 FROM pg_class WHERE oid = $1::regclass"
		" AND (relkind = 'v' OR row_security_active(oid))",
		table.name, NULL));
	check_columns(&table);
	require_index(&table, "track", is_new);
	require_index(&table, "source", is_new);
	fvw_execute(connection, "COMMIT");
	return table;
}

void
fvw_frame_table_begin(const FvwFrameTable *table)
{
	begin_with_lock(table->connection, table->oid);
}

void
fvw_frame_table_start_adding(const FvwFrameTable *table)
{
	if (!table->needs_insert)
		fvw_execute(
			table->connection, "COPY %s (track, frame, source, image) FROM STDIN", table->name);
}

long
fvw_frame_table_add(const FvwFrameTable *table, const char *track, int frame, const char *source,
	const void *image, size_t size)
{
	if (!table->needs_insert)
	{
		FVW_AUTO char *track_field = fvw_copy_field(track);
		FVW_AUTO char *source_field = fvw_copy_field(source);
		FVW_AUTO char *hex = fvw_hex(image, size);
		FVW_AUTO char *start = fvw_format("%s\t%d\t%s\t\\\\x", track_field, frame, source_field);

		fvw_copy_send(table->connection, start, strlen(start));
		fvw_copy_send(table->connection, hex, 2 * size);
		fvw_copy_send(table->connection, "\n", 1);
		return 0;
	}

	FVW_AUTO char *sql = fvw_format(
		"INSERT INTO %s (track, frame, source, image) VALUES ($1, %d, $2, $3)", table->name, frame);
	PGresult *result = fvw_require_success(table->connection,
		PQexecParams(table->connection, sql, 3, NULL, (const char *[]){track, source, image},
			(int[]){0, 0, (int) size}, (int[]){0, 0, 1}, 0));
	long rows = strtol(PQcmdTuples(result), NULL, 10);

	PQclear(result);
	return rows;
}

long
fvw_frame_table_finish_adding(const FvwFrameTable *table)
{
	return table->needs_insert ? 0 : fvw_copy_finish(table->connection);
}

/* Runs a query that has a %s for the table and one or two text arrays as parameters. */
static PGresult *
select_with_arrays(const FvwFrameTable *table, const char *query, const char *const *first,
	const char *const *second, int count)
{
	FVW_AUTO char *sql = fvw_format(query, table->name);
	FVW_AUTO char *first_array = fvw_text_array(first, count);
	FVW_AUTO char *second_array = second != NULL ? fvw_text_array(second, count) : NULL;

	return fvw_select(table->connection, sql, first_array, second_array, NULL);
}

PGresult *
fvw_frame_table_find_files(
	const FvwFrameTable *table, const char *const *sources, const char *const *digests, int count)
{
	return select_with_arrays(table,
		"SELECT file.place - 1, stored.track"
		" FROM unnest($1::text[], $2::text[]) WITH ORDINALITY file (source, digest, place),"
		" LATERAL (SELECT track FROM %s WHERE source = file.source"
		"  AND sha256(image) = decode(file.digest, 'hex') LIMIT 1) stored",
		sources, digests, count);
}

PGresult *
fvw_frame_table_find_tracks(const FvwFrameTable *table, const char *const *tracks, int count)
{
	return select_with_arrays(table,
		"SELECT wanted.place - 1 FROM unnest($1::text[]) WITH ORDINALITY wanted (track, place),"
		" LATERAL (SELECT FROM %s WHERE track = wanted.track LIMIT 1) stored",
		tracks, NULL, count);
}

bool
fvw_frame_table_find_continued(
	const FvwFrameTable *table, const char *const *stored_in, int count, FvwTrackEnd *end)
{
	/* A track named after its source is a still, and stays one. */
	PGresult *result = select_with_arrays(table,
		"SELECT folder.track, stored.last_frame"
		" FROM (SELECT track, count(*) AS shared FROM unnest($1::text[]) track GROUP BY 1) folder,"
		" LATERAL (SELECT count(*) AS frames, max(frame) AS last_frame,"
		"  bool_or(source = track) AS is_still FROM %s WHERE track = folder.track) stored"
		" WHERE 2 * folder.shared > stored.frames AND NOT stored.is_still"
		" ORDER BY folder.shared DESC, folder.track LIMIT 1",
		stored_in, NULL, count);
	bool found = PQntuples(result) > 0;

	if (found)
		*end = (FvwTrackEnd){fvw_format("%s", PQgetvalue(result, 0, 0)),
			(int) strtol(PQgetvalue(result, 0, 1), NULL, 10)};
	PQclear(result);
	return found;
}

char *
fvw_frame_table_unused_track(const FvwFrameTable *table, const char *name)
{
	return fvw_take_value(select_with_arrays(table,
		"WITH RECURSIVE tried (number, track) AS ("
		"  SELECT 1, ($1::text[])[1]"
		"  UNION ALL SELECT number + 1, ($1::text[])[1] || ' (' || number + 1 || ')'"
		"  FROM tried, LATERAL (SELECT FROM %s WHERE track = tried.track LIMIT 1) stored)"
		" SELECT track FROM tried ORDER BY number DESC LIMIT 1",
		&name, NULL, 1));
}
