#include "cli/server/gallery.h"

#include <string.h>

#include "base/host.h"
#include "cli/server/frame_table.h"
#include "cli/support/message.h"
#include "cli/support/text.h"

void
fvw_require_extension(PGconn *connection, const char *extension)
{
	FVW_AUTO char *version = fvw_take_value(fvw_select(
		connection, "SELECT extversion FROM pg_extension WHERE extname = $1", extension, NULL));

	if (version == NULL && strcmp(extension, "facevw") == 0)
		fvw_fatal("database \"%s\" has no faces; run \"facevw ingest\" first", PQdb(connection));
	if (version == NULL)
		fvw_fatal("this database has no cases; an administrator runs: "
				  "CREATE EXTENSION facevw_casework CASCADE");
	if (fvw_compare_naturally(version, FACEVW_VERSION) < 0)
		fvw_fatal("the extension %s is version %s, and this client " FACEVW_VERSION "; an "
				  "administrator installs the new one and runs: ALTER EXTENSION %s UPDATE",
			extension, version, extension);
	if (strcmp(version, FACEVW_VERSION) != 0)
		fvw_fatal("the extension %s is version %s, and this client " FACEVW_VERSION
				  "; update the client",
			extension, version);
}

FvwGallery
fvw_gallery_find(PGconn *connection, const char *table, const char *case_name)
{
	fvw_require_extension(connection, case_name != NULL ? "facevw_casework" : "facevw");
	return (FvwGallery){connection, case_name != NULL,
		case_name != NULL ? fvw_format("%s", case_name) : fvw_quote_table_name(connection, table)};
}

FvwGallery
fvw_gallery_open(PGconn *connection, const char *table, const char *case_name, const char *method)
{
	if (case_name == NULL)
	{
		/* Under the lock for creating tables, so that two first runs do not collide. */
		fvw_frame_table_begin(&(FvwFrameTable){connection});
		fvw_execute(connection, "SET LOCAL client_min_messages = warning;"
								"CREATE EXTENSION IF NOT EXISTS facevw; COMMIT");
	}

	FvwGallery gallery = fvw_gallery_find(connection, table, case_name);

	if (case_name == NULL)
		fvw_free(fvw_frame_table_open(connection, table).name);
	fvw_begin(connection, FVW_READ_WRITE);
	PQclear(fvw_gallery_call(&gallery, "open_gallery", method ? ", $2" : ", NULL", method, NULL));
	fvw_execute(connection, "COMMIT");
	return gallery;
}

PGresult *
fvw_gallery_call(const FvwGallery *gallery, const char *function, const char *arguments, ...)
{
	FVW_AUTO char *sql =
		fvw_format(gallery->is_case ? "SELECT * FROM casework_internal.%s($1%s)"
									: "SELECT * FROM facevw_internal.%s(to_regclass($1)%s)",
			function, arguments);
	va_list values;

	va_start(values, arguments);
	PGresult *result = fvw_vselect(gallery->connection, sql, gallery->name, values);
	va_end(values);
	return result;
}

char *
fvw_gallery_model(const FvwGallery *gallery, const char *wanted)
{
	return fvw_take_value(
		fvw_gallery_call(gallery, "gallery_model", wanted ? ", $2" : ", NULL", wanted, NULL));
}

void
fvw_stage_faces(PGconn *connection)
{
	fvw_execute(connection, "SELECT facevw_internal.stage_faces()");
}
