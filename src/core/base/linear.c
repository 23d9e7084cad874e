#include "base/linear.h"

#include <string.h>

#include "base/host.h"

/* Doubles of workspace a row; ample for LAPACK's blocked algorithms. */
#define WORK_PER_ROW 64

/* Fortran takes everything by address, and the lengths of strings last. */
extern void dsyev_(const char *job, const char *triangle, const int *size, double *matrix,
	const int *stride, double *values, double *work, const int *work_size, int *status,
	size_t job_length, size_t triangle_length);
extern void dsygvx_(const int *problem_type, const char *job, const char *range,
	const char *triangle, const int *size, double *matrix, const int *stride, double *metric,
	const int *metric_stride, const double *lowest_value, const double *highest_value,
	const int *first, const int *last, const double *tolerance, int *found, double *values,
	double *vectors, const int *vector_stride, double *work, const int *work_size,
	int *integer_work, int *failed, int *status, size_t job_length, size_t range_length,
	size_t triangle_length);
extern void dposv_(const char *triangle, const int *size, const int *count, double *matrix,
	const int *stride, double *sides, const int *side_stride, int *status, size_t triangle_length);

/* LAPACK calls this on a bad argument. Its own would end the process. */
extern void xerbla_(const char *routine, const int *argument, size_t routine_length);

void
xerbla_(const char *routine, const int *argument, size_t routine_length)
{
	fvw_fail(FVW_BAD_DATA, NULL, "LAPACK's %.*s refused its argument %d", (int) routine_length,
		routine, *argument);
}

static void
check_status(int status)
{
	if (status != 0)
		fvw_fail(FVW_BAD_DATA, "The data may have too little variety.",
			"a matrix problem could not be solved (LAPACK status %d)", status);
	fvw_check_cancel();
}

/* LAPACK puts the largest of its count results last. */
static void
take_largest(const double *found_values, const double *found_vectors, int count, size_t size,
	int wanted, double *values, double *vectors)
{
	for (int i = 0; i < wanted; i++)
	{
		values[i] = found_values[count - 1 - i];
		memcpy(vectors + i * size, found_vectors + (count - 1 - i) * size, size * sizeof(double));
	}
}

void
fvw_eigen(double *matrix, int size, int wanted, double *values, double *vectors)
{
	int work_size = WORK_PER_ROW * size;
	double *work = fvw_alloc((work_size + size) * sizeof(double));
	double *found_values = work + work_size;
	int status;

	dsyev_("V", "L", &size, matrix, &size, found_values, work, &work_size, &status, 1, 1);
	check_status(status);
	take_largest(found_values, matrix, size, size, wanted, values, vectors);
	fvw_free(work);
}

void
fvw_eigen_relative(
	double *matrix, double *metric, int size, int wanted, double *values, double *vectors)
{
	const int problem_type = 1;
	const double zero = 0;
	int first = size - wanted + 1;
	int work_size = WORK_PER_ROW * size;
	double *work = fvw_alloc((work_size + size + wanted * size) * sizeof(double));
	double *found_values = work + work_size;
	double *found_vectors = found_values + size;
	int *integer_work = fvw_alloc(6 * size * sizeof(int));
	int found;
	int status;

	dsygvx_(&problem_type, "V", "I", "L", &size, matrix, &size, metric, &size, &zero, &zero, &first,
		&size, &zero, &found, found_values, found_vectors, &size, work, &work_size, integer_work,
		integer_work + 5 * size, &status, 1, 1, 1);
	check_status(status);
	take_largest(found_values, found_vectors, wanted, size, wanted, values, vectors);
	fvw_free(integer_work);
	fvw_free(work);
}

void
fvw_solve(double *matrix, int size, double *sides, int count)
{
	int status;

	dposv_("L", &size, &count, matrix, &size, sides, &size, &status, 1);
	check_status(status);
}
