#include "cli/ingest/findings.h"

#include <errno.h>
#include <string.h>

#include "base/host.h"
#include "cli/examine/models.h"
#include "cli/server/copy.h"
#include "cli/support/file.h"
#include "cli/support/message.h"
#include "cli/support/text.h"
#include "footage/portrait.h"

#define NAME_DIGITS 12

#define FACE_COLUMNS "track, frame, image, embedding, time, box, track_start, track_end"
#define FACE_FIELDS 8
#define ORIGIN_COLUMNS "source, sha256, model, confidence, examination"
#define ORIGIN_FIELDS 5

/* In the spool, its embedding and its image follow each. */
typedef struct Frame
{
	int track; /* from 1 within the file */
	int frame; /* from 1 within the track */
	double time;
	FvwSpan track_span;
	FvwBox box;
	float confidence;
	int dimensions;
	size_t image_size;
} Frame;

static void
require(bool succeeded)
{
	if (!succeeded)
		fvw_fatal("cannot use a temporary file: %s; TMPDIR chooses its folder", strerror(errno));
}

void
fvw_findings_add_track(FvwFindings *findings, const FvwFaceTrack *track)
{
	if (findings->tracks++ == 0)
		findings->spool = fvw_temporary_file();
	require(findings->spool != NULL);

	for (int i = 0; i < track->frame_count; i++)
	{
		const FvwDetection *face = &track->frames[i]->face;
		FvwWriter png = fvw_face_png(face);
		Frame frame = {findings->tracks, i + 1, track->frames[i]->time, {track->start, track->end},
			face->box, face->confidence, face->dimensions, png.size};

		require(
			fwrite(&frame, sizeof(frame), 1, findings->spool) == 1 &&
			fwrite(face->embedding, sizeof(float) * frame.dimensions, 1, findings->spool) == 1 &&
			fwrite(png.bytes, png.size, 1, findings->spool) == 1);
		fvw_free(png.bytes);
	}
}

static void
copy_frame(PGconn *connection, const FvwFindings *findings, const Frame *frame, const char *prefix,
	int examination)
{
	char *track = fvw_format("%.*s-%d", NAME_DIGITS, prefix, frame->track);
	uint8_t *image = fvw_alloc(frame->image_size);
	float embedding[FVW_MAX_EMBEDDING_SIZE];
	FvwBox box = frame->box;

	require(fread(embedding, sizeof(float) * frame->dimensions, 1, findings->spool) == 1 &&
			fread(image, frame->image_size, 1, findings->spool) == 1);
	fvw_copy_row(connection, examination > 0 ? FACE_FIELDS + ORIGIN_FIELDS : FACE_FIELDS);
	fvw_copy_text(connection, track);
	fvw_copy_integer(connection, frame->frame);
	fvw_copy_bytes(connection, image, frame->image_size);
	fvw_copy_real_array(connection, embedding, frame->dimensions);
	fvw_copy_doubles(connection, &frame->time, 1);
	fvw_copy_doubles(
		connection, (double[]){box.left + box.width, box.top + box.height, box.left, box.top}, 4);
	fvw_copy_doubles(connection, &frame->track_span.start, 1);
	fvw_copy_doubles(connection, &frame->track_span.end, 1);
	if (examination > 0)
	{
		fvw_copy_text(connection, findings->source);
		fvw_copy_text(connection, findings->digest);
		fvw_copy_text(connection, "dlib_face_recognition_resnet_model_v1");
		fvw_copy_real(connection, frame->confidence);
		fvw_copy_integer(connection, examination);
	}
	fvw_free(image);
	fvw_free(track);
}

void
fvw_findings_copy(const FvwFindings *findings, PGconn *connection, const char *table,
	const char *prefix, int examination)
{
	Frame frame;

	require(fseek(findings->spool, 0, SEEK_SET) == 0);
	fvw_copy_start(
		connection, table, examination > 0 ? FACE_COLUMNS ", " ORIGIN_COLUMNS : FACE_COLUMNS);
	while (fread(&frame, sizeof(frame), 1, findings->spool) == 1)
		copy_frame(connection, findings, &frame, prefix, examination);
	require(!ferror(findings->spool));
	fvw_copy_finish(connection);
}

void
fvw_findings_free(FvwFindings *findings)
{
	if (findings->spool != NULL)
		fclose(findings->spool);
	fvw_free(findings->record);
	fvw_free(findings->source);
}
