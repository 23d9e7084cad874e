#include "cli/examine/descriptor.h"

#include <ctype.h>
#include <errno.h>
#include <glib.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "base/host.h"
#include "cli/support/file.h"
#include "cli/support/text.h"

#define MOST_BYTES 65536
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define SPACE " \t"
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-"
#define LONGEST_NAME 100
#define FINGERPRINT_DIGITS 12

#define LEAST_SIDE 16
#define MOST_SIDE 1024

const char *const fvw_model_kinds[] = {"recogniser", "detector", "runtime", NULL};

/* Where ArcFace's training pictures, of 112 pixels, show the landmarks. */
#define ARCFACE_SIDE 112
static const double arcface_landmarks[2 * FVW_LANDMARKS] = {
	38.2946, 51.6963, 73.5318, 51.5014, 56.0252, 71.7366, 41.5493, 92.3655, 70.7299, 92.2041};

typedef enum Key
{
	KIND,
	MODEL_FILE,
	SHA256,
	LICENCE,
	SIZE,
	CHANNELS,
	MEAN,
	DEVIATION,
	ALIGNMENT,
	MIRROR,
	DIMENSIONS,
	THRESHOLDS,
	CENTRE,
	CENTRE_LIMIT,
	STORED_AS,
	KEYS
} Key;

static const char *const key_names[] = {"kind", "file", "sha256", "licence", "size", "channels",
	"mean", "deviation", "alignment", "mirror", "dimensions", "thresholds", "centre",
	"centre_limit", "stored_as", NULL};

typedef struct Reader
{
	const char *values[KEYS]; /* NULL if not given */
	FvwProblem *problem;
} Reader;

static int
position_of(const char *word, const char *const *words)
{
	for (int i = 0; words[i] != NULL; i++)
		if (strcasecmp(word, words[i]) == 0)
			return i;
	return -1;
}

static bool
read_line(Reader *reader, char *line, int number)
{
	char *equals = strchr(line, '=');

	if (*line == '\0' || *line == '#')
		return true;
	if (equals == NULL)
		return fvw_problem(
			reader->problem, FVW_BAD_DATA, NULL, "line %d is not \"key = value\"", number);
	*equals = '\0';

	int key = position_of(g_strstrip(line), key_names);

	if (key < 0 || reader->values[key] != NULL)
		return fvw_problem(reader->problem, FVW_BAD_DATA, NULL, "line %d %s key \"%s\"", number,
			key < 0 ? "has the unknown" : "repeats the", line);
	reader->values[key] = g_strstrip(equals + 1);
	return true;
}

/* The values point into text, which has room for MOST_BYTES and a terminator. */
static bool
read_lines(Reader *reader, const char *path, char *text)
{
	int file = fvw_open_regular(path);
	ssize_t size = file >= 0 ? read(file, text, MOST_BYTES) : -1;
	int error = errno;

	if (file >= 0)
		close(file);
	if (size < 0)
		return fvw_problem(reader->problem, FVW_BAD_DATA, NULL, "%s", strerror(error));
	text[size] = '\0';
	if (size == MOST_BYTES || strlen(text) < size)
		return fvw_problem(reader->problem, FVW_BAD_DATA, NULL,
			"it is not a short text in UTF-8; it may be UTF-16, or the model itself");
	if (g_str_has_prefix(text, BYTE_ORDER_MARK))
		text += strlen(BYTE_ORDER_MARK);

	const char *line_end = strchr(text, '\n') != NULL ? "\n" : "\r";

	for (int number = 1; text != NULL; number++)
		if (!read_line(reader, g_strstrip(strsep(&text, line_end)), number))
			return false;
	return true;
}

static bool
require(const Reader *reader, Key key, bool is_valid, const char *expected)
{
	if (reader->values[key] == NULL)
		return fvw_problem(reader->problem, FVW_BAD_DATA, NULL, "it lacks \"%s\", which is %s",
			key_names[key], expected);
	return is_valid ||
		   fvw_problem(reader->problem, FVW_BAD_DATA, NULL, "\"%s\" must be %s, not \"%s\"",
			   key_names[key], expected, reader->values[key]);
}

/* Reads finite numbers between spaces. Returns how many, or 0 if the value is not that. */
static int
numbers_of(const Reader *reader, Key key, double *numbers, int most)
{
	const char *text = reader->values[key];
	int count = 0;

	for (char *end; text != NULL && *text != '\0'; text = end)
	{
		double number = strtod(text, &end);

		if (end == text || strchr(SPACE, *end) == NULL || !isfinite(number) || count == most)
			return 0;
		numbers[count++] = number;
	}
	return count;
}

