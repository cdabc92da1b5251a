#include "apps/phylo/substitution.h"

#include "apps/phylo/gamma.h"

#include <math.h>
#include <string.h>

enum { STATES = PRUNING_STATES };

typedef double matrix[STATES][STATES];

bool values_equal(const double a[], const double b[], int count)
{
    for (int i = 0; i < count; i++)
        if (a[i] != b[i])
            return false;
    return true;
}

static void turn(double *a, double *b, double cosine, double sine)
{
    const double first = *a;
    *a = cosine * first - sine * *b;
    *b = sine * first + cosine * *b;
}

/* One of Jacobi's rotations, which clears an entry of a symmetric matrix. False if none is needed.
 */
static bool clear_entry(matrix symmetric, matrix vectors, int p, int q)
{
    const double entry = symmetric[p][q];
    if (fabs(entry) <= 1e-19 * (fabs(symmetric[p][p]) + fabs(symmetric[q][q])))
        return false;
    const double cotangent = (symmetric[q][q] - symmetric[p][p]) / (2 * entry);
    const double tangent =
        copysign(1, cotangent) / (fabs(cotangent) + sqrt(cotangent * cotangent + 1));
    const double cosine = 1 / sqrt(tangent * tangent + 1);
    for (int k = 0; k < STATES; k++) {
        turn(&symmetric[k][p], &symmetric[k][q], cosine, tangent * cosine);
        turn(&vectors[k][p], &vectors[k][q], cosine, tangent * cosine);
    }
    for (int k = 0; k < STATES; k++)
        turn(&symmetric[p][k], &symmetric[q][k], cosine, tangent * cosine);
    symmetric[p][q] = symmetric[q][p] = 0;
    return true;
}

/* A reversible rate matrix is symmetric once scaled by the roots of the frequencies. */
static void decompose(struct substitution *substitution)
{
    const double *frequencies = substitution->values.frequencies;
    const double *exchange = substitution->values.exchanges;
    matrix symmetric = {};
    matrix vectors = {{1}, {0, 1}, {0, 0, 1}, {0, 0, 0, 1}};
    double mean = 0;
    for (int i = 0; i < STATES; i++)
        for (int j = i + 1; j < STATES; j++, exchange++) {
            symmetric[i][j] = symmetric[j][i] = *exchange * sqrt(frequencies[i] * frequencies[j]);
            symmetric[i][i] -= *exchange * frequencies[j];
            symmetric[j][j] -= *exchange * frequencies[i];
            mean += 2 * *exchange * frequencies[i] * frequencies[j];
        }
    bool turned = true;
    for (int sweep = 0; turned && sweep < 30; sweep++) {
        turned = false;
        for (int p = 0; p < STATES; p++)
            for (int q = p + 1; q < STATES; q++)
                turned |= clear_entry(symmetric, vectors, p, q);
    }

    int stationary = 0;
    for (int k = 1; k < STATES; k++)
        if (symmetric[k][k] > symmetric[stationary][stationary])
            stationary = k;
    for (int mode = 0; mode < PRUNING_MODES; mode++) {
        const int k = mode + (mode >= stationary);
        substitution->eigenvalues[mode] = fmin(0, symmetric[k][k] / mean);
        for (int i = 0; i < STATES; i++)
            for (int j = 0; j < STATES; j++)
                substitution->model.modes[mode][STATES * i + j] =
                    vectors[i][k] * vectors[j][k] * sqrt(frequencies[j] / frequencies[i]);
    }
    memcpy(substitution->model.frequencies, frequencies, sizeof substitution->model.frequencies);
}

void substitution_set(struct substitution *substitution, const struct substitution_values *values)
{
    const struct substitution_values before = substitution->values;
    substitution->values = *values;
    if (!values_equal(before.exchanges, values->exchanges, EXCHANGES) ||
        !values_equal(before.frequencies, values->frequencies, STATES))
        decompose(substitution);
    if (before.shape != values->shape || before.categories != values->categories)
        gamma_rates(values->shape, (int)values->categories, substitution->category_rates);

    struct pruning_model *model = &substitution->model;
    model->pinvar = values->pinvar;
    model->categories = values->categories;
    for (int c = 0; c < values->categories; c++)
        for (int k = 0; k < PRUNING_MODES; k++)
            model->decays[c * PRUNING_MODES + k] = substitution->eigenvalues[k] * values->rate *
                                                   substitution->category_rates[c] /
                                                   (1 - values->pinvar);
}
