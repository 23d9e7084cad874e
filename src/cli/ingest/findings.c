#include "cli/ingest/findings.h"

#include <errno.h>
#include <string.h>

#include "base/host.h"
#include "cli/server/copy.h"
#include "cli/support/file.h"
#include "cli/support/message.h"
#include "cli/support/text.h"
#include "footage/portrait.h"

#define NAME_DIGITS 12

#define COLUMNS                                                                                    \
	"track, frame, image, embedding, time, box, track_start, track_end, confidence, stream, "      \
	"quality, yaw"
#define FIELDS 12

/* The arguments of the gallery's functions check_file and add_file: the examination's record. */
#define RECORD                                                                                     \
	", $2::jsonb || jsonb_build_object('source', $3::text, 'sha256', nullif($4, ''),"              \
	" 'settings', $5::jsonb)"

/* In the spool, its embedding and its image follow each. */
typedef struct Frame
{
	int track; /* from 1 within the file */
	int frame; /* from 1 within the track */
	double time;
	FvwSpan track_span;
	FvwBox box;
	float confidence;
	float quality;
	float yaw;
	int dimensions;
	size_t image_size;
	int stream;
} Frame;

static void
require(bool succeeded)
{
	if (!succeeded)
		fvw_fatal("cannot use a temporary file: %s; TMPDIR chooses its folder", strerror(errno));
}

void
fvw_findings_add_track(FvwFindings *findings, const FvwFaceTrack *track, int stream)
{
	if (findings->tracks++ == 0)
		findings->spool = fvw_temporary_file();
	require(findings->spool != NULL);

	for (int i = 0; i < track->frame_count; i++)
	{
		const FvwDetection *face = &track->frames[i]->face;
		FvwWriter png = fvw_face_png(face);
		Frame frame = {findings->tracks, i + 1, track->frames[i]->time, {track->start, track->end},
			face->box, face->confidence, face->quality, face->yaw, face->dimensions, png.size,
			stream};

		require(
			fwrite(&frame, sizeof(frame), 1, findings->spool) == 1 &&
			fwrite(face->embedding, sizeof(float) * frame.dimensions, 1, findings->spool) == 1 &&
			fwrite(png.bytes, png.size, 1, findings->spool) == 1);
		fvw_free(png.bytes);
	}
}

static void
copy_frame(PGconn *connection, const FvwFindings *findings, const Frame *frame)
{
	char *track = fvw_format("%.*s-%d", NAME_DIGITS, findings->digest, frame->track);
	uint8_t *image = fvw_alloc(frame->image_size);
	float embedding[FVW_MAX_EMBEDDING_SIZE];
	FvwBox box = frame->box;

	require(fread(embedding, sizeof(float) * frame->dimensions, 1, findings->spool) == 1 &&
			fread(image, frame->image_size, 1, findings->spool) == 1);
	fvw_copy_row(connection, FIELDS);
	fvw_copy_text(connection, track);
	fvw_copy_integer(connection, frame->frame);
	fvw_copy_bytes(connection, image, frame->image_size);
	fvw_copy_real_array(connection, embedding, frame->dimensions);
	fvw_copy_doubles(connection, &frame->time, 1);
	fvw_copy_doubles(
		connection, (double[]){box.left + box.width, box.top + box.height, box.left, box.top}, 4);
	fvw_copy_doubles(connection, &frame->track_span.start, 1);
	fvw_copy_doubles(connection, &frame->track_span.end, 1);
	fvw_copy_real(connection, frame->confidence);
	fvw_copy_integer(connection, frame->stream);
	fvw_copy_real(connection, frame->quality);
	fvw_copy_real(connection, frame->yaw);
	fvw_free(image);
	fvw_free(track);
}

static void
stage(const FvwFindings *findings, PGconn *connection)
{
	Frame frame;

	fvw_stage_faces(connection);
	if (findings->tracks == 0)
		return;
	require(fseek(findings->spool, 0, SEEK_SET) == 0);
	fvw_copy_start(connection, FVW_STAGED_FACES, COLUMNS);
	while (fread(&frame, sizeof(frame), 1, findings->spool) == 1)
		copy_frame(connection, findings, &frame);
	require(!ferror(findings->spool));
	fvw_copy_finish(connection);
}

static PGresult *
call_with_record(const FvwFindings *findings, const FvwGallery *gallery, const char *function)
{
	return fvw_gallery_call(gallery, function, RECORD, findings->record ? findings->record : "{}",
		findings->source, findings->digest, findings->settings, NULL);
}

/* The answer holds until the transaction ends. */
static FvwFileState
begin_and_check(const FvwFindings *findings, const FvwGallery *gallery)
{
	fvw_begin(gallery->connection, FVW_READ_WRITE);

	PGresult *checked = call_with_record(findings, gallery, "check_file");
	const char *name = PQgetvalue(checked, 0, 0);
	FvwFileState state = strcmp(name, "new") == 0     ? FVW_FILE_IS_NEW
						 : strcmp(name, "known") == 0 ? FVW_FILE_IS_KNOWN
													  : FVW_FILE_WAS_ERASED;

	if (!PQgetisnull(checked, 0, 1))
		fvw_warn("%s: %s", findings->source, PQgetvalue(checked, 0, 1));
	PQclear(checked);
	return state;
}

FvwFileState
fvw_findings_check(const FvwFindings *findings, const FvwGallery *gallery)
{
	FvwFileState state = begin_and_check(findings, gallery);

	fvw_execute(gallery->connection, "COMMIT");
	return state;
}

FvwFileState
fvw_findings_store(const FvwFindings *findings, const FvwGallery *gallery, int *new_tracks)
{
	FvwFileState state = begin_and_check(findings, gallery);

	if (state == FVW_FILE_IS_NEW)
	{
		stage(findings, gallery->connection);
		*new_tracks = (int) fvw_take_number(call_with_record(findings, gallery, "add_file"));
	}
	fvw_execute(gallery->connection, "COMMIT");
	return state;
}

void
fvw_findings_free(FvwFindings *findings)
{
	if (findings->spool != NULL)
		fclose(findings->spool);
	fvw_free(findings->record);
	fvw_free(findings->source);
}
