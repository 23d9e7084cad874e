/* Exit codes and one-line messages. These may quote any bytes: control characters are escaped. */
#ifndef FACEVW_CLI_SUPPORT_MESSAGE_H
#define FACEVW_CLI_SUPPORT_MESSAGE_H

#include <stdio.h>

typedef enum FvwExitCode
{
	FVW_EXIT_OK = 0,
	FVW_EXIT_BAD_INPUT = 1, /* ran to the end, but some input could not be used */
	FVW_EXIT_USAGE = 2,
	FVW_EXIT_FAILED = 3 /* stopped early */
} FvwExitCode;

extern void fvw_print_line(FILE *stream, const char *prefix, const char *format, ...)
	__attribute__((format(printf, 3, 4)));

/* A result, and a remark or a fault. */
#define fvw_say(...) fvw_print_line(stdout, "", __VA_ARGS__)
#define fvw_warn(...) fvw_print_line(stderr, "facevw: ", __VA_ARGS__)
#define fvw_error(...) fvw_print_line(stderr, "facevw: error: ", __VA_ARGS__)

/* These end the program. command names the help to point to, or is NULL. */
extern void fvw_stop(void) __attribute__((noreturn));
extern void fvw_point_to_help(const char *command) __attribute__((noreturn));
#define fvw_fatal(...) (fvw_error(__VA_ARGS__), fvw_stop())
#define fvw_usage_error(command, ...) (fvw_error(__VA_ARGS__), fvw_point_to_help(command))

#endif
