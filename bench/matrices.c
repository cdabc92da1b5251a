/* Prints a symmetric positive definite matrix in Matrix Market format.
 *
 *     matrices banded|scattered|uneven ROWS
 *
 * banded is a 7-point grid, with as many rows as make a cube. scattered has 10 random entries below
 * the diagonal of each row. In uneven, both the lengths of rows and the popularity of columns
 * follow power laws. Off the diagonal, values are random and negative, and each row sums to a
 * little. */
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct maker {
    char kind;
    int64_t rows, side, count;
    unsigned short seed[3];
    double *diagonal;
    bool printing;
};

static void link_rows(struct maker *maker, int64_t row, int64_t column)
{
    const int hundredths = 50 + (int)(100 * erand48(maker->seed));
    if (maker->printing) {
        printf("%ld %ld -%de-2\n", row + 1, column + 1, hundredths);
        return;
    }
    maker->diagonal[row] += hundredths / 100.0;
    maker->diagonal[column] += hundredths / 100.0;
    maker->count++;
}

static void make_row(struct maker *maker, int64_t row)
{
    if (maker->kind == 'b') {
        for (int64_t stride = 1; stride < maker->rows; stride *= maker->side)
            if (row / stride % maker->side > 0)
                link_rows(maker, row, row - stride);
        return;
    }
    const bool even = maker->kind == 's';
    const double links = even ? 10 : fmin((double)row, 2 * pow(1 - erand48(maker->seed), -0.8));
    for (int link = 0; link + 1 <= links; link++) {
        const int64_t column =
            (int64_t)((double)maker->rows * pow(erand48(maker->seed), even ? 1 : 3));
        if (column != row)
            link_rows(maker, row > column ? row : column, row > column ? column : row);
    }
}

int main(int argc, char **argv)
{
    struct maker maker = {.rows = argc == 3 ? (int64_t)strtod(argv[2], nullptr) : 0};
    if (maker.rows < 8 || (strcmp(argv[1], "banded") != 0 && strcmp(argv[1], "scattered") != 0 &&
                           strcmp(argv[1], "uneven") != 0)) {
        fputs("usage: matrices banded|scattered|uneven ROWS\n", stderr);
        return 2;
    }
    maker.kind = argv[1][0];
    maker.side = llround(cbrt((double)maker.rows));
    maker.rows = maker.kind == 'b' ? maker.side * maker.side * maker.side : maker.rows;
    maker.diagonal = calloc((size_t)maker.rows, sizeof(double));
    if (!maker.diagonal)
        return 1;
    for (int pass = 0; pass < 2; pass++) {
        maker.printing = pass == 1;
        if (maker.printing)
            printf("%%%%MatrixMarket matrix coordinate real symmetric\n%ld %ld %ld\n", maker.rows,
                   maker.rows, maker.count + maker.rows);
        memset(maker.seed, 1, sizeof maker.seed);
        for (int64_t row = 0; row < maker.rows; row++) {
            make_row(&maker, row);
            if (maker.printing)
                printf("%ld %ld %.3f\n", row + 1, row + 1,
                       maker.diagonal[row] + 0.01 * (double)(1 + row % 7));
        }
    }
    free(maker.diagonal);
    return fflush(stdout) != 0;
}
