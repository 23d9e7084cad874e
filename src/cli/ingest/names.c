#include "cli/ingest/names.h"

#include <csv.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/host.h"
#include "cli/support/digest.h"
#include "cli/support/file.h"
#include "cli/support/message.h"
#include "cli/support/text.h"
#include "cli/support/walk.h"

#define MAX_LABEL_BYTES 2000

typedef struct Row
{
	long line;
	char digest[FVW_DIGEST_TEXT_SIZE];
	char *person;
	char *metadata; /* the other columns, as JSON */
} Row;

typedef struct Reader
{
	FvwNames *names;
	const char *folder;
	GPtrArray *header; /* NULL until it has been read */
	GPtrArray *cells;  /* of the row that is being read */
	int file_column;
	int person_column;
	long row_line; /* where that row starts, or 0 between rows */
	bool is_bad;
} Reader;

static void
refuse_row(Reader *reader, char *why)
{
	fvw_warn("%s, line %ld: %s", reader->names->file, reader->row_line, why);
	fvw_free(why);
	reader->is_bad = true;
}

static const char *
cell_at(const GPtrArray *cells, int column)
{
	return column < cells->len ? cells->pdata[column] : "";
}

static int
column_named(const GPtrArray *header, const char *name)
{
	for (int column = 0; column < header->len; column++)
		if (g_ascii_strcasecmp(cell_at(header, column), name) == 0)
			return column;
	return -1;
}

static void
take_header(Reader *reader)
{
	GPtrArray *header = reader->header = g_ptr_array_ref(reader->cells);

	reader->file_column = column_named(header, "file");
	reader->person_column = column_named(header, "person");
	if (reader->file_column < 0 || reader->person_column < 0)
		refuse_row(
			reader, fvw_format("the first row must name the columns \"file\" and \"person\""));
	for (int column = 0; column < header->len; column++)
		if (*cell_at(header, column) && column_named(header, cell_at(header, column)) < column)
			refuse_row(reader, fvw_format("two columns are named \"%s\"", cell_at(header, column)));
}

static char *
other_columns(Reader *reader)
{
	char *json = fvw_format("{");

	for (int column = 0; column < reader->cells->len; column++)
	{
		const char *name = cell_at(reader->header, column), *value = cell_at(reader->cells, column);

		if (*value == '\0' || column == reader->file_column || column == reader->person_column)
			continue;
		if (*name == '\0')
			refuse_row(reader, fvw_format("\"%s\" is in a column without a name", value));

		FVW_AUTO char *key = fvw_json_string(name);
		FVW_AUTO char *text = fvw_json_string(value);

		fvw_append(&json, "%s%s: %s", json[1] == '\0' ? "" : ", ", key, text);
	}
	fvw_append(&json, "}");
	return json;
}

static void
take_row(Reader *reader)
{
	const char *file = cell_at(reader->cells, reader->file_column);
	Row row = {reader->row_line, "",
		fvw_format("%s", cell_at(reader->cells, reader->person_column)), other_columns(reader)};
	char *path = fvw_format("%s/%s", reader->folder, file);
	int descriptor = fvw_open_regular(path), error = errno;

	if (*file == '\0' || *row.person == '\0')
		refuse_row(reader, fvw_format("the %s is missing", *file == '\0' ? "file" : "person"));
	else if (strstr(path + strlen(reader->folder), "/../") != NULL || fvw_leaves_confines(path))
		refuse_row(reader, fvw_format("%s is not within the folder", file));
	else if (strlen(row.person) > MAX_LABEL_BYTES)
		refuse_row(reader, fvw_format("the person is longer than %d bytes", MAX_LABEL_BYTES));
	else if (descriptor < 0 || !fvw_digest_file(descriptor, row.digest))
		refuse_row(reader,
			fvw_format("%s cannot be read: %s", path, strerror(descriptor < 0 ? error : errno)));
	if (descriptor >= 0)
		close(descriptor);
	g_array_append_val(reader->names->rows, row);
	g_ptr_array_add(reader->names->paths, path);
}

static void
end_cell(void *text, size_t size, void *state)
{
	g_ptr_array_add(((Reader *) state)->cells, g_strstrip(g_strndup(size > 0 ? text : "", size)));
}

static void
end_row(int terminator, void *state)
{
	Reader *reader = state;
	bool is_empty = true;

	for (int column = 0; column < reader->cells->len; column++)
		is_empty &= *cell_at(reader->cells, column) == '\0';
	if (!is_empty && reader->header == NULL)
		take_header(reader);
	else if (!is_empty && reader->file_column >= 0 && reader->person_column >= 0)
		take_row(reader);
	g_ptr_array_unref(reader->cells);
	reader->cells = g_ptr_array_new_with_free_func(g_free);
	reader->row_line = 0;
}

