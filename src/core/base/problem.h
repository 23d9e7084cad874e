/* A fault in the input, described for the user. */
#ifndef FACEVW_BASE_PROBLEM_H
#define FACEVW_BASE_PROBLEM_H

#include <stdbool.h>

/* Each kind has one SQLSTATE. */
typedef enum FvwProblemKind
{
	FVW_BAD_ARGUMENT, /* 22023: a value that the function does not accept */
	FVW_BAD_DATA,     /* 22000: a damaged or unusable image, or too little data */
	FVW_UNSUPPORTED,  /* 0A000: a format or a use that facevw does not handle */
	FVW_OVER_LIMIT,   /* 54000: past a documented limit */
	FVW_NO_MEMORY,    /* 53200 */
	FVW_CORRUPT       /* XX001: something that facevw stored has been altered */
} FvwProblemKind;

typedef struct FvwProblem
{
	FvwProblemKind kind;
	char message[256]; /* lower case, no full stop */
	const char *hint;  /* a static sentence, or NULL */
} FvwProblem;

/* Fills in the problem. Returns false, so that a check can end with "return fvw_problem(...)". */
extern bool fvw_problem(FvwProblem *problem, FvwProblemKind kind, const char *hint,
	const char *format, ...) __attribute__((format(printf, 4, 5)));

/* Raises a problem through the host. */
extern void fvw_fail(FvwProblemKind kind, const char *hint, const char *format, ...)
	__attribute__((noreturn, format(printf, 3, 4)));

#endif
