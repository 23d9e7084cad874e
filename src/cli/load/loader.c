/*
 * A file is known by its path below the loaded folder and its content, and the table is the only
 * record of what has been loaded. So a rerun is safe wherever the folder now lies, however the
 * last run ended, and whatever has been deleted from the table since.
 *
 * Files are read twice, to hash them and to send them, so that one image is in memory at a time.
 */
#include "cli/load/loader.h"

#include <arpa/inet.h>
#include <stdlib.h>
#include <string.h>

#include "base/host.h"
#include "cli/load/crop_file.h"
#include "cli/support/digest.h"
#include "cli/support/message.h"
#include "cli/support/progress.h"
#include "cli/support/text.h"

/* A batch, which is one transaction, ends with the track that reaches either. */
#define BATCH_FILES 1000
#define BATCH_BYTES (64 << 20)

/* The progress bar moves once when a file is hashed, and again when it is stored. */
#define HALF_A_FILE 0.5

typedef struct File
{
	char *path;
	char *source;
	const char *stored_in; /* the track that holds it already, or NULL */
	char digest[FVW_DIGEST_TEXT_SIZE];
} File;

typedef struct Track
{
	char *name;
	int first_file;
	int file_count;
	bool name_is_taken;
} Track;

/* Where the next frames go. */
typedef struct TrackEnd
{
	const char *track;
	int last_frame;
} TrackEnd;

struct FvwLoader
{
	const FvwFrameTable *table;
	FvwLoadTotals *totals;
	File *files;
	int file_count;
	int file_capacity;
	int open_files; /* the last files, whose track has not ended */
	size_t bytes;
	Track tracks[BATCH_FILES];
	int track_count;
};

static void
reject(FvwLoader *loader, const char *path, const FvwProblem *problem)
{
	fvw_warn("%s: %s", path, problem->message);
	loader->totals->bad_files++;
}

static bool
read_image(FvwLoader *loader, const char *path, FvwCropFile *image)
{
	FvwProblem problem;
	FvwFileKind kind = fvw_crop_file_read(path, image, &problem);

	if (kind == FVW_FILE_BAD)
		reject(loader, path, &problem);
	else if (kind == FVW_FILE_OTHER)
		loader->totals->other_files++;
	return kind == FVW_FILE_IMAGE;
}

/* Runs a query that has a %s for the table and one or two text arrays as parameters. */
static PGresult *
select_with_arrays(const FvwFrameTable *table, const char *query, const char *const *first,
	const char *const *second, int count)
{
	FVW_AUTO char *sql = fvw_format(query, table->name);
	FVW_AUTO char *first_array = fvw_text_array(first, count);
	FVW_AUTO char *second_array = second != NULL ? fvw_text_array(second, count) : NULL;

	return fvw_select(table->connection, sql, first_array, second_array, NULL);
}

static int
number_in(const PGresult *result, int row, int column)
{
	return (int) strtol(PQgetvalue(result, row, column), NULL, 10);
}

/* The files point into the result. */
static PGresult *
mark_stored_files(FvwLoader *loader)
{
	int count = loader->file_count;
	FVW_AUTO const char **sources = fvw_alloc(2 * sizeof(char *) * count);
	const char **digests = sources + count;

	for (int i = 0; i < count; i++)
	{
		sources[i] = loader->files[i].source;
		digests[i] = loader->files[i].digest;
	}

	PGresult *stored = select_with_arrays(loader->table,
		"SELECT file.place - 1, stored.track"
		" FROM unnest($1::text[], $2::text[]) WITH ORDINALITY file (source, digest, place),"
		" LATERAL (SELECT track FROM %s WHERE source = file.source"
		"  AND sha256(image) = decode(file.digest, 'hex') LIMIT 1) stored",
		sources, digests, count);

	for (int row = 0; row < PQntuples(stored); row++)
		loader->files[number_in(stored, row, 0)].stored_in = PQgetvalue(stored, row, 1);
	loader->totals->stored_before += PQntuples(stored);
	fvw_progress_advance(HALF_A_FILE * PQntuples(stored));
	return stored;
}

static void
mark_taken_names(FvwLoader *loader)
{
	const char *names[BATCH_FILES];

	for (int i = 0; i < loader->track_count; i++)
		names[i] = loader->tracks[i].name;

	PGresult *taken = select_with_arrays(loader->table,
		"SELECT wanted.place - 1 FROM unnest($1::text[]) WITH ORDINALITY wanted (track, place),"
		" LATERAL (SELECT FROM %s WHERE track = wanted.track LIMIT 1) stored",
		names, NULL, loader->track_count);

	for (int row = 0; row < PQntuples(taken); row++)
		loader->tracks[number_in(taken, row, 0)].name_is_taken = true;
	PQclear(taken);
}

