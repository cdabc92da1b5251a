/* The four steps of a tiled Cholesky factorization. A tile is one item: a square of doubles in
 * column order. Every function's argument is the tile's width, an int. */
#include <yoke.h>

/** A = L L', in place. */
yoke_function factor_cpu;
/** B = B inverse(L'), given L and B. */
yoke_function solve_cpu, solve_cuda;
/** C -= A A', given A and C. */
yoke_function square_cpu, square_cuda;
/** C -= A B', given A, B and C. */
yoke_function multiply_cpu, multiply_cuda;

#define TILE(index) ((double *)call->views[index].data)
#define WIDTH (*(const int *)call->args)
