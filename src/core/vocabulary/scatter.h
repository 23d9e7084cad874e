/* The covariance of small integer vectors. The sums are exact, so their order does not matter. */
#ifndef FACEVW_VOCABULARY_SCATTER_H
#define FACEVW_VOCABULARY_SCATTER_H

#include <stddef.h>
#include <stdint.h>

/* With values cut to -128 ... 128, this many rows keep the sums within 32 bits. */
#define FVW_SCATTER_MAX_ROWS 131000

typedef struct FvwScatter FvwScatter;

extern size_t fvw_scatter_bytes(int dimensions);

/* Free it with fvw_free. */
extern FvwScatter *fvw_scatter_begin(int dimensions);

/* Adds the row values - origin. Without an origin, 128 is taken from each value. */
extern void fvw_scatter_add(FvwScatter *scatter, const uint8_t *values, const uint8_t *origin);

/*
 * Fills matrix[dimensions][dimensions] with the rows' mean products: about their mean, which goes
 * to mean[dimensions], or about zero if that is NULL. Returns the number of rows.
 */
extern int fvw_scatter_finish(FvwScatter *scatter, double *matrix, double *mean);

/* Adds this share of the diagonal's mean to the diagonal, and a little more if that is zero. */
extern void fvw_add_ridge(double *matrix, int dimensions, double share);

#endif
