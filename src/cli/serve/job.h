/*
 * A job runs one of the client's commands, and outlasts the page and the server. It is a folder in
 * the store, with these files:
 *
 *   job.json   what the page asked for, and who did
 *   lock       locked while the job runs
 *   messages   what the command has printed
 *   progress   the share that is done
 *   cancel     asks it to stop
 *   status     the command's exit status; a job that was interrupted has none
 *   files.zip  what an export or a hand-over has written
 *
 * Uploads are kept apart from these, since they become sources and must stay.
 */
#ifndef FACEVW_CLI_SERVE_JOB_H
#define FACEVW_CLI_SERVE_JOB_H

#include <limits.h>

#include "cli/serve/workbench.h"
#include "cli/support/message.h"

typedef struct FvwJob
{
	const FvwWorkbench *workbench;
	json_t *record;
	char folder[PATH_MAX];
	char uploads[PATH_MAX];
} FvwJob;

typedef struct FvwJobPath
{
	char text[PATH_MAX];
} FvwJobPath;

extern FvwJobPath fvw_job_path(const FvwJob *job, const char *file);

/* Gives a job with a workbench and a record its folder. Returns false, with errno set, on failure.
 */
extern bool fvw_job_create(FvwJob *job);

/* Returns false if the person has no such job. Otherwise the caller releases its record. */
extern bool fvw_job_open(FvwJob *job, const FvwWorkbench *workbench, const char *id);

extern bool fvw_job_is_running(const FvwJob *job);
extern bool fvw_job_has(const FvwJob *job, const char *file);

/* The record with the job's state, progress and latest messages. It takes over the job. */
extern json_t *fvw_job_report(FvwJob *job);

/* Returns false, with errno set, unless the job now runs. */
extern bool fvw_job_start(const FvwJob *job);

/* In command.c: runs the job's command in this process. */
extern FvwExitCode fvw_job_run_command(const FvwJob *job);

#endif
