/*
 * What the plain C folders need from the program around them: memory, errors and cancel.
 *
 * pg/host.c supplies these inside PostgreSQL, and base/standalone.c elsewhere. An error or a
 * cancel does not return, and the host then frees what fvw_alloc gave to the failed work.
 */
#ifndef FACEVW_BASE_HOST_H
#define FACEVW_BASE_HOST_H

#include <stddef.h>
#include <stdint.h>

#include "base/problem.h"

typedef int (*FvwCompare)(const void *left, const void *right);

/* These never return NULL. fvw_realloc and fvw_free accept it. */
extern void *fvw_alloc(size_t size) __attribute__((returns_nonnull));
extern void *fvw_alloc_zero(size_t size) __attribute__((returns_nonnull));
extern void *fvw_realloc(void *memory, size_t size) __attribute__((returns_nonnull));
extern void fvw_free(void *memory);

extern void fvw_raise(const FvwProblem *problem) __attribute__((noreturn));

/* Cheap enough for any loop that may run longer than a few milliseconds. */
extern void fvw_check_cancel(void);

/* As qsort, which cannot be cancelled. Equal elements end in any order. */
extern void fvw_sort(void *elements, size_t count, size_t size, FvwCompare compare);

/* Says how far a long job has come; total is 0 if unknown. The host decides when to show it. */
extern void fvw_report_progress(const char *phase, int64_t done, int64_t total);

/* Runs work, then cleanup, even if work fails: for libraries that allocate on their own. */
extern void fvw_with_cleanup(void (*work)(void *), void (*cleanup)(void *), void *state);

#endif
