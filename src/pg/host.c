/* PostgreSQL's memory, errors and cancel, for the plain C folders. */
#include "postgres.h"

#include "access/xact.h"
#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "utils/timestamp.h"

#include "base/host.h"
#include "pg/settings.h"

#define ST_SORT sort_interruptibly
#define ST_ELEMENT_TYPE_VOID
#define ST_COMPARE_RUNTIME_POINTER
#define ST_CHECK_FOR_INTERRUPTS
#define ST_SCOPE static
#define ST_DECLARE
#define ST_DEFINE
#include "lib/sort_template.h"

int fvw_progress_interval_ms = FVW_DEFAULT_PROGRESS_INTERVAL_MS;

static const int sqlstates[] = {
	[FVW_BAD_ARGUMENT] = ERRCODE_INVALID_PARAMETER_VALUE,
	[FVW_BAD_DATA] = ERRCODE_DATA_EXCEPTION,
	[FVW_UNSUPPORTED] = ERRCODE_FEATURE_NOT_SUPPORTED,
	[FVW_OVER_LIMIT] = ERRCODE_PROGRAM_LIMIT_EXCEEDED,
	[FVW_NO_MEMORY] = ERRCODE_OUT_OF_MEMORY,
	[FVW_CORRUPT] = ERRCODE_DATA_CORRUPTED,
};

void *
fvw_alloc(size_t size)
{
	return palloc_extended(size, MCXT_ALLOC_HUGE);
}

void *
fvw_alloc_zero(size_t size)
{
	return palloc_extended(size, MCXT_ALLOC_HUGE | MCXT_ALLOC_ZERO);
}

void *
fvw_realloc(void *memory, size_t size)
{
	return memory == NULL ? fvw_alloc(size) : repalloc_huge(memory, size);
}

void
fvw_free(void *memory)
{
	if (memory != NULL)
		pfree(memory);
}

void
fvw_raise(const FvwProblem *problem)
{
	/* A message that quotes the user may have been cut short within a character. */
	int length = (int) strlen(problem->message);

	ereport(ERROR, errcode(sqlstates[problem->kind]),
		errmsg("%.*s", pg_mbcliplen(problem->message, length, length), problem->message),
		problem->hint != NULL ? errhint("%s", problem->hint) : 0);
}

void
fvw_check_cancel(void)
{
	CHECK_FOR_INTERRUPTS();
}

void
fvw_sort(void *elements, size_t count, size_t size, FvwCompare compare)
{
	/* The sort divides by the size, so tell the analyser that it is never 0. */
	if (size == 0)
		pg_unreachable();
	sort_interruptibly(elements, count, size, compare);
}

/* A statement that takes less than the interval stays silent. */
void
fvw_report_progress(const char *phase, int64_t done, int64_t total)
{
	static TimestampTz last_notice;
	TimestampTz now = GetCurrentTimestamp();
	TimestampTz quiet_since = Max(last_notice, GetCurrentStatementStartTimestamp());

	if (fvw_progress_interval_ms < 0 ||
		!TimestampDifferenceExceeds(quiet_since, now, fvw_progress_interval_ms))
		return;
	last_notice = now;
	if (total > 0)
		ereport(NOTICE, errmsg("%s: %lld of %lld", phase, (long long) done, (long long) total));
	else
		ereport(NOTICE, errmsg("%s: %lld", phase, (long long) done));
}

void
fvw_with_cleanup(void (*work)(void *), void (*cleanup)(void *), void *state)
{
	PG_TRY();
	{
		work(state);
	}
	PG_FINALLY();
	{
		cleanup(state);
	}
	PG_END_TRY();
}
