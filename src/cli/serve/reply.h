/* Replies to the browser. */
#ifndef FACEVW_CLI_SERVE_REPLY_H
#define FACEVW_CLI_SERVE_REPLY_H

#include "cli/serve/workbench.h"

typedef struct FvwReply
{
	unsigned status;
	const char *type;
	struct MHD_Response *response;
} FvwReply;

typedef FvwReply FvwHandler(FvwRequest *request);

extern FvwReply fvw_reply_bytes(unsigned status, const char *type, const void *bytes, size_t size);

/* It takes over the value. */
extern FvwReply fvw_reply_json(unsigned status, json_t *value);

/* The page shows the message, which says what is wrong, and the hint, which says what to do. */
extern FvwReply fvw_refuse(unsigned status, const char *hint, const char *format, ...)
	__attribute__((format(printf, 3, 4)));

/* Any bytes as a JSON string, written as fvw_storable does. */
extern json_t *fvw_json_name(const char *name);

/* Adds the headers that keep the reply to the workbench's own pages. */
extern enum MHD_Result fvw_send(struct MHD_Connection *connection, FvwReply reply);

#endif
