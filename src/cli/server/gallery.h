/*
 * A gallery is a table of frames or a case. Both are reached through SQL functions of the same
 * names, in sql/extension/gallery and in casework/85-client.sql, so no layout is known here.
 */
#ifndef FACEVW_CLI_SERVER_GALLERY_H
#define FACEVW_CLI_SERVER_GALLERY_H

#include "cli/server/connection.h"

/* Faces are copied into this table, and the function add_file takes them from there. */
#define FVW_STAGED_FACES "pg_temp.facevw_staged"

typedef struct FvwGallery
{
	PGconn *connection;
	bool is_case;
	char *name; /* from fvw_alloc; a table's is quoted for SQL */
} FvwGallery;

/* Ends the program unless the database has the extension, in the client's own version. */
extern void fvw_require_extension(PGconn *connection, const char *extension);

/* The case, or the table if case_name is NULL. */
extern FvwGallery fvw_gallery_find(PGconn *connection, const char *table, const char *case_name);

/*
 * The same, for adding to it. What a table lacks is created, the extension too. Ends the program if
 * the user may not add, or if a method is given and the gallery has another.
 */
extern FvwGallery fvw_gallery_open(
	PGconn *connection, const char *table, const char *case_name, const char *method);

/*
 * Calls a function with the gallery and then these arguments, whose parameters count from $2.
 * Their values follow as text, ended by NULL.
 */
extern PGresult *fvw_gallery_call(const FvwGallery *gallery, const char *function,
	const char *arguments, ...) __attribute__((sentinel));

/*
 * The model whose embeddings rank the gallery, from fvw_alloc, or NULL if there is none yet. Ends
 * the program if wanted is another, and not NULL.
 */
extern char *fvw_gallery_model(const FvwGallery *gallery, const char *wanted);

/* Creates or empties FVW_STAGED_FACES. */
extern void fvw_stage_faces(PGconn *connection);

#endif
