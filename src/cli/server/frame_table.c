#include "cli/server/frame_table.h"

#include <string.h>

#include "catalog/pg_type_d.h"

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

/* Binary COPY casts nothing. */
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
