#include "cli/serve/reply.h"

#include <string.h>

#include "base/arithmetic.h"
#include "cli/support/text.h"

static const char *const headers[][2] = {
	/* With trusted types, the browser refuses to read any string as HTML. */
	{"Content-Security-Policy",
		"default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
		"connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
		"require-trusted-types-for 'script'; trusted-types 'none'"},
	/* A face in the browser's cache would outlast its erasure. */
	{"Cache-Control", "no-store"},
	{"Cross-Origin-Opener-Policy", "same-origin"},
	{"Cross-Origin-Resource-Policy", "same-origin"},
	{"Referrer-Policy", "no-referrer"},
	{"X-Content-Type-Options", "nosniff"},
};

FvwReply
fvw_reply_bytes(unsigned status, const char *type, const void *bytes, size_t size)
{
	return (FvwReply){
		status, type, MHD_create_response_from_buffer(size, (void *) bytes, MHD_RESPMEM_MUST_COPY)};
}

FvwReply
fvw_reply_json(unsigned status, json_t *value)
{
	char *text = json_dumps(value, JSON_COMPACT);

	json_decref(value);
	return (FvwReply){status, "application/json",
		text ? MHD_create_response_from_buffer(strlen(text), text, MHD_RESPMEM_MUST_FREE) : NULL};
}

json_t *
fvw_json_name(const char *name)
{
	FVW_AUTO char *storable = fvw_storable(name, false);

	return json_string(storable);
}

FvwReply
fvw_refuse(unsigned status, const char *hint, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	FVW_AUTO char *message = fvw_vformat(format, arguments);
	va_end(arguments);

	return fvw_reply_json(
		status, json_pack("{s:o, s:s*}", "message", fvw_json_name(message), "hint", hint));
}

enum MHD_Result
fvw_send(struct MHD_Connection *connection, FvwReply reply)
{
	if (reply.response == NULL)
		return MHD_NO;

	enum MHD_Result result = MHD_add_response_header(reply.response, "Content-Type", reply.type);

	for (size_t i = 0; result == MHD_YES && i < FVW_LENGTH(headers); i++)
		result = MHD_add_response_header(reply.response, headers[i][0], headers[i][1]);
	if (result == MHD_YES)
		result = MHD_queue_response(connection, reply.status, reply.response);
	MHD_destroy_response(reply.response);
	return result;
}
