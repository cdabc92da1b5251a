/* The problem of yoke cg --class: NAS CG. A step is one of its outer iterations.
 *
 * Yoke's generator writes tiles for its own codelets, so this makes the matrix in compressed rows:
 * a weighted sum of the outer products of random sparse vectors, plus a multiple of the identity.
 */
#include "bench/portable/problem.h"

#include <limits.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static const double RCOND = 0.1;
enum { INNER_STEPS = 25, STATE_BITS = 46 };

/* An entry of a random vector. Those at one position make a list. */
struct entry {
    int position; /* -1 for none */
    int next;     /* its index plus 1, or 0 */
    double value;
};

struct vectors {
    int rows, length;
    struct entry *entries; /* `length` for each vector */
    int *lists;            /* of each position, as `next` is */
    double *weights;
};

static struct krylov krylov;
static double shift;
static double scale = 1; /* makes z into the next x */
static double zeta;

static double draw(uint64_t *state)
{
    *state = *state * 1220703125 % (UINT64_C(1) << STATE_BITS);
    return ldexp((double)*state, -STATE_BITS);
}

static int index_of(const struct entry vector[], int count, int position)
{
    int index = 0;
    while (index < count && vector[index].position != position)
        index++;
    return index;
}

static struct vectors draw_vectors(int rows, int nonzer)
{
    const struct vectors vectors = {
        rows, nonzer + 1, zeros((size_t)rows * (size_t)(nonzer + 1), sizeof(struct entry)),
        zeros((size_t)rows, sizeof(int)), zeros((size_t)rows, sizeof(double))};
    const double range = exp2(ceil(log2(rows)));
    const double ratio = pow(RCOND, 1.0 / rows);
    uint64_t state = 314159265;
    draw(&state);
    for (int v = 0; v < rows; v++) {
        struct entry *vector = vectors.entries + (ptrdiff_t)v * vectors.length;
        for (int count = 0; count < nonzer;) {
            const double value = draw(&state);
            const int position = (int)(range * draw(&state));
            if (position < rows && index_of(vector, count, position) == count)
                vector[count++] = (struct entry){position, .value = value};
        }
        vector[nonzer].position = -1;
        vector[index_of(vector, nonzer, v)] = (struct entry){v, .value = 0.5};
        vectors.weights[v] = v ? vectors.weights[v - 1] * ratio : 1;
    }
    for (int at = rows * vectors.length; at-- > 0;) {
        struct entry *entry = &vectors.entries[at];
        if (entry->position >= 0) {
            entry->next = vectors.lists[entry->position];
            vectors.lists[entry->position] = at + 1;
        }
    }
    return vectors;
}

/* Goes by columns, so that rows come out sorted. Advances each row's end, and stores the entries if
 * there are arrays for them. */
static void spread(const struct vectors *vectors, int ends[], int columns[], double values[])
{
    int *reached = zeros((size_t)vectors->rows, sizeof *reached); /* a row's last column, plus 1 */
    for (int column = 0; column < vectors->rows; column++) {
        for (int at = vectors->lists[column]; at; at = vectors->entries[at - 1].next) {
            const int v = (at - 1) / vectors->length;
            const double factor = vectors->weights[v] * vectors->entries[at - 1].value;
            for (int k = v * vectors->length; k < (v + 1) * vectors->length; k++) {
                const int row = vectors->entries[k].position;
                if (row < 0)
                    continue;
                ends[row] += reached[row] <= column;
                reached[row] = column + 1;
                if (columns) {
                    columns[ends[row] - 1] = column;
                    values[ends[row] - 1] += factor * vectors->entries[k].value;
                }
            }
        }
        if (columns)
            values[ends[column] - 1] += RCOND - shift;
    }
    free(reached);
}

static void make_matrix(int rows, int nonzer)
{
    const struct vectors vectors = draw_vectors(rows, nonzer);
    int *starts = zeros((size_t)rows + 1, sizeof *starts);
    spread(&vectors, starts + 1, nullptr, nullptr);
    for (int row = 0; row < rows; row++)
        starts[row + 1] += starts[row];
    krylov.starts = upload(starts, ((size_t)rows + 1) * sizeof *starts);

    const size_t count = (size_t)starts[rows];
    int *columns = zeros(count, sizeof *columns);
    double *values = zeros(count, sizeof *values);
    spread(&vectors, starts, columns, values);
    krylov.columns = upload(columns, count * sizeof *columns);
    krylov.values = upload(values, count * sizeof *values);
    free(values);
    free(columns);
    free(starts);
    free(vectors.weights);
    free(vectors.lists);
    free(vectors.entries);
}

static double start(char *words[], struct shape)
{
    const int nonzer = integer_in(words[1], 1, 255);
    const int rows = integer_in(words[0], nonzer + 1, INT_MAX / (nonzer + 1) / (nonzer + 1));
    shift = number_in(words[2], -1e9, 1e9);
    krylov.rows = rows;
    make_matrix(rows, nonzer);
    double *ones = zeros((size_t)rows, sizeof *ones);
    for (int row = 0; row < rows; row++)
        ones[row] = 1;
    double **const vectors[] = {&krylov.x, &krylov.z, &krylov.r, &krylov.p, &krylov.q};
    for (size_t v = 0; v < sizeof vectors / sizeof *vectors; v++)
        *vectors[v] = upload(ones, (size_t)rows * sizeof *ones);
    free(ones);
    const double k = nonzer * (nonzer + 1);
    return 2e-6 * rows * (3 + k + INNER_STEPS * (5 + k) + 3);
}

static struct krylov with(double *p, double *q)
{
    struct krylov other = krylov;
    other.p = p;
    other.q = q;
    return other;
}

static void step(struct shape shape)
{
    const struct cg_loops *loops = FRAMEWORK.cg;
    double rho = loops->restart(krylov, scale, shape);
    for (int inner = 0; inner < INNER_STEPS; inner++) {
        const double next = loops->descend(krylov, rho / loops->multiply(krylov, shape), shape);
        loops->turn(krylov, next / rho, shape);
        rho = next;
    }
    /* The benchmark also finds the true residual, which it only prints. */
    loops->multiply(with(krylov.z, krylov.q), shape);
    if (!isfinite(loops->distance(with(krylov.x, krylov.q), shape)))
        fail("the solver broke down");
    zeta = shift + 1 / loops->dot(with(krylov.x, krylov.z), shape);
    scale = 1 / sqrt(loops->dot(with(krylov.z, krylov.z), shape));
}

static void print_answer(int, struct shape)
{
    printf("\"zeta\": %.17g", zeta);
}

const struct problem CG = {"cg", "Mop/s", "NA NONZER SHIFT", 3, start, step, print_answer};