/* The parser is fed line by line, since it does not count them. */
static void
parse(Reader *reader, const char *text, const char *end)
{
	struct csv_parser parser;
	const char *separator = strpbrk(text, ",;\t|");
	bool is_well_formed = true;

	csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI | CSV_REPALL_NL);
	csv_set_delim(&parser, separator != NULL ? *separator : ',');
	for (long line = 1; text < end && is_well_formed; line++)
	{
		size_t size = strcspn(text, "\r\n");

		if (reader->row_line == 0)
			reader->row_line = line;
		if (!g_utf8_validate_len(text, size, NULL) || (text[size] == '\0' && text + size < end))
		{
			refuse_row(reader, fvw_format("the text is not UTF-8; save the file as \"CSV UTF-8\""));
			csv_free(&parser);
			return;
		}
		size += text[size] == '\r';
		size += text[size] == '\n';
		/* Excel's first line may only declare the separator. */
		if (line == 1 && g_str_has_prefix(text, "sep="))
			reader->row_line = 0;
		else
			is_well_formed = csv_parse(&parser, text, size, end_cell, end_row, reader) == size;
		text += size;
	}
	if (!is_well_formed || csv_fini(&parser, end_cell, end_row, reader) != 0)
		refuse_row(reader, fvw_format("a quotation mark is misplaced, or never closed"));
	csv_free(&parser);
}

/* From g_malloc. Spreadsheets save "Unicode text" as UTF-16, with a byte-order mark. */
static char *
read_text(const char *file, gsize *size)
{
	GError *error = NULL;
	char *text = NULL;

	if (g_file_get_contents(file, &text, size, &error) &&
		(g_str_has_prefix(text, "\xff\xfe") || g_str_has_prefix(text, "\xfe\xff")))
	{
		char *wide = text;

		text = g_convert(wide, (gssize) *size, "UTF-8", "UTF-16", NULL, size, &error);
		g_free(wide);
	}
	if (error != NULL)
		fvw_fatal("%s: %s", file, error->message);
	return text;
}

bool
fvw_names_read(FvwNames *names, const char *file, const char *folder)
{
	gsize size;
	char *text = read_text(file, &size);
	Reader reader = {names, folder, .cells = g_ptr_array_new_with_free_func(g_free)};

	*names = (FvwNames){
		file, g_array_new(false, false, sizeof(Row)), g_ptr_array_new_with_free_func(fvw_free)};
	parse(&reader, text + (g_str_has_prefix(text, "\xef\xbb\xbf") ? 3 : 0), text + size);
	if (!reader.is_bad && names->rows->len == 0)
		fvw_warn("%s: lists no photos", file);
	g_ptr_array_add(names->paths, NULL);
	g_clear_pointer(&reader.header, g_ptr_array_unref);
	g_ptr_array_unref(reader.cells);
	g_free(text);
	return !reader.is_bad && names->rows->len > 0;
}

void
fvw_require_references(const FvwGallery *gallery)
{
	PQclear(fvw_gallery_call(gallery, "name_photo", ", NULL, NULL, NULL", NULL));
}

bool
fvw_names_store(const FvwNames *names, const FvwGallery *gallery)
{
	long named = 0;

	for (int i = 0; i < names->rows->len; i++)
	{
		const Row *row = &g_array_index(names->rows, Row, i);

		fvw_begin(gallery->connection, FVW_READ_WRITE);

		FVW_AUTO char *problem = fvw_take_value(fvw_gallery_call(
			gallery, "name_photo", ", $2, $3, $4", row->digest, row->person, row->metadata, NULL));

		fvw_execute(gallery->connection, "COMMIT");
		if (problem != NULL)
			fvw_warn("%s, line %ld: %s is not named: %s", names->file, row->line,
				cell_at(names->paths, i), problem);
		named += problem == NULL;
	}
	fvw_say("Named %ld of %u photo%s.", named, names->rows->len, fvw_plural(names->rows->len));
	return named == names->rows->len;
}

void
fvw_names_free(FvwNames *names)
{
	for (int i = 0; i < names->rows->len; i++)
	{
		fvw_free(g_array_index(names->rows, Row, i).person);
		fvw_free(g_array_index(names->rows, Row, i).metadata);
	}
	g_array_unref(names->rows);
	g_ptr_array_unref(names->paths);
}