/* No query may come between the start and the finish. Images in hexadecimal would take a third
 * longer. */
static void
start_adding(const FvwFrameTable *table)
{
	/* The signature, then zeros: no flags and no header extension. */
	static const char header[19] = "PGCOPY\n\377\r\n";

	if (table->needs_insert)
		return;
	fvw_execute(table->connection,
		"COPY %s (track, frame, source, image) FROM STDIN (FORMAT binary)", table->name);
	fvw_copy_send(table->connection, header, sizeof(header));
}

static void
finish_adding(FvwLoader *loader)
{
	if (loader->table->needs_insert)
		return;
	fvw_copy_send(loader->table->connection, &(int16_t){-1}, sizeof(int16_t));
	loader->totals->frames += fvw_copy_finish(loader->table->connection);
}

static void
send_field(PGconn *connection, const void *bytes, size_t size)
{
	fvw_copy_send(connection, &(uint32_t){htonl(size)}, sizeof(uint32_t));
	fvw_copy_send(connection, bytes, size);
}

/* Returns the number of rows stored, unless finish_adding will. */
static long
add_row(const FvwFrameTable *table, const char *track, int frame, const char *source,
	const void *image, size_t size)
{
	if (!table->needs_insert)
	{
		fvw_copy_send(table->connection, &(uint16_t){htons(4)}, sizeof(uint16_t));
		send_field(table->connection, track, strlen(track));
		send_field(table->connection, &(uint32_t){htonl(frame)}, sizeof(uint32_t));
		send_field(table->connection, source, strlen(source));
		send_field(table->connection, image, size);
		return 0;
	}

	FVW_AUTO char *sql = fvw_format(
		"INSERT INTO %s (track, frame, source, image) VALUES ($1, %d, $2, $3)", table->name, frame);
	PGresult *result = fvw_require_success(table->connection,
		PQexecParams(table->connection, sql, 3, NULL, (const char *[]){track, source, image},
			(int[]){0, 0, (int) size}, (int[]){0, 0, 1}, 0));
	long rows = strtol(PQcmdTuples(result), NULL, 10);

	PQclear(result);
	return rows;
}

static bool
copy_frame(FvwLoader *loader, const File *file, const char *track, int frame)
{
	FvwCropFile image;
	FvwProblem problem;

	if (!read_image(loader, file->path, &image))
		return false;

	bool usable = fvw_crop_file_check(&image, &problem);

	if (usable)
		loader->totals->frames +=
			add_row(loader->table, track, frame, file->source, image.bytes, image.size);
	else
		reject(loader, file->path, &problem);
	fvw_free(image.bytes);
	return usable;
}

/* Sends the files that are not stored yet. Returns whether any was usable. */
static bool
copy_track(FvwLoader *loader, const Track *track, TrackEnd end)
{
	const File *files = loader->files + track->first_file;
	int frame = end.last_frame;

	for (int i = 0; i < track->file_count; i++)
		if (files[i].stored_in == NULL)
		{
			frame += copy_frame(loader, &files[i], end.track, frame + 1);
			fvw_progress_advance(HALF_A_FILE);
		}
	loader->totals->tracks += frame > end.last_frame;
	return frame > end.last_frame;
}

static bool
is_unknown(const FvwLoader *loader, const Track *track)
{
	for (int i = 0; i < track->file_count; i++)
		if (loader->files[track->first_file + i].stored_in != NULL)
			return false;
	return !track->name_is_taken;
}

/* The first of "name", "name (2)", "name (3)"... that is not a track yet; from fvw_alloc. */
static char *
unused_name(const FvwLoader *loader, const char *name)
{
	return fvw_take_value(select_with_arrays(loader->table,
		"WITH RECURSIVE tried (number, track) AS ("
		"  SELECT 1, ($1::text[])[1]"
		"  UNION ALL SELECT number + 1, ($1::text[])[1] || ' (' || number + 1 || ')'"
		"  FROM tried, LATERAL (SELECT FROM %s WHERE track = tried.track LIMIT 1) stored)"
		" SELECT track FROM tried ORDER BY number DESC LIMIT 1",
		&name, NULL, 1));
}

/*
 * A folder continues a track if it holds more than half of that track's frames. The same name alone
 * does not make the same track: it may be another person's folder.
 */
