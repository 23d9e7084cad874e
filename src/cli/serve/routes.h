/* What the workbench answers. */
#ifndef FACEVW_CLI_SERVE_ROUTES_H
#define FACEVW_CLI_SERVE_ROUTES_H

#include "cli/serve/reply.h"

/* Answers the requests on this socket until the browser closes it. */
extern void fvw_serve_connection(const FvwWorkbench *workbench, int socket);

/* pages.c: the files that are built in. */
extern FvwHandler fvw_get_page;

/* database.c: who is connected, and any function or view of the gallery. */
extern FvwHandler fvw_get_session, fvw_post_call, fvw_post_purge, fvw_post_view;

/* faces.c and playback.c: what reads pictures. */
extern FvwHandler fvw_post_probe, fvw_post_box, fvw_post_playback;

/* folders.c: the footage that can be added. */
extern FvwHandler fvw_post_folder;

/* jobs.c: commands that go on when the page is closed. */
extern FvwHandler fvw_get_jobs, fvw_post_job, fvw_post_upload, fvw_post_start, fvw_post_cancel,
	fvw_post_remove, fvw_get_download;

/* Each sets the request's file, or leaves it at -1 with errno set. */
extern void fvw_open_probe(FvwRequest *request);
extern void fvw_open_upload(FvwRequest *request);

#endif
