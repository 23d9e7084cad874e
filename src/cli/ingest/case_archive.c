/* Keeps what facevw ingest finds in a case. */
#include <string.h>

#include "base/host.h"
#include "cli/examine/models.h"
#include "cli/ingest/archive.h"
#include "cli/server/case.h"
#include "cli/server/frame_table.h"
#include "cli/support/text.h"

typedef struct CaseArchive
{
	FvwArchive archive;
	PGconn *connection;
	const char *case_name;
	char *label;
} CaseArchive;

static bool
knows(FvwArchive *archive, const FvwFindings *file)
{
	const CaseArchive *self = (CaseArchive *) archive;

	fvw_begin(self->connection, FVW_READ_WRITE);

	PGresult *earlier = fvw_select(self->connection,
		"SELECT FROM casework.sources, jsonb_array_elements(examinations::jsonb) examination"
		" WHERE case_name = $1 AND sha256 = $2 AND examination -> 'settings' = $3::jsonb"
		" AND examination ->> 'status' <> 'unreadable'",
		self->case_name, file->digest, file->settings, NULL);
	bool known = PQntuples(earlier) > 0;

	PQclear(earlier);
	fvw_execute(self->connection, "COMMIT");
	return known;
}

/* After a race the case takes no frame twice, so no lock is needed here. */
static int
store(FvwArchive *archive, const FvwFindings *file)
{
	const CaseArchive *self = (CaseArchive *) archive;
	int tracks = 0;

	if (knows(archive, file))
		return FVW_KNOWN_FILE;
	if (strlen(file->source) > FVW_MAX_NAME_BYTES)
		return 0;

	fvw_begin(self->connection, FVW_READ_WRITE);
	if (file->tracks > 0)
	{
		fvw_case_begin_staging(self->connection);
		fvw_findings_copy(file, self->connection, FVW_STAGED_FRAMES, file->digest, 0);
		tracks = (int) fvw_case_add_staged(self->connection, self->case_name, file->source,
			"dlib_face_recognition_resnet_model_v1", file->digest);
	}
	PQclear(fvw_select(self->connection,
		"SELECT casework.add_tracks($1, $2, '{}', sha256 => decode(nullif($3, ''), 'hex'),"
		" examination => $4::jsonb || jsonb_build_object('settings', $5::jsonb))",
		self->case_name, file->source, file->digest, file->record, file->settings, NULL));
	fvw_execute(self->connection, "COMMIT");
	return tracks;
}

static void
close_archive(FvwArchive *archive)
{
	fvw_free(((CaseArchive *) archive)->label);
	fvw_free(archive);
}

FvwArchive *
fvw_case_archive_open(PGconn *connection, const char *case_name)
{
	CaseArchive *self = fvw_alloc(sizeof(CaseArchive));
	char *label = fvw_format("case %s", case_name);

	fvw_case_require_writable(connection, case_name);
	*self = (CaseArchive){{label, fvw_takes_only_ascii(connection), knows, store, close_archive},
		connection, case_name, label};
	return &self->archive;
}
