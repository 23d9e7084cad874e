/* Work in a process of its own. */
#ifndef FACEVW_CLI_SERVE_PROCESS_H
#define FACEVW_CLI_SERVE_PROCESS_H

#include <sys/types.h>

#include "cli/serve/reply.h"
#include "cli/support/message.h"

/* As fork, but the child ends when its parent does. */
extern pid_t fvw_fork_dependant(void);

/*
 * Leaves a new process only these files, as its standard input and as both its outputs. Otherwise
 * it would hold the browser's connection open. An input of -1 stays as it is.
 */
extern void fvw_keep_files(int input, int output);

/*
 * A task is short work whose output is the reply, line by line as it comes: a JSON object for each
 * result, the messages as a command prints them, and at last {"done": true} if it has succeeded.
 * An upload is its standard input. It ends when the page stops reading.
 */
typedef void FvwTask(const FvwRequest *request, const FvwGallery *gallery);

extern FvwReply fvw_reply_with_task(const FvwRequest *request, FvwTask *task);

/* It takes over the value. */
extern void fvw_task_result(json_t *value);

#endif
