/*
 * Usage: read-codes ROWS DIMENSIONS
 *
 * Prints the median milliseconds of a loop that only reads as many bytes from memory as the exact
 * index's coarse codes take for so many rows. No search that reads them all can be faster.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/host.h"
#include "exact/kernels.h"

#define ROUNDS 21

static int
compare_times(const void *left, const void *right)
{
	return (*(const double *) left > *(const double *) right) -
		   (*(const double *) left < *(const double *) right);
}

int
main(int count, char **arguments)
{
	if (count != 3)
		return 2;

	size_t row_bytes = fvw_point_values(atoi(arguments[2])) / 2 + sizeof(FvwRounding);
	size_t size = strtoul(arguments[1], NULL, 10) * row_bytes / 64 * 64;
	uint8_t *codes = memset(fvw_alloc(size), 1, size);
	double times[ROUNDS];

	for (int round = 0; round < ROUNDS; round++)
	{
		clock_t start = clock();

		/* It only adds the bytes up, with the widest instructions. */
		codes[round] = (uint8_t) fvw_code_kernels()->checksum(codes, size);
		times[round] = 1000.0 * (double) (clock() - start) / CLOCKS_PER_SEC;
	}
	fvw_sort(times, ROUNDS, sizeof(double), compare_times);
	printf("%f\n", times[ROUNDS / 2]);
	fvw_free(codes);
	return 0;
}
