/* Symmetric matrices, through LAPACK. A call cannot be cancelled, so keep matrices small. */
#ifndef FACEVW_BASE_LINEAR_H
#define FACEVW_BASE_LINEAR_H

/*
 * Finds the wanted largest eigenvalues of matrix[size][size], largest first, and their unit
 * eigenvectors as vectors[wanted][size]. The matrix is overwritten.
 */
extern void fvw_eigen(double *matrix, int size, int wanted, double *values, double *vectors);

/*
 * The same for matrix v = value * metric v, with a positive definite metric. Each vector is scaled
 * so that v' metric v = 1. Both matrices are overwritten.
 */
extern void fvw_eigen_relative(
	double *matrix, double *metric, int size, int wanted, double *values, double *vectors);

/*
 * Solves matrix x = side for each of sides[count][size], in place. The matrix is positive definite.
 */
extern void fvw_solve(double *matrix, int size, double *sides, int count);

#endif
