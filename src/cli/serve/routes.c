/* One connection: checks where each request comes from, takes its body, and hands it on. */
#include "cli/serve/routes.h"

#include <errno.h>
#include <openssl/crypto.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/bytes.h"
#include "base/host.h"

#define MAX_JSON_BYTES 8000000

/* How long a connection may be silent: before it has shown the key, and between requests. */
#define STRANGER_SECONDS 10
#define IDLE_SECONDS 120

typedef struct Route
{
	const char *method;
	const char *prefix;
	FvwHandler *handler;
	void (*open_file)(FvwRequest *request); /* if the body is a file, and not JSON */
	int64_t most_bytes;                     /* of that file */
} Route;

/* The first that fits is taken. */
static const Route routes[] = {
	{"GET", "api/session", fvw_get_session},
	{"POST", "api/call/purge", fvw_post_purge},
	{"POST", "api/call/", fvw_post_call},
	{"POST", "api/view/", fvw_post_view},
	{"POST", "api/probe", fvw_post_probe, fvw_open_probe, FVW_MAX_PROBE_BYTES},
	{"POST", "api/box", fvw_post_box},
	{"POST", "api/playback", fvw_post_playback},
	{"POST", "api/folder", fvw_post_folder},
	{"GET", "api/jobs", fvw_get_jobs},
	{"POST", "api/job/new", fvw_post_job},
	{"POST", "api/job/upload", fvw_post_upload, fvw_open_upload, FVW_MAX_UPLOAD_BYTES},
	{"POST", "api/job/start", fvw_post_start},
	{"POST", "api/job/cancel", fvw_post_cancel},
	{"POST", "api/job/remove", fvw_post_remove},
	{"GET", "api/job/download", fvw_get_download},
	{"GET", "", fvw_get_page},
	{NULL},
};

typedef struct Exchange
{
	FvwRequest request;
	const Route *route;
	FvwWriter json;
	int error; /* of writing the file */
} Exchange;

static const char *
header(struct MHD_Connection *connection, const char *name)
{
	return MHD_lookup_connection_value(connection, MHD_HEADER_KIND, name);
}

/*
 * The key keeps out the machine's other users. The rest keeps out other pages in the person's
 * browser, including one whose own host name has been pointed at this machine.
 */
static bool
is_admitted(const FvwWorkbench *workbench, struct MHD_Connection *connection, const char *path)
{
	const char *host = header(connection, "Host"), *origin = header(connection, "Origin"),
			   *site = header(connection, "Sec-Fetch-Site");
	size_t length = strlen(workbench->key);

	return host != NULL && strcmp(host, workbench->authority) == 0 &&
		   (origin == NULL || (strncmp(origin, "http://", strlen("http://")) == 0 &&
								  strcmp(origin + strlen("http://"), host) == 0)) &&
		   (site == NULL || strcmp(site, "same-origin") == 0 || strcmp(site, "none") == 0) &&
		   strlen(path) > length + 1 && CRYPTO_memcmp(path + 1, workbench->key, length) == 0 &&
		   path[length + 1] == '/';
}

static enum MHD_Result
add_argument(void *body, enum MHD_ValueKind kind, const char *key, const char *value)
{
	json_object_set_new(body, key, json_string(value));
	return MHD_YES;
}

/* A body is measured by its header, so that one over the limit is refused before it is read. */
static enum MHD_Result
begin(Exchange *exchange, const char *method, const char *path)
{
	FvwRequest *request = &exchange->request;
	struct MHD_Connection *connection = request->connection;
	const char *length = header(connection, "Content-Length");
	const Route *route = routes;

	while (route->method != NULL && (strcmp(method, route->method) != 0 ||
										strncmp(path, route->prefix, strlen(route->prefix)) != 0))
		route++;
	if (route->method == NULL)
		return fvw_send(connection, fvw_refuse(MHD_HTTP_NOT_FOUND, NULL, "no such address"));
	if (header(connection, "Transfer-Encoding") != NULL)
		return fvw_send(connection,
			fvw_refuse(MHD_HTTP_LENGTH_REQUIRED, NULL, "the request must state its length"));

	int64_t most = route->open_file != NULL ? route->most_bytes : MAX_JSON_BYTES;

	if (length != NULL && strtoll(length, NULL, 10) > most)
		return fvw_send(connection,
			fvw_refuse(MHD_HTTP_CONTENT_TOO_LARGE,
				"Cut the part that you need, or start facevw serve with the file's folder.",
				"the upload is over the limit of %d MB", (int) (most / 1000000)));

	exchange->route = route;
	request->name = path + strlen(route->prefix);
	MHD_get_connection_values(connection, MHD_GET_ARGUMENT_KIND, add_argument, request->body);
	if (route->open_file != NULL)
	{
		route->open_file(request);
		exchange->error = request->file < 0 ? errno : 0;
	}
	return MHD_YES;
}

