/*
 * "facevw serve" gives each connection of a browser a process of its own. A request may therefore
 * wait for the database, and a fault in one ends no other. What reads footage runs in a further
 * process, where an error may end the program as it does in every command.
 */
#ifndef FACEVW_CLI_SERVE_WORKBENCH_H
#define FACEVW_CLI_SERVE_WORKBENCH_H

#include <jansson.h>
#include <microhttpd.h>

#include "cli/examine/models.h"

#define FVW_MAX_PROBE_BYTES INT64_C(200000000)
#define FVW_MAX_UPLOAD_BYTES INT64_C(20000000000)

/* It is filled in at the start, and never changes. */
typedef struct FvwWorkbench
{
	char *authority; /* 127.0.0.1:PORT */
	char *key;
	char *conninfo;
	char *owner;    /* who is connected to which database */
	char *table;    /* of a plain gallery, quoted for SQL; NULL for casework */
	char *store;    /* the folder of uploads and jobs */
	char **folders; /* real paths, ended by NULL: the footage that the person has named */
	FvwModelOptions models;
	int lifeline; /* a pipe that reaches its end when the server does */
} FvwWorkbench;

typedef struct FvwRequest
{
	const FvwWorkbench *workbench;
	struct MHD_Connection *connection;
	const char *name; /* what follows the route's prefix in the address */
	json_t *body;     /* an object: the JSON that was posted, and the address's arguments */
	int file;         /* an upload's descriptor, or -1 */
	char *file_path;  /* if the upload has a name; it is removed when the request ends */
} FvwRequest;

/* A string in an object, or NULL. */
static inline const char *
fvw_text_in(const json_t *object, const char *key)
{
	return json_string_value(json_object_get(object, key));
}

static inline double
fvw_number_in(const json_t *object, const char *key)
{
	return json_number_value(json_object_get(object, key));
}

#endif