static bool
read_integer(const Reader *reader, Key key, int least, int most, int *integer)
{
	FVW_AUTO char *expected = fvw_format("a whole number from %d to %d", least, most);
	double number = 0;
	bool is_valid = require(reader, key,
		numbers_of(reader, key, &number, 1) == 1 && number >= least && number <= most &&
			number == floor(number),
		expected);

	*integer = is_valid ? (int) number : 0;
	return is_valid;
}

static bool
read_choice(const Reader *reader, Key key, const char *no, const char *yes, bool *choice)
{
	FVW_AUTO char *expected = fvw_format("%s or %s", no, yes);
	int position = reader->values[key] != NULL
					   ? position_of(reader->values[key], (const char *[]){no, yes, NULL})
					   : -1;

	*choice = position == 1;
	return require(reader, key, position >= 0, expected);
}

static bool
read_for_planes(const Reader *reader, Key key, double *numbers)
{
	int count = numbers_of(reader, key, numbers, 3);

	if (count == 1)
		numbers[1] = numbers[2] = numbers[0];
	return require(reader, key, count == 1 || count == 3, "one number, or three between spaces");
}

static bool
read_alignment(const Reader *reader, FvwRecogniser *recogniser)
{
	double places[FVW_LANDMARKS][2] = {{0}};
	const char *value = reader->values[ALIGNMENT];
	bool is_arcface = value != NULL && strcasecmp(value, "arcface") == 0;
	bool is_valid = is_arcface || numbers_of(reader, ALIGNMENT, (double *) places,
									  2 * FVW_LANDMARKS) == 2 * FVW_LANDMARKS;

	for (int i = 0; i < FVW_LANDMARKS; i++)
	{
		/* ArcFace counts from the middle of the first pixel. */
		for (int axis = 0; is_arcface && axis < 2; axis++)
			places[i][axis] =
				(arcface_landmarks[2 * i + axis] + 0.5) * recogniser->side / ARCFACE_SIDE;
		is_valid = is_valid && fmin(places[i][0], places[i][1]) >= 0 &&
				   fmax(places[i][0], places[i][1]) <= recogniser->side;
		recogniser->landmarks[i] = places[i][0] + places[i][1] * I;
	}
	return require(reader, ALIGNMENT, is_valid && places[1][0] - places[0][0] >= 1,
		"arcface, or x and y in pixels for the eyes, the nose and the mouth's corners, left first");
}

static bool
read_thresholds(const Reader *reader, FvwThresholds *thresholds)
{
	double cosines[2] = {0};
	int count = numbers_of(reader, THRESHOLDS, cosines, 2);

	*thresholds = (FvwThresholds){cosines[0], cosines[1]};
	return require(reader, THRESHOLDS,
		count == 2 && -1 <= cosines[0] && cosines[0] < cosines[1] && cosines[1] < 1,
		"two cosines, the lower first");
}

static bool
read_centre(const Reader *reader, FvwDescriptor *descriptor)
{
	FvwRecogniser *model = &descriptor->recogniser;
	double values[FVW_MAX_EMBEDDING_SIZE], *limit = &model->centre_limit;
	int count = numbers_of(reader, CENTRE, values, model->dimensions);
	FVW_AUTO char *expected =
		fvw_format("an embedding of %d values between spaces", model->dimensions);

	/* The false-positive rates that the server has for the default model assume its centre. */
	if (reader->values[CENTRE] == NULL && reader->values[CENTRE_LIMIT] == NULL)
		return strcmp(descriptor->name, FVW_DEFAULT_RECOGNISER) != 0 ||
			   fvw_problem(reader->problem, FVW_BAD_DATA, NULL,
				   "it is out of date, since it lacks \"centre\"; \"facevw models install\" renews "
				   "it");
	for (int i = 0; i < count; i++)
		model->centre[i] = (float) values[i];
	return require(reader, CENTRE,
			   count == model->dimensions && isnormal(fvw_dot(model->centre, model->centre, count)),
			   expected) &&
		   require(reader, CENTRE_LIMIT,
			   numbers_of(reader, CENTRE_LIMIT, limit, 1) == 1 && *limit > 0 && *limit < 1,
			   "a cosine above 0 and below 1");
}

static bool
is_name(const char *text)
{
	return text != NULL && *text != '\0' && *text != '.' &&
		   text[strspn(text, NAME_CHARACTERS)] == '\0' && strlen(text) <= LONGEST_NAME;
}

