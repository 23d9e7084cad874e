#include "cli/serve/process.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "base/host.h"

#define OUTPUT_BLOCK_BYTES 65536

/* What a reply waits for: more of its task's output, or the browser's leaving. */
typedef struct Relay
{
	int output;
	int socket;
} Relay;

pid_t
fvw_fork_dependant(void)
{
	pid_t parent = getpid(), child = fork();

	if (child == 0 && (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent))
		fvw_stop();
	return child;
}

void
fvw_keep_files(int input, int output)
{
	if ((input >= 0 && dup2(input, STDIN_FILENO) < 0) || dup2(output, STDOUT_FILENO) < 0 ||
		dup2(output, STDERR_FILENO) < 0)
		fvw_stop();
	closefrom(STDERR_FILENO + 1);
}

void
fvw_task_result(json_t *value)
{
	if (json_dumpf(value, stdout, JSON_COMPACT) != 0 || puts("") < 0 || fflush(stdout) != 0)
		fvw_stop();
	json_decref(value);
}

static void __attribute__((noreturn)) run_task(const FvwRequest *request, FvwTask *task)
{
	const char *table = request->workbench->table,
			   *case_name = fvw_text_in(request->body, "case_name");

	if (table == NULL && case_name == NULL)
		fvw_fatal("the request names no case");

	PGconn *connection =
		fvw_connect(&(FvwLogin){request->workbench->conninfo, .never_prompt = true});
	FvwGallery gallery = fvw_gallery_find(connection, table, table == NULL ? case_name : NULL);

	task(request, &gallery);
	PQfinish(connection);
	fvw_task_result(json_pack("{s:b}", "done", true));
	_exit(FVW_EXIT_OK);
}

/* An error ends the connection, and with it this process and a task that has long been silent. */
static ssize_t
relay_output(void *state, uint64_t position, char *buffer, size_t size)
{
	const Relay *relay = state;
	struct pollfd events[] = {{relay->output, POLLIN}, {relay->socket, POLLRDHUP}};

	if (poll(events, 2, -1) < 0 || events[1].revents != 0)
		return MHD_CONTENT_READER_END_WITH_ERROR;

	ssize_t count = read(relay->output, buffer, size);

	return count > 0 ? count : MHD_CONTENT_READER_END_OF_STREAM;
}

static void
close_relay(void *relay)
{
	close(((Relay *) relay)->output);
	fvw_free(relay);
}

FvwReply
fvw_reply_with_task(const FvwRequest *request, FvwTask *task)
{
	int ends[2];

	if (pipe(ends) != 0)
		return fvw_refuse(MHD_HTTP_SERVICE_UNAVAILABLE, "Try again.", "%s", strerror(errno));

	/* If this fails, the page finds that the output never says "done". */
	if (fvw_fork_dependant() == 0)
	{
		fvw_keep_files(request->file, ends[1]);
		run_task(request, task);
	}
	close(ends[1]);

	Relay *relay = fvw_alloc(sizeof(Relay));

	*relay = (Relay){
		ends[0], MHD_get_connection_info(request->connection, MHD_CONNECTION_INFO_CONNECTION_FD)
					 ->connect_fd};
	return (FvwReply){MHD_HTTP_OK, "text/plain; charset=utf-8",
		MHD_create_response_from_callback(
			MHD_SIZE_UNKNOWN, OUTPUT_BLOCK_BYTES, relay_output, relay, close_relay)};
}
