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

/* Where the next frames go. */
typedef struct FvwTrackEnd
{
	char *track; /* from fvw_alloc */
	int last_frame;
} FvwTrackEnd;

/* Reads a name by SQL's rules; what they do not allow is one name as it stands. From fvw_alloc. */
extern char *fvw_quote_table_name(PGconn *connection, const char *name);

/* InvalidOid if there is none. */
extern Oid fvw_find_table(PGconn *connection, const char *quoted);

/* Creates the table and its indexes as far as they are missing, and checks its columns. */
extern FvwFrameTable fvw_frame_table_open(PGconn *connection, const char *name);

/* Starts a transaction in which no other run of facevw load adds to the table. */
extern void fvw_frame_table_begin(const FvwFrameTable *table);

/* No query may come between start and finish. What add and finish return sums to the rows stored.
 */
extern void fvw_frame_table_start_adding(const FvwFrameTable *table);
extern long fvw_frame_table_add(const FvwFrameTable *table, const char *track, int frame,
	const char *source, const void *image, size_t size);
extern long fvw_frame_table_finish_adding(const FvwFrameTable *table);

/*
 * Finds the files that are stored with the same source and SHA-256 (in hexadecimal). Gives a row
 * for each: its position, from 0, and its track.
 */
extern PGresult *fvw_frame_table_find_files(
	const FvwFrameTable *table, const char *const *sources, const char *const *digests, int count);

/* Gives a row for each of the names that is a track already: its position, from 0. */
extern PGresult *fvw_frame_table_find_tracks(
	const FvwFrameTable *table, const char *const *tracks, int count);

/*
 * Finds the track that a folder continues: one of whose frames more than half are in the folder.
 * stored_in holds the track of each of the folder's files that is stored.
 */
extern bool fvw_frame_table_find_continued(
	const FvwFrameTable *table, const char *const *stored_in, int count, FvwTrackEnd *end);

/* The first of "name", "name (2)", "name (3)"... that is not a track yet; from fvw_alloc. */
extern char *fvw_frame_table_unused_track(const FvwFrameTable *table, const char *name);

#endif
