/* The pages' requests about jobs. */
#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/serve/folders.h"
#include "cli/serve/job.h"
#include "cli/serve/routes.h"
#include "cli/support/text.h"

#define STORE_HINT "See that the folder is yours and has room, or start facevw serve with --store."

static bool
open_job(FvwJob *job, const FvwRequest *request)
{
	return fvw_job_open(job, request->workbench, fvw_text_in(request->body, "id"));
}

static FvwReply
refuse_unknown(void)
{
	return fvw_refuse(MHD_HTTP_NOT_FOUND, "Reload the page.", "this job has been removed");
}

/* Takes over the job. If the step has failed, errno says why. */
static FvwReply
reply_after(FvwJob *job, bool has_succeeded)
{
	int error = errno;

	if (has_succeeded)
		return fvw_reply_json(MHD_HTTP_OK, fvw_job_report(job));
	json_decref(job->record);
	return fvw_refuse(MHD_HTTP_INSUFFICIENT_STORAGE, STORE_HINT, "cannot write in %s: %s",
		job->workbench->store, strerror(error));
}

FvwReply
fvw_get_jobs(FvwRequest *request)
{
	FVW_AUTO char *path = fvw_format("%s/jobs", request->workbench->store);
	g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
	json_t *reports = json_array();
	const char *id;
	FvwJob job;

	while (folder != NULL && (id = g_dir_read_name(folder)) != NULL)
		if (fvw_job_open(&job, request->workbench, id))
			json_array_append_new(reports, fvw_job_report(&job));
	return fvw_reply_json(MHD_HTTP_OK, reports);
}

FvwReply
fvw_post_job(FvwRequest *request)
{
	FvwJob job = {request->workbench, json_incref(request->body)};

	return reply_after(&job, fvw_job_create(&job));
}

void
fvw_open_upload(FvwRequest *request)
{
	FvwJob job;

	errno = ENOENT;
	if (!open_job(&job, request))
		return;
	request->file_path = fvw_format("%s/upload.XXXXXX", job.folder);
	request->file = mkstemp(request->file_path);
	json_decref(job.record);
}

/* The name is the file's path within what was dropped. */
static bool
is_relative_name(const char *name)
{
	FVW_AUTO char *between = fvw_format("/%s/", name != NULL ? name : "");

	return !strstr(between, "//") && !strstr(between, "/./") && !strstr(between, "/../");
}

/* A file gets its name only when it is whole and on the disk, and never takes another's place. */
FvwReply
fvw_post_upload(FvwRequest *request)
{
	const char *name = fvw_text_in(request->body, "name");
	FvwJob job;

	if (!is_relative_name(name))
		return fvw_refuse(
			MHD_HTTP_BAD_REQUEST, "Rename the file.", "the file's name cannot be used");
	if (!open_job(&job, request))
		return refuse_unknown();

	FVW_AUTO char *path = fvw_format("%s/%s", job.uploads, name);
	g_autofree char *folder = g_path_get_dirname(path);

	if (access(path, F_OK) == 0)
	{
		json_decref(job.record);
		return fvw_refuse(MHD_HTTP_CONFLICT,
			"Drop the folders that they are in, or drop them one at a time.",
			"two of the files are named \"%s\"", name);
	}
	return reply_after(&job, g_mkdir_with_parents(folder, 0700) == 0 && fsync(request->file) == 0 &&
								 rename(request->file_path, path) == 0);
}

FvwReply
fvw_post_start(FvwRequest *request)
{
	FvwJob job;

	return open_job(&job, request) ? reply_after(&job, fvw_job_start(&job)) : refuse_unknown();
}

FvwReply
fvw_post_cancel(FvwRequest *request)
{
	FvwJob job;

	if (!open_job(&job, request))
		return refuse_unknown();
	return reply_after(&job, g_file_set_contents(fvw_job_path(&job, "cancel").text, "", 0, NULL));
}

/* Once a job has started, its uploads may be the only copies of a case's sources. */
FvwReply
fvw_post_remove(FvwRequest *request)
{
	FvwJob job;

	if (!open_job(&job, request))
		return refuse_unknown();
	json_decref(job.record);
	if (fvw_job_is_running(&job))
		return fvw_refuse(MHD_HTTP_CONFLICT, "Cancel it first.", "the job is still running");
	if (!fvw_job_has(&job, "messages"))
		fvw_remove_folder(job.uploads);
	fvw_remove_folder(job.folder);
	return fvw_reply_json(MHD_HTTP_OK, json_object());
}

FvwReply
fvw_get_download(FvwRequest *request)
{
	struct stat status;
	FvwJob job;

	if (!open_job(&job, request))
		return refuse_unknown();
	json_decref(job.record);

	FvwJobPath path = fvw_job_path(&job, "files.zip");
	int file = stat(path.text, &status) == 0 ? open(path.text, O_RDONLY) : -1;

	if (file < 0)
		return refuse_unknown();
	return (FvwReply){
		MHD_HTTP_OK, "application/zip", MHD_create_response_from_fd64(status.st_size, file)};
}