/* Other weights or another preparation of the picture give embeddings that cannot be compared. */
static char *
identity_of(const FvwDescriptor *descriptor)
{
	const FvwRecogniser *model = &descriptor->recogniser;
	FVW_AUTO char *facts =
		fvw_format("%s %d %d", descriptor->sha256, model->side, model->takes_bgr);
	char digest[FVW_DIGEST_TEXT_SIZE];

	for (int i = 0; i < 3; i++)
		fvw_append(&facts, " %.6g %.6g", model->mean[i], model->deviation[i]);
	for (int i = 0; i < FVW_LANDMARKS; i++)
		fvw_append(&facts, " %.3f %.3f", creal(model->landmarks[i]), cimag(model->landmarks[i]));
	fvw_digest_bytes(facts, strlen(facts), digest);
	return fvw_format("%s@%.*s", descriptor->name, FINGERPRINT_DIGITS, digest);
}

static bool
read_recogniser(const Reader *reader, FvwDescriptor *descriptor)
{
	FvwRecogniser *model = &descriptor->recogniser;
	const double *deviation = model->deviation;
	const char *stored_as = reader->values[STORED_AS];

	if (!read_integer(reader, SIZE, LEAST_SIDE, MOST_SIDE, &model->side) ||
		!read_choice(reader, CHANNELS, "rgb", "bgr", &model->takes_bgr) ||
		!read_for_planes(reader, MEAN, model->mean) ||
		!read_for_planes(reader, DEVIATION, model->deviation) ||
		!require(reader, DEVIATION, fmin(deviation[0], fmin(deviation[1], deviation[2])) > 0,
			"above 0") ||
		!read_alignment(reader, model) ||
		(reader->values[MIRROR] && !read_choice(reader, MIRROR, "no", "yes", &model->mirrors)) ||
		!read_integer(reader, DIMENSIONS, 2, FVW_MAX_EMBEDDING_SIZE, &model->dimensions) ||
		!read_thresholds(reader, &model->thresholds) || !read_centre(reader, descriptor) ||
		(stored_as && !require(reader, STORED_AS, *stored_as != '\0', "a model's name")))
		return false;
	descriptor->identity =
		stored_as != NULL ? fvw_storable(stored_as, true) : identity_of(descriptor);
	return true;
}

static bool
read_values(const Reader *reader, FvwDescriptor *descriptor)
{
	const char *const *values = reader->values;
	int kind = values[KIND] != NULL ? position_of(values[KIND], fvw_model_kinds) : FVW_RECOGNISER;
	const char *hash = values[SHA256] != NULL ? values[SHA256] : "";
	size_t digits = sizeof(descriptor->sha256) - 1;

	if ((kind < 0 && !require(reader, KIND, false, "recogniser, detector or runtime")) ||
		!require(reader, MODEL_FILE,
			values[MODEL_FILE] && *values[MODEL_FILE] && strchr(values[MODEL_FILE], '/') == NULL,
			"the name of a file in the same folder") ||
		!require(reader, SHA256,
			strlen(hash) == digits && strspn(hash, "0123456789abcdefABCDEF") == digits,
			"the file's SHA-256 in 64 hexadecimal digits") ||
		!require(reader, LICENCE, values[LICENCE] && *values[LICENCE], "the file's terms of use"))
		return false;

	descriptor->kind = kind;
	descriptor->file =
		fvw_format("%.*s%s", (int) (fvw_file_name(descriptor->path) - descriptor->path),
			descriptor->path, values[MODEL_FILE]);
	descriptor->licence = fvw_format("%s", values[LICENCE]);
	for (size_t i = 0; i < digits; i++)
		descriptor->sha256[i] = (char) tolower((unsigned char) hash[i]);
	return kind != FVW_RECOGNISER || read_recogniser(reader, descriptor);
}

bool
fvw_descriptor_read(const char *path, FvwDescriptor *descriptor, FvwProblem *problem)
{
	Reader reader = {.problem = problem};
	char text[MOST_BYTES + 1];

	*descriptor = (FvwDescriptor){fvw_format("%s", path), fvw_format("%s", fvw_file_name(path))};

	char *ending = strrchr(descriptor->name, '.');

	if (ending == NULL || strcmp(ending, FVW_DESCRIPTOR_ENDING) != 0)
		return fvw_problem(
			problem, FVW_BAD_DATA, NULL, "a descriptor's name ends in " FVW_DESCRIPTOR_ENDING);
	*ending = '\0';
	if (!is_name(descriptor->name))
		return fvw_problem(problem, FVW_BAD_DATA, NULL,
			"a model's name has up to %d letters, digits, dots, hyphens and underscores",
			LONGEST_NAME);
	return read_lines(&reader, path, text) && read_values(&reader, descriptor);
}

void
fvw_descriptor_free(FvwDescriptor *descriptor)
{
	fvw_free(descriptor->path);
	fvw_free(descriptor->name);
	fvw_free(descriptor->file);
	fvw_free(descriptor->licence);
	fvw_free(descriptor->identity);
}