/* After an error the rest is still read, or the browser would not show the reply. */
static void
receive(Exchange *exchange, const char *bytes, size_t size)
{
	if (exchange->route->open_file == NULL)
		fvw_write_bytes(&exchange->json, bytes, size);
	else if (exchange->error == 0)
	{
		ssize_t written = write(exchange->request.file, bytes, size);

		if (written != (ssize_t) size)
			exchange->error = written < 0 ? errno : ENOSPC;
	}
}

static FvwReply
finish(Exchange *exchange)
{
	if (exchange->error != 0)
		return fvw_refuse(MHD_HTTP_INSUFFICIENT_STORAGE,
			"See that the disk has room, then send the file again.", "the file cannot be kept: %s",
			strerror(exchange->error));
	if (exchange->json.size > 0)
	{
		json_t *posted = json_loadb((char *) exchange->json.bytes, exchange->json.size, 0, NULL);

		if (json_object_update_new(exchange->request.body, posted) != 0)
			return fvw_refuse(MHD_HTTP_BAD_REQUEST, "Remove any null characters from your text.",
				"the request is not a JSON object");
	}
	return exchange->route->handler(&exchange->request);
}

/* The library calls this for the headers, for each part of the body, and once more at its end. */
static enum MHD_Result
answer(void *state, struct MHD_Connection *connection, const char *path, const char *method,
	const char *version, const char *bytes, size_t *size, void **current)
{
	static const char refusal[] =
		"Refused. Paste the whole address that \"facevw serve\" printed into the address bar.\n";
	const FvwWorkbench *workbench = state;
	Exchange *exchange = *current;

	if (exchange != NULL && *size == 0)
		return fvw_send(connection, finish(exchange));
	if (exchange != NULL)
	{
		receive(exchange, bytes, *size);
		*size = 0;
		return MHD_YES;
	}
	if (!is_admitted(workbench, connection, path))
		return fvw_send(connection,
			fvw_reply_bytes(MHD_HTTP_FORBIDDEN, "text/plain", refusal, sizeof(refusal) - 1));

	/* The answer may take minutes. */
	MHD_set_connection_option(connection, MHD_CONNECTION_OPTION_TIMEOUT, 0U);
	*current = exchange = fvw_alloc(sizeof(Exchange));
	*exchange = (Exchange){{workbench, connection, .body = json_object(), .file = -1}};
	return begin(
		exchange, strcmp(method, "HEAD") == 0 ? "GET" : method, path + strlen(workbench->key) + 2);
}

static void
end_request(void *unused, struct MHD_Connection *connection, void **current,
	enum MHD_RequestTerminationCode why)
{
	Exchange *exchange = *current;

	if (exchange == NULL)
		return;
	MHD_set_connection_option(connection, MHD_CONNECTION_OPTION_TIMEOUT, (unsigned) IDLE_SECONDS);
	if (exchange->request.file >= 0)
		close(exchange->request.file);
	if (exchange->request.file_path != NULL)
		unlink(exchange->request.file_path);
	json_decref(exchange->request.body);
	fvw_free(exchange->request.file_path);
	fvw_free(exchange->json.bytes);
	fvw_free(exchange);
	*current = NULL;
}

void
fvw_serve_connection(const FvwWorkbench *workbench, int socket)
{
	struct sockaddr_storage peer;
	socklen_t size = sizeof(peer);
	struct MHD_Daemon *daemon = MHD_start_daemon(MHD_USE_NO_LISTEN_SOCKET, 0, NULL, NULL, answer,
		(void *) workbench, MHD_OPTION_CONNECTION_TIMEOUT, (unsigned) STRANGER_SECONDS,
		MHD_OPTION_NOTIFY_COMPLETED, end_request, NULL, MHD_OPTION_END);

	if (daemon == NULL || getpeername(socket, (struct sockaddr *) &peer, &size) != 0 ||
		MHD_add_connection(daemon, socket, (struct sockaddr *) &peer, size) != MHD_YES)
		return;
	while (MHD_run_wait(daemon, -1) == MHD_YES &&
		   MHD_get_daemon_info(daemon, MHD_DAEMON_INFO_CURRENT_CONNECTIONS)->num_connections > 0)
		;
	MHD_stop_daemon(daemon);
}
