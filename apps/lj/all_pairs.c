/* Dynamics that tests every pair. Sums over the atoms are left to the host, since they cost little
 * beside that. */
#include "apps/lj/method.h"
#include "codelets/lj_pairs/lj_pairs.h"

#include <math.h>
#include <string.h>

enum { GRAIN = 16 };

struct pairs {
    struct lj_pairs_args args;
    yoke_array *places, *motions, *pushes;
    int64_t held; /* atoms that this rank has copies of */
    double (*own_places)[4], (*own_pushes)[4];
    struct atom_motion *own_motions;
};

static yoke_status create(struct pairs *pairs, const struct dynamics *dynamics)
{
    struct atoms *atoms = dynamics->atoms;
    const int64_t count = atoms->sample.count;
    pairs->held = yoke_rank() == 0 ? count : 0;
    POOL_NEW(&atoms->pool, pairs->own_places, pairs->held);
    POOL_NEW(&atoms->pool, pairs->own_pushes, pairs->held);
    POOL_NEW(&atoms->pool, pairs->own_motions, pairs->held);
    yoke_domain *domain = nullptr;
    const yoke_domain_spec spec = {.count = count, .grain = count < 128 ? 1 : GRAIN};
    YOKE_TRY(yoke_domain_create(dynamics->run->runtime, &spec, &domain));
    YOKE_TRY(yoke_array_create(domain, sizeof *pairs->own_places, &pairs->places));
    YOKE_TRY(yoke_array_create(domain, sizeof *pairs->own_pushes, &pairs->pushes));
    return yoke_array_create(domain, sizeof *pairs->own_motions, &pairs->motions);
}

static yoke_status open_pairs(struct dynamics *dynamics)
{
    struct atoms *atoms = dynamics->atoms;
    struct pairs *pairs = nullptr;
    POOL_NEW(&atoms->pool, pairs, 1);
    dynamics->own = pairs;
    pairs->args.force = dynamics->force;
    for (int k = 0; k < 3; k++)
        pairs->args.box[k] = box_side(&atoms->sample, k);
    YOKE_TRY(create(pairs, dynamics));
    for (int64_t i = 0; i < pairs->held; i++) {
        memcpy(pairs->own_places[i], atoms->at[i].position, sizeof atoms->at->position);
        memcpy(pairs->own_motions[i].at, atoms->at[i].velocity, sizeof atoms->at->velocity);
        pairs->own_places[i][3] = (double)dynamics->step;
        pairs->own_motions[i].index = (uint32_t)i;
    }
    YOKE_TRY(yoke_array_write(pairs->places, 0, pairs->held, pairs->own_places));
    return yoke_array_write(pairs->motions, 0, pairs->held, pairs->own_motions);
}

static yoke_task pair_task(const struct pairs *pairs, const yoke_codelet *codelet)
{
    return (yoke_task){codelet, {pairs->places, pairs->places, pairs->pushes}, &pairs->args};
}

static yoke_status advance(struct dynamics *dynamics, int64_t until)
{
    const struct pairs *pairs = dynamics->own;
    const yoke_task tasks[] = {
        pair_task(pairs, &lj_pairs_double.force),
        {&lj_pairs_double.move, {pairs->places, pairs->motions, pairs->pushes}, &dynamics->mover}};
    int64_t done = 0;
    const yoke_loop loop = {tasks, 2, .iterations = until - dynamics->step, .steps = 1};
    YOKE_TRY(dynamics_repeat(dynamics, loop, &done));
    dynamics->step += done;
    YOKE_TRY(yoke_array_read(pairs->places, 0, pairs->held, pairs->own_places));
    YOKE_TRY(yoke_array_read(pairs->motions, 0, pairs->held, pairs->own_motions));
    int64_t runaway[2] = {-1, INT64_MAX}; /* the first: its index and step */
    for (int64_t i = 0; i < pairs->held; i++)
        if (isinf(pairs->own_motions[i].travel) &&
            (int64_t)pairs->own_places[i][3] + 1 <= runaway[1]) {
            runaway[0] = i;
            runaway[1] = (int64_t)pairs->own_places[i][3] + 1;
        }
    yoke_broadcast(0, runaway, sizeof runaway);
    return runaway[0] < 0 ? YOKE_OK : dynamics_runaway(dynamics, runaway[0], runaway[1]);
}

static yoke_status sum_pairs(struct pairs *pairs, double mix, double *sum)
{
    pairs->args.mix = mix;
    const yoke_task task = pair_task(pairs, &lj_pairs_double.measure);
    YOKE_TRY(yoke_submit(&task));
    YOKE_TRY(yoke_array_read(pairs->pushes, 0, pairs->held, pairs->own_pushes));
    for (int64_t i = 0; i < pairs->held; i++)
        *sum += pairs->own_pushes[i][3];
    return YOKE_OK;
}

static yoke_status measure(struct dynamics *dynamics, struct lj_sums *sums)
{
    struct pairs *pairs = dynamics->own;
    *sums = (struct lj_sums){};
    YOKE_TRY(sum_pairs(pairs, 2 * dynamics->force.bend, &sums->energy));
    YOKE_TRY(sum_pairs(pairs, dynamics->force.bend, &sums->virial));
    const double kick = lj_lag(dynamics->step) * dynamics->mover.kick;
    for (int64_t i = 0; i < pairs->held; i++)
        for (int k = 0; k < 3; k++)
            sums->speed2 += pow(pairs->own_motions[i].at[k] + kick * pairs->own_pushes[i][k], 2);
    yoke_broadcast(0, sums, sizeof *sums);
    return YOKE_OK;
}

static yoke_status fetch(struct dynamics *dynamics, bool forces)
{
    const struct pairs *pairs = dynamics->own;
    const struct atoms *atoms = dynamics->atoms;
    for (int64_t i = 0; i < pairs->held; i++) {
        memcpy(atoms->at[i].position, pairs->own_places[i], sizeof atoms->at->position);
        memcpy(atoms->at[i].velocity, pairs->own_motions[i].at, sizeof atoms->at->velocity);
        if (forces)
            memcpy(atoms->forces[i], pairs->own_pushes[i], sizeof *atoms->forces);
    }
    return YOKE_OK;
}

const struct method BY_ALL_PAIRS = {open_pairs, advance, measure, fetch};
