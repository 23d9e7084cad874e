#include "base/problem.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/host.h"

bool
fvw_problem(FvwProblem *problem, FvwProblemKind kind, const char *hint, const char *format, ...)
{
	va_list arguments;

	problem->kind = kind;
	problem->hint = hint;
	va_start(arguments, format);
	vsnprintf(problem->message, sizeof(problem->message), format, arguments);
	va_end(arguments);
	return false;
}

void
fvw_fail(FvwProblemKind kind, const char *hint, const char *format, ...)
{
	FvwProblem problem = {.kind = kind, .hint = hint};
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(problem.message, sizeof(problem.message), format, arguments);
	va_end(arguments);
	fvw_raise(&problem);
}
