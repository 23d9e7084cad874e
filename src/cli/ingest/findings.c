#include "cli/ingest/findings.h"

#include <errno.h>
#include <string.h>

#include "base/host.h"
#include "cli/support/file.h"
#include "cli/support/message.h"
#include "cli/support/text.h"
#include "footage/portrait.h"

#define NAME_DIGITS 12

/* The arguments of the gallery's functions check_file and add_file: the examination's record. */
#define RECORD                                                                                     \
	", $2::jsonb || jsonb_build_object('source', $3::text, 'sha256', nullif($4, ''),"              \
	" 'settings', $5::jsonb)"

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
		FVW_AUTO char *image = fvw_hex(png.bytes, png.size);
		FVW_AUTO char *embedding = fvw_real_array(face->embedding, face->dimensions);
		FvwBox box = face->box;

		/* A line of COPY, with the columns of facevw_internal.face. */
		require(fprintf(findings->spool,
					"%.*s-%d\t%d\t\\N\t\\\\x%s\t%s\t%.17g\t(%d,%d),(%d,%d)\t%.17g\t%.17g\t%.9g\t%"
					"d\t%.9g\t%.9g\n",
					NAME_DIGITS, findings->digest, findings->tracks, i + 1, image, embedding,
					track->frames[i]->time, box.left, box.top, box.left + box.width,
					box.top + box.height, track->start, track->end, face->confidence, stream,
					face->quality, face->yaw) > 0);
		fvw_free(png.bytes);
	}
}

static void
stage(const FvwFindings *findings, PGconn *connection)
{
	char block[1 << 16];

	fvw_stage_faces(connection);
	if (findings->tracks == 0)
		return;
	require(fseek(findings->spool, 0, SEEK_SET) == 0);
	fvw_execute(connection, "COPY " FVW_STAGED_FACES " FROM STDIN");
	for (size_t size; (size = fread(block, 1, sizeof(block), findings->spool)) > 0;)
		fvw_copy_send(connection, block, size);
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