static void
store_known_track(FvwLoader *loader, const Track *track)
{
	FVW_AUTO const char **stored_in = fvw_alloc(sizeof(char *) * track->file_count);
	int stored = 0;

	for (int i = 0; i < track->file_count; i++)
		if ((stored_in[stored] = loader->files[track->first_file + i].stored_in) != NULL)
			stored++;

	if (stored == track->file_count)
		return;

	/* A track named after its source is a still, and stays one. */
	PGresult *continued = select_with_arrays(loader->table,
		"SELECT folder.track, stored.last_frame"
		" FROM (SELECT track, count(*) AS shared FROM unnest($1::text[]) track GROUP BY 1) folder,"
		" LATERAL (SELECT count(*) AS frames, max(frame) AS last_frame,"
		"  bool_or(source = track) AS is_still FROM %s WHERE track = folder.track) stored"
		" WHERE 2 * folder.shared > stored.frames AND NOT stored.is_still"
		" ORDER BY folder.shared DESC, folder.track LIMIT 1",
		stored_in, NULL, stored);
	FVW_AUTO char *name = PQntuples(continued) == 0 ? unused_name(loader, track->name) : NULL;
	TrackEnd end = name != NULL
					   ? (TrackEnd){name, 0}
					   : (TrackEnd){PQgetvalue(continued, 0, 0), number_in(continued, 0, 1)};

	start_adding(loader->table);
	if (copy_track(loader, track, end) && name != NULL && strcmp(name, track->name) != 0)
		fvw_warn(
			"track \"%s\" exists with other images; loading these as \"%s\"", track->name, name);
	finish_adding(loader);
	PQclear(continued);
}

static void
store_batch(FvwLoader *loader)
{
	const Track *end = loader->tracks + loader->track_count;

	fvw_frame_table_begin(loader->table);

	PGresult *stored = mark_stored_files(loader);

	mark_taken_names(loader);

	/* These go first, so that no name made up for another track can take theirs. */
	start_adding(loader->table);
	for (const Track *track = loader->tracks; track < end; track++)
		if (is_unknown(loader, track))
			copy_track(loader, track, (TrackEnd){track->name, 0});
	finish_adding(loader);

	for (const Track *track = loader->tracks; track < end; track++)
		if (!is_unknown(loader, track))
			store_known_track(loader, track);
	fvw_execute(loader->table->connection, "COMMIT");
	PQclear(stored);
}

FvwLoader *
fvw_loader_start(const FvwFrameTable *table, FvwLoadTotals *totals)
{
	FvwLoader *loader = fvw_alloc_zero(sizeof(FvwLoader));

	loader->table = table;
	loader->totals = totals;
	return loader;
}

static bool
append_file(FvwLoader *loader, const char *path, const FvwCropFile *image)
{
	File file = {.source = fvw_storable(path, loader->table->ascii_only)};
	FvwProblem problem;

	if (strlen(file.source) > FVW_MAX_NAME_BYTES)
	{
		fvw_problem(
			&problem, FVW_OVER_LIMIT, NULL, "path is longer than %d bytes", FVW_MAX_NAME_BYTES);
		reject(loader, path, &problem);
		fvw_free(file.source);
		return false;
	}
	file.path = fvw_format("%s", path);
	fvw_digest_bytes(image->bytes, image->size, file.digest);

	if (loader->file_count == loader->file_capacity)
	{
		loader->file_capacity = 2 * loader->file_capacity + BATCH_FILES;
		loader->files = fvw_realloc(loader->files, sizeof(File) * loader->file_capacity);
	}
	loader->files[loader->file_count++] = file;
	loader->open_files++;
	loader->bytes += image->size;
	return true;
}

void
fvw_loader_add_file(FvwLoader *loader, const char *path)
{
	FvwCropFile image;
	bool appended = read_image(loader, path, &image) && append_file(loader, path, &image);

	fvw_progress_advance(appended ? HALF_A_FILE : 1);
	fvw_free(image.bytes);
}

int
fvw_loader_end_track(FvwLoader *loader, const char *name)
{
	int count = loader->open_files;

	if (count > 0)
		loader->tracks[loader->track_count++] = (Track){
			fvw_storable(name, loader->table->ascii_only), loader->file_count - count, count};
	loader->open_files = 0;
	if (loader->file_count >= BATCH_FILES || loader->bytes >= BATCH_BYTES)
		fvw_loader_flush(loader);
	return count;
}

void
fvw_loader_flush(FvwLoader *loader)
{
	if (loader->track_count > 0)
		store_batch(loader);

	while (loader->track_count > 0)
		fvw_free(loader->tracks[--loader->track_count].name);
	while (loader->file_count > 0)
	{
		File *file = &loader->files[--loader->file_count];

		fvw_free(file->path);
		fvw_free(file->source);
	}
	loader->bytes = 0;
}

void
fvw_loader_finish(FvwLoader *loader)
{
	fvw_loader_flush(loader);
	fvw_free(loader->files);
	fvw_free(loader);
}
