/* The host for programs outside PostgreSQL. It serves one thread. */
#ifndef FACEVW_BASE_STANDALONE_H
#define FACEVW_BASE_STANDALONE_H

#include "base/host.h"

/*
 * Runs work. If it raises a problem, frees what it allocated, stores the problem and returns
 * false. A problem raised outside fvw_try is printed and ends the program.
 */
extern bool fvw_try(void (*work)(void *), void *state, FvwProblem *problem);

#endif
