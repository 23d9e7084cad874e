#include "base/standalone.h"

#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/*
 * The exit status after an error that nothing catches. Other threads may still be running, so the
 * program ends without running its exit handlers.
 */
#define STOPPED_EARLY 3

/*
 * A header before each allocation. It links all of them in order of age, so that fvw_try can free
 * those that the failed work made.
 */
typedef struct Allocation
{
	_Alignas(max_align_t) struct Allocation *older;
	struct Allocation *newer;
	uint64_t serial;
} Allocation;

static Allocation allocations = {&allocations, &allocations, 0};
static uint64_t last_serial;
static _Thread_local jmp_buf *handler;
static FvwProblem raised;

static void *
link_allocation(Allocation *allocation)
{
	allocation->older->newer = allocation;
	allocation->newer->older = allocation;
	return allocation + 1;
}

void *
fvw_allocated(void *memory)
{
	if (memory == NULL)
		fvw_fail(FVW_NO_MEMORY, NULL, "out of memory");
	return memory;
}

static Allocation *
resize(Allocation *allocation, size_t size)
{
	Allocation *resized =
		size < PTRDIFF_MAX ? realloc(allocation, sizeof(Allocation) + size) : NULL;

	if (resized == NULL)
		fvw_fail(FVW_NO_MEMORY, NULL, "out of memory for %zu bytes", size);
	return resized;
}

void *
fvw_alloc(size_t size)
{
	Allocation *allocation = resize(NULL, size);

	*allocation = (Allocation){allocations.older, &allocations, ++last_serial};
	return link_allocation(allocation);
}

void *
fvw_alloc_zero(size_t size)
{
	return memset(fvw_alloc(size), 0, size);
}

void *
fvw_realloc(void *memory, size_t size)
{
	if (memory == NULL)
		return fvw_alloc(size);
	return link_allocation(resize((Allocation *) memory - 1, size));
}

void
fvw_free(void *memory)
{
	if (memory == NULL)
		return;

	Allocation *allocation = (Allocation *) memory - 1;

	allocation->older->newer = allocation->newer;
	allocation->newer->older = allocation->older;
	free(allocation);
}

void
fvw_raise(const FvwProblem *problem)
{
	if (handler == NULL)
	{
		fprintf(stderr, "error: %s\n", problem->message);
		_Exit(STOPPED_EARLY);
	}
	raised = *problem;
	longjmp(*handler, 1);
}

/* Signals end a standalone program directly. */
void
fvw_check_cancel(void)
{
}

void
fvw_sort(void *elements, size_t count, size_t size, FvwCompare compare)
{
	qsort(elements, count, size, compare);
}

void
fvw_report_progress(const char *phase, int64_t done, int64_t total)
{
}

static bool
run_catching(void (*work)(void *), void *state)
{
	jmp_buf *outer = handler;
	jmp_buf here;

	if (setjmp(here) != 0)
	{
		handler = outer;
		return false;
	}
	handler = &here;
	work(state);
	handler = outer;
	return true;
}

void
fvw_with_cleanup(void (*work)(void *), void (*cleanup)(void *), void *state)
{
	bool succeeded = run_catching(work, state);
	FvwProblem problem = raised;

	cleanup(state);
	if (!succeeded)
		fvw_raise(&problem);
}

bool
fvw_try(void (*work)(void *), void *state, FvwProblem *problem)
{
	uint64_t serial_before = last_serial;

	if (run_catching(work, state))
		return true;

	*problem = raised;
	for (Allocation *next = allocations.older; next->serial > serial_before;)
	{
		Allocation *allocation = next;

		next = allocation->older;
		fvw_free(allocation + 1);
	}
	return false;
}
