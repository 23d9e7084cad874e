#include "cli/serve/job.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/serve/process.h"
#include "cli/support/progress.h"

#define SHOWN_MESSAGE_BYTES 16384
#define WATCH_MILLISECONDS 100

/* The pages must answer while footage is being added. */
#define NICENESS 10

FvwJobPath
fvw_job_path(const FvwJob *job, const char *file)
{
	FvwJobPath path;

	g_snprintf(path.text, sizeof(path.text), "%s/%s", job->folder, file);
	return path;
}

static void
set_folders(FvwJob *job, const char *id)
{
	g_snprintf(job->folder, sizeof(job->folder), "%s/jobs/%s", job->workbench->store, id);
	g_snprintf(job->uploads, sizeof(job->uploads), "%s/footage/%s", job->workbench->store, id);
}

bool
fvw_job_create(FvwJob *job)
{
	GDateTime *now = g_date_time_new_now_utc();
	char *id = g_date_time_format(now, "%Y%m%d-%H%M%S-%f");

	set_folders(job, id);
	json_object_set_new(job->record, "id", json_string(id));
	json_object_set_new(job->record, "owner", fvw_json_name(job->workbench->owner));
	g_date_time_unref(now);
	g_free(id);
	return g_mkdir_with_parents(job->folder, 0700) == 0 &&
		   json_dump_file(job->record, fvw_job_path(job, "job.json").text, 0) == 0;
}

/* Several logins and databases may share a store, and each sees only its own jobs. */
bool
fvw_job_open(FvwJob *job, const FvwWorkbench *workbench, const char *id)
{
	if (id == NULL || id[strspn(id, "0123456789-")] != '\0')
		return false;
	*job = (FvwJob){workbench};
	set_folders(job, id);
	job->record = json_load_file(fvw_job_path(job, "job.json").text, 0, NULL);

	json_t *owner = fvw_json_name(workbench->owner);
	bool is_own = json_equal(owner, json_object_get(job->record, "owner"));

	json_decref(owner);
	if (!is_own)
		json_decref(job->record);
	return is_own;
}

bool
fvw_job_has(const FvwJob *job, const char *file)
{
	return access(fvw_job_path(job, file).text, F_OK) == 0;
}

/* This only asks about the lock, so it can never keep a job from starting. */
bool
fvw_job_is_running(const FvwJob *job)
{
	int descriptor = open(fvw_job_path(job, "lock").text, O_RDONLY);
	struct flock lock = {.l_type = F_WRLCK};
	bool is_locked = fcntl(descriptor, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;

	if (descriptor >= 0)
		close(descriptor);
	return is_locked;
}

static json_t *
read_number(const FvwJob *job, const char *file)
{
	json_t *number = json_load_file(fvw_job_path(job, file).text, JSON_DECODE_ANY, NULL);

	return number != NULL ? number : json_null();
}

static void
write_number(const FvwJob *job, const char *file, double number)
{
	char text[G_ASCII_DTOSTR_BUF_SIZE];

	g_file_set_contents_full(fvw_job_path(job, file).text,
		g_ascii_dtostr(text, sizeof(text), number), -1, G_FILE_SET_CONTENTS_CONSISTENT, 0600, NULL);
}

static json_t *
latest_messages(const FvwJob *job)
{
	char text[SHOWN_MESSAGE_BYTES + 1] = "";
	FILE *file = fopen(fvw_job_path(job, "messages").text, "r");

	if (file == NULL)
		return json_string("");

	bool is_cut = fseek(file, -SHOWN_MESSAGE_BYTES, SEEK_END) == 0;

	text[fread(text, 1, SHOWN_MESSAGE_BYTES, file)] = '\0';
	fclose(file);
	return fvw_json_name(is_cut ? strchrnul(text, '\n') : text);
}

json_t *
fvw_job_report(FvwJob *job)
{
	/* First, since a job that ends meanwhile must not pass for interrupted. */
	const char *state = fvw_job_is_running(job)        ? "running"
						: fvw_job_has(job, "status")   ? "ended"
						: fvw_job_has(job, "cancel")   ? "cancelled"
						: fvw_job_has(job, "messages") ? "interrupted"
													   : "new";

	json_object_update_new(job->record,
		json_pack("{s:s, s:o, s:o, s:o, s:b}", "state", state, "status", read_number(job, "status"),
			"progress", read_number(job, "progress"), "messages", latest_messages(job), "has_files",
			fvw_job_has(job, "files.zip")));
	return job->record;
}

static void
write_progress(double share, void *job)
{
	write_number(job, "progress", share);
}

static void __attribute__((noreturn)) work(const FvwJob *job, int messages)
{
	fvw_keep_files(-1, messages);
	setlinebuf(stdout);
	fvw_progress_redirect(write_progress, (void *) job);
	errno = 0;
	if (nice(NICENESS) == -1 && errno != 0)
		fvw_warn("cannot lower the priority: %s", strerror(errno));
	_exit(fvw_job_run_command(job));
}

/*
 * Holds the lock and waits for the command, which any error ends at once. The command is killed
 * when it is cancelled or the server ends; every command is made to bear that.
 */
static void __attribute__((noreturn)) supervise(const FvwJob *job, int lock, int messages)
{
	struct pollfd server = {STDIN_FILENO, POLLIN};
	int status;

	signal(SIGCHLD, SIG_DFL);

	pid_t worker = fvw_fork_dependant();

	if (worker == 0)
		work(job, messages);
	/* The lock stays open as the output, to which nothing is written. */
	fvw_keep_files(job->workbench->lifeline, lock);
	while (worker > 0 && !fvw_job_has(job, "cancel") && poll(&server, 1, WATCH_MILLISECONDS) <= 0)
		if (waitpid(worker, &status, WNOHANG) == worker)
		{
			if (WIFEXITED(status))
				write_number(job, "status", WEXITSTATUS(status));
			break;
		}
	_exit(FVW_EXIT_OK);
}

bool
fvw_job_start(const FvwJob *job)
{
	int lock = open(fvw_job_path(job, "lock").text, O_RDWR | O_CREAT, 0600);

	if (lock < 0)
		return false;
	if (fcntl(lock, F_OFD_SETLK, &(struct flock){.l_type = F_WRLCK}) != 0)
	{
		close(lock);
		return errno == EAGAIN;
	}
	unlink(fvw_job_path(job, "status").text);
	unlink(fvw_job_path(job, "cancel").text);
	unlink(fvw_job_path(job, "progress").text);

	int messages = open(fvw_job_path(job, "messages").text, O_WRONLY | O_CREAT | O_TRUNC, 0600);
	pid_t supervisor = messages >= 0 ? fork() : -1;

	if (supervisor == 0)
		supervise(job, lock, messages);
	if (messages >= 0)
		close(messages);
	close(lock);
	return supervisor > 0;
}
