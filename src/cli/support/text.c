#include "postgres_fe.h"

#include <math.h>

#include "mb/pg_wchar.h"

#include "base/host.h"
#include "cli/support/text.h"

#define DIGITS "0123456789"
#define ESCAPE_LENGTH 4

char *
fvw_vformat(const char *format, va_list arguments)
{
	va_list copy;

	va_copy(copy, arguments);
	size_t size = vsnprintf(NULL, 0, format, copy) + 1;
	va_end(copy);

	/* This is PostgreSQL's vsnprintf, which lacks some of C's formats, such as %j. */
	if (size == 0)
		abort();

	char *string = fvw_alloc(size);

	vsnprintf(string, size, format, arguments);
	return string;
}

char *
fvw_format(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	char *string = fvw_vformat(format, arguments);
	va_end(arguments);
	return string;
}

const char *
fvw_file_name(const char *path)
{
	return strrchr(path, '/') != NULL ? strrchr(path, '/') + 1 : path;
}

/* must_escape sees the text from each valid character on. */
static char *
escape(const char *string, bool (*must_escape)(const unsigned char *))
{
	const char *end = string + strlen(string);
	char *escaped = fvw_alloc(ESCAPE_LENGTH * (end - string) + 1);
	size_t size = 0;

	while (string < end)
	{
		int length = pg_encoding_verifymbchar(PG_UTF8, string, end - string);

		if (length < 0 || must_escape((const unsigned char *) string))
			size += sprintf(escaped + size, "\\x%02x", (unsigned char) *string++);
		else
			while (length-- > 0)
				escaped[size++] = *string++;
	}
	escaped[size] = '\0';
	return fvw_realloc(escaped, size + 1);
}

/* The C0 and C1 controls, and those that separate lines or reverse the direction of writing. */
static bool
is_control(const unsigned char *character)
{
	pg_wchar code = utf8_to_unicode(character);

	return code < 0x20 || (code >= 0x7f && code <= 0x9f) || (code >= 0x2028 && code <= 0x202e) ||
		   (code >= 0x2066 && code <= 0x2069);
}

static bool
looks_escaped(const unsigned char *string)
{
	return string[0] == '\\' && string[1] == 'x' &&
		   strspn((const char *) string + 2, DIGITS "abcdef") >= 2;
}

static bool
looks_escaped_or_not_ascii(const unsigned char *string)
{
	return IS_HIGHBIT_SET(*string) || looks_escaped(string);
}

char *
fvw_printable(const char *string)
{
	return escape(string, is_control);
}

char *
fvw_storable(const char *name, bool ascii_only)
{
	return escape(name, ascii_only ? looks_escaped_or_not_ascii : looks_escaped);
}

char *
fvw_original_name(const char *stored)
{
	char *name = fvw_alloc(strlen(stored) + 1), *end = name;

	while (*stored != '\0')
		if (looks_escaped((const unsigned char *) stored))
		{
			*end++ = (char) strtol((char[]){stored[2], stored[3], '\0'}, NULL, 16);
			stored += ESCAPE_LENGTH;
		}
		else
			*end++ = *stored++;
	*end = '\0';
	return name;
}

char *
fvw_json_string(const char *string)
{
	if (string == NULL)
		return fvw_format("null");

	char *json = fvw_alloc(strlen("\\u0000") * strlen(string) + sizeof("\"\""));
	char *end = stpcpy(json, "\"");

	for (const unsigned char *next = (const unsigned char *) string; *next != '\0';)
		if (is_control(next))
		{
			end += sprintf(end, "\\u%04x", utf8_to_unicode(next));
			next += pg_utf_mblen(next);
		}
		else
		{
			if (*next == '"' || *next == '\\')
				*end++ = '\\';
			for (int length = pg_utf_mblen(next); length > 0; length--)
				*end++ = (char) *next++;
		}
	stpcpy(end, "\"");
	return json;
}

char *
fvw_clock_time(double seconds)
{
	long long time = llround(fabs(seconds) * 1000);

	return fvw_format("%s%lld:%02lld:%02lld.%03lld", seconds < 0 && time > 0 ? "-" : "",
		time / 3600000, time / 60000 % 60, time / 1000 % 60, time % 1000);
}

void
fvw_append(char **string, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	FVW_AUTO char *addition = fvw_vformat(format, arguments);
	va_end(arguments);

	size_t length = *string != NULL ? strlen(*string) : 0, size = strlen(addition) + 1;

	*string = fvw_realloc(*string, length + size);
	memcpy(*string + length, addition, size);
}

/* Compares the numbers, of any length, that both texts start with, and moves past them. */
static int
compare_numbers(const char **left, const char **right)
{
	const char *a = *left + strspn(*left, "0"), *b = *right + strspn(*right, "0");
	int a_length = strspn(a, DIGITS), b_length = strspn(b, DIGITS);

	*left = a + a_length;
	*right = b + b_length;
	return a_length != b_length ? a_length - b_length : memcmp(a, b, a_length);
}

int
fvw_compare_naturally(const char *left, const char *right)
{
	const char *a = left, *b = right;
	int order = 0;

	while (order == 0 && (*a != '\0' || *b != '\0'))
	{
		if (isdigit((unsigned char) *a) && isdigit((unsigned char) *b))
			order = compare_numbers(&a, &b);
		else
			order = pg_ascii_tolower(*a++) - pg_ascii_tolower(*b++);
	}
	return order != 0 ? order : strcmp(left, right);
}
