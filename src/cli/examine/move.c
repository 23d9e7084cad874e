#include "cli/examine/move.h"

#include <stdlib.h>
#include <string.h>

#include "base/host.h"
#include "cli/server/copy.h"
#include "cli/support/message.h"
#include "cli/support/progress.h"
#include "cli/support/text.h"
#include "footage/workers.h"
#include "image/image.h"

#define STAGED ", $2, ARRAY(SELECT ROW(s.*)::facevw_internal.face FROM " FVW_STAGED_FACES " s)"

/* The columns of the gallery's function frames_to_move. */
enum
{
	TRACK,
	DIGEST,
	IMAGE
};

typedef struct Move
{
	const FvwGallery *gallery;
	const FvwModels *models;
	int jobs;
} Move;

typedef struct PictureJob
{
	FvwJob job;
	const Move *move;
	const PGresult *frames;
	int row;
} PictureJob;

/* Calls a function of the gallery, with the model and another text, in a transaction of its own. */
static PGresult *
call(const Move *move, const char *function, const char *arguments, const char *text)
{
	fvw_begin(move->gallery->connection, FVW_READ_WRITE);

	PGresult *result = fvw_gallery_call(
		move->gallery, function, arguments, move->models->recogniser.identity, text, NULL);

	fvw_execute(move->gallery->connection, "COMMIT");
	return result;
}

static FvwFinderTask
task_for(const PGresult *frames, int row)
{
	size_t size = 0;
	uint8_t *bytes = PQunescapeBytea((const uint8_t *) PQgetvalue(frames, row, IMAGE), &size);
	FvwImage picture;
	FvwProblem problem;

	if (!fvw_image_decode(bytes, size, FVW_RGB, &picture, &problem))
		fvw_fatal(
			"a picture of track %s is bad: %s", PQgetvalue(frames, row, TRACK), problem.message);
	PQfreemem(bytes);
	return (FvwFinderTask){picture.pixels, picture.width, picture.height, .is_chip = true};
}

static void
copy_embedding(FvwJob *job)
{
	PictureJob *picture = (PictureJob *) job;
	PGconn *connection = picture->move->gallery->connection;

	if (job->face_count < 0)
		fvw_fatal("a face model failed: %s", job->problem.message);
	fvw_keep_off_centre(&picture->move->models->finder.recogniser, job->faces->embedding);
	fvw_copy_row(connection, 3);
	fvw_copy_text(connection, PQgetvalue(picture->frames, picture->row, TRACK));
	fvw_copy_text(connection, PQgetvalue(picture->frames, picture->row, DIGEST));
	fvw_copy_real_array(connection, job->faces->embedding, job->faces->dimensions);
	fvw_progress_advance(1);
	free(job->faces);
	fvw_free((void *) job->task.pixels);
	fvw_free(picture);
}

static void
move_frames(const Move *move, const PGresult *frames)
{
	PGconn *connection = move->gallery->connection;
	FvwWorkers *workers = fvw_workers_start(&move->models->finder, move->jobs, copy_embedding);

	fvw_begin(connection, FVW_READ_WRITE);
	fvw_stage_faces(connection);
	fvw_copy_start(connection, FVW_STAGED_FACES, "track, source, embedding");
	for (int row = 0; row < PQntuples(frames); row++)
	{
		PictureJob *picture = fvw_alloc(sizeof(PictureJob));

		*picture = (PictureJob){{task_for(frames, row)}, move, frames, row};
		fvw_workers_submit(workers, &picture->job);
	}
	fvw_workers_finish(workers);
	fvw_copy_finish(connection);
	PQclear(fvw_gallery_call(
		move->gallery, "keep_moved", STAGED, move->models->recogniser.identity, NULL));
	fvw_execute(connection, "COMMIT");
}

static void
move_all_frames(const Move *move)
{
	PGresult *frames = call(move, "frames_to_move", ", $2, NULL", NULL);

	while (PQntuples(frames) > 0)
	{
		move_frames(move, frames);

		PGresult *next = call(
			move, "frames_to_move", ", $2, $3", PQgetvalue(frames, PQntuples(frames) - 1, TRACK));

		PQclear(frames);
		frames = next;
	}
	PQclear(frames);
}

/* It fails if frames have been added since their tracks were read. */
static bool
try_to_finish(const Move *move)
{
	PGresult *result = call(move, "finish_move", ", $2", NULL);
	bool is_finished = *PQgetvalue(result, 0, 0) == 't';

	PQclear(result);
	return is_finished;
}

void
fvw_move_gallery(const FvwGallery *gallery, const FvwModels *models, int jobs)
{
	const Move move = {gallery, models, jobs};
	const char *model = models->recogniser.identity, *kind = gallery->is_case ? "case " : "";
	char *former = fvw_gallery_model(gallery, NULL);
	bool is_there = former != NULL && strcmp(former, model) == 0;

	fvw_free(former);
	if (is_there)
	{
		fvw_say("The model of %s%s is %s already.", kind, gallery->name, model);
		return;
	}

	PGresult *counts = call(&move, "start_move", ", $2", NULL);
	long total = strtol(PQgetvalue(counts, 0, 0), NULL, 10);
	long done = strtol(PQgetvalue(counts, 0, 1), NULL, 10);

	PQclear(counts);
	fvw_progress_start((double) (total - done), "frames");
	do
		move_all_frames(&move);
	while (!try_to_finish(&move));
	fvw_say("Moved %s%s to the model %s: %ld frame%s, of which %ld were done earlier.", kind,
		gallery->name, model, total, fvw_plural(total), done);
}
