/* The host for programs outside PostgreSQL. One thread may use its memory, and any may fail. */
#ifndef FACEVW_BASE_STANDALONE_H
#define FACEVW_BASE_STANDALONE_H

#include "base/host.h"

/*
 * Runs work. If it raises a problem, frees what it allocated, stores the problem and returns
 * false. A problem raised outside fvw_try is printed and ends the program.
 */
extern bool fvw_try(void (*work)(void *), void *state, FvwProblem *problem);

/* Checks what another allocator has given, such as malloc or FFmpeg's. */
extern void *fvw_allocated(void *memory) __attribute__((returns_nonnull));

#endif
