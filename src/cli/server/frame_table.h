/* The table of frames: (track text, frame integer, source text, image bytea). */
#ifndef FACEVW_CLI_SERVER_FRAME_TABLE_H
#define FACEVW_CLI_SERVER_FRAME_TABLE_H

#include "cli/server/connection.h"

/* Keeps a track's or a source's name within what a B-tree can index. */
#define FVW_MAX_NAME_BYTES 2000

typedef struct FvwFrameTable
{
	PGconn *connection;
	char *name; /* quoted for SQL */
	unsigned int oid;
	bool ascii_only;   /* as fvw_storable takes it */
	bool needs_insert; /* COPY refuses a view, and a table under row-level security */
} FvwFrameTable;

/* Reads a name by SQL's rules; what they do not allow is one name as it stands. From fvw_alloc. */
extern char *fvw_quote_table_name(PGconn *connection, const char *name);

/* InvalidOid if there is none. */
extern Oid fvw_find_table(PGconn *connection, const char *quoted);

/* Creates the table and its indexes as far as they are missing, and checks its columns. */
extern FvwFrameTable fvw_frame_table_open(PGconn *connection, const char *name);

/* Starts a transaction in which no other run of facevw load adds to the table. */
extern void fvw_frame_table_begin(const FvwFrameTable *table);

#endif
