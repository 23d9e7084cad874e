/* Gives a gallery the embeddings of another model, from its stored pictures. */
#include "cli/examine/models.h"

#include <stdlib.h>
#include <string.h>

#include "base/host.h"
#include "cli/support/message.h"
#include "cli/support/progress.h"
#include "cli/support/text.h"
#include "footage/workers.h"
#include "image/image.h"

#define STAGED "ARRAY(SELECT ROW(s.*)::facevw_internal.face FROM " FVW_STAGED_FACES " s)"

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

typedef struct Counts
{
	long total;
	long done;
} Counts;

typedef struct PictureJob
{
	FvwJob job;
	const Move *move;
	const PGresult *frames;
	int row;
} PictureJob;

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

	FVW_AUTO char *track = fvw_copy_field(PQgetvalue(picture->frames, picture->row, TRACK));
	FVW_AUTO char *embedding = fvw_real_array(job->faces->embedding, job->faces->dimensions);
	FVW_AUTO char *row = fvw_format(
		"%s\t%s\t%s\n", track, PQgetvalue(picture->frames, picture->row, DIGEST), embedding);

	fvw_copy_send(connection, row, strlen(row));
	fvw_progress_advance(1);
	free(job->faces);
	fvw_free((void *) job->task.pixels);
	fvw_free(picture);
}

/* Stores the embeddings of these frames, which may be NULL, and gives the next ones in their place.
 */
static PGresult *
move_frames(const Move *move, PGresult *frames)
{
	PGconn *connection = move->gallery->connection;
	FvwWorkers *workers = fvw_workers_start(&move->models->finder, move->jobs, copy_embedding);

	fvw_begin(connection, FVW_READ_WRITE);
	fvw_stage_faces(connection);
	fvw_execute(connection, "COPY " FVW_STAGED_FACES " (track, source, embedding) FROM STDIN");
	for (int row = 0; row < PQntuples(frames); row++)
	{
		PictureJob *picture = fvw_alloc(sizeof(PictureJob));

		*picture = (PictureJob){{task_for(frames, row)}, move, frames, row};
		fvw_workers_submit(workers, &picture->job);
	}
	fvw_workers_finish(workers);
	fvw_copy_finish(connection);

	PGresult *next = fvw_gallery_call(move->gallery, "frames_to_move",
		frames != NULL ? ", $2, $3, " STAGED : ", $2", move->models->recogniser.identity,
		frames != NULL ? PQgetvalue(frames, PQntuples(frames) - 1, TRACK) : NULL, NULL);

	fvw_execute(connection, "COMMIT");
	PQclear(frames);
	return next;
}

/* Switches the gallery to the model, unless frames are left. Those may have been added meanwhile.
 */
static Counts
try_to_finish(const Move *move)
{
	fvw_begin(move->gallery->connection, FVW_READ_WRITE);

	PGresult *result = fvw_gallery_call(
		move->gallery, "finish_move", ", $2", move->models->recogniser.identity, NULL);
	Counts counts = {
		strtol(PQgetvalue(result, 0, 0), NULL, 10), strtol(PQgetvalue(result, 0, 1), NULL, 10)};

	fvw_execute(move->gallery->connection, "COMMIT");
	PQclear(result);
	return counts;
}

void
fvw_move_gallery(const FvwGallery *gallery, const FvwModels *models, int jobs)
{
	const Move move = {gallery, models, jobs};
	const char *model = models->recogniser.identity, *kind = gallery->is_case ? "case " : "";
	FVW_AUTO char *former = fvw_gallery_model(gallery, NULL);

	if (former != NULL && strcmp(former, model) == 0)
	{
		fvw_say("The model of %s%s is %s already.", kind, gallery->name, model);
		return;
	}

	Counts first = try_to_finish(&move);

	fvw_progress_start((double) (first.total - first.done), "frames");
	for (Counts now = first; now.done < now.total; now = try_to_finish(&move))
	{
		PGresult *frames = move_frames(&move, NULL);

		while (PQntuples(frames) > 0)
			frames = move_frames(&move, frames);
		PQclear(frames);
	}
	fvw_say("Moved %s%s to the model %s: %ld frame%s, of which %ld were done earlier.", kind,
		gallery->name, model, first.total, fvw_plural(first.total), first.done);
}
