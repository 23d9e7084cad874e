/* Strings and file names. Every string returned is from fvw_alloc. */
#ifndef FACEVW_CLI_SUPPORT_TEXT_H
#define FACEVW_CLI_SUPPORT_TEXT_H

#include <stdarg.h>
#include <stdbool.h>

#include "base/host.h"

/* Marks a local pointer from fvw_alloc, or NULL, to be freed at the end of its block. */
#define FVW_AUTO __attribute__((cleanup(fvw_free_variable)))

static inline void
fvw_free_variable(void *variable)
{
	fvw_free(*(void **) variable);
}

extern char *fvw_format(const char *format, ...) __attribute__((format(printf, 1, 2)));
extern char *fvw_vformat(const char *format, va_list arguments)
	__attribute__((format(printf, 1, 0)));

/* The ending of an English noun after this number. */
static inline const char *
fvw_plural(long count)
{
	return count == 1 ? "" : "s";
}

/* The part of a path after its last slash. */
extern const char *fvw_file_name(const char *path);

/* Writes as \xNN whatever could steer a terminal or is not UTF-8. */
extern char *fvw_printable(const char *string);

/* Writes as \xNN whatever is not UTF-8, or not ASCII. Different names stay different. */
extern char *fvw_storable(const char *name, bool ascii_only);

/* The name from which fvw_storable made this. */
extern char *fvw_original_name(const char *stored);

/* UTF-8 text as a JSON string with its quotes, or null. */
extern char *fvw_json_string(const char *string);

/* H:MM:SS.mmm */
extern char *fvw_clock_time(double seconds);

/* Adds to a string that is NULL or from fvw_alloc. */
extern void fvw_append(char **string, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

/* Like strcmp, but digits compare as numbers: 2 comes before 10. */
extern int fvw_compare_naturally(const char *left, const char *right);

#endif
