#include "apps/nbody/barnes_hut.h"

#include "apps/common/figures.h"

#include <math.h>
#include <stdlib.h>

/* In the order of their need for a GPU's own memory. The first pull exchanges the system's arrays
 * with the sorted ones, and so the steps walk over the system's first ones. */
static yoke_status create_whole(struct barnes_hut *method, yoke_runtime *runtime)
{
    struct system *system = method->system;
    const int64_t items = system->items;
    const size_t bodies = system->gravity->real_size * 4 * TREE_ITEM;
    const struct {
        yoke_array **array;
        size_t size;
    } arrays[] = {{&method->groups, sizeof(uint64_t)},
                  {&method->cells, method->tree->cell_bytes(items)},
                  {&system->positions, bodies},
                  {&system->velocities, bodies},
                  {&method->sorted_positions, bodies},
                  {&method->sorted_velocities, bodies},
                  {&method->scratch, method->tree->scratch_bytes(items)},
                  {&system->pulls, bodies}};
    yoke_domain *whole = nullptr;
    YOKE_TRY(yoke_domain_create(
        runtime, &(yoke_domain_spec){.count = items, .whole = true, .spills = true}, &whole));
    for (size_t a = 0; a < sizeof arrays / sizeof *arrays; a++)
        YOKE_TRY(yoke_array_create(whole, arrays[a].size, arrays[a].array));
    return YOKE_OK;
}

static yoke_status create_sample(struct barnes_hut *method, yoke_runtime *runtime)
{
    const struct system *system = method->system;
    const size_t size = 4 * system->gravity->real_size;
    method->samples = system->bodies->count < TREE_SAMPLES ? system->bodies->count : TREE_SAMPLES;
    yoke_domain *domain = nullptr;
    yoke_domain_spec spec = {.count = method->samples, .grain = system->gravity->grain};
    YOKE_TRY(yoke_domain_create(runtime, &spec, &domain));
    YOKE_TRY(yoke_array_create(domain, size, &method->exact_pulls));
    spec.whole = true;
    YOKE_TRY(yoke_domain_create(runtime, &spec, &domain));
    return yoke_array_create(domain, size, &method->sample);
}

yoke_status barnes_hut_create(struct barnes_hut *method, struct system *system,
                              yoke_runtime *runtime)
{
    static const struct walk_codelets *const WALKS[] = {[PRECISION_DOUBLE] = &walk_double,
                                                        [PRECISION_MIXED] = &walk_mixed,
                                                        [PRECISION_SINGLE] = &walk_single};
    const struct simulation *simulation = system->simulation;
    *method = (struct barnes_hut){
        system, simulation->precision == PRECISION_SINGLE ? &tree_single : &tree_double,
        WALKS[simulation->precision],
        .args.tree = {system->softening, simulation->theta, system->bodies->count}};
    YOKE_TRY(create_whole(method, runtime));
    YOKE_TRY(create_sample(method, runtime));
    POOL_NEW(&system->pool, method->counted, system->items);
    POOL_NEW(&system->pool, method->weights, system->items);
    for (int64_t item = 0; item < system->items; item++)
        method->weights[item] = 1;
    const yoke_domain_spec spec = {.count = system->items, .weights = method->weights};
    YOKE_TRY(yoke_domain_create(runtime, &spec, &method->domain));
    return yoke_array_create(method->domain, sizeof(struct walk_cost), &method->costs);
}

void barnes_hut_step(struct barnes_hut *method, struct leapfrog_args move, yoke_task out[2])
{
    const struct system *system = method->system;
    method->args.move = move;
    out[0] = (yoke_task){&method->tree->grow,
                         {system->positions, system->velocities, method->sorted_positions,
                          method->sorted_velocities, method->cells, method->groups, method->scratch,
                          method->sample},
                         &method->args.tree};
    out[1] = (yoke_task){&method->walk->step,
                         {method->costs, method->sorted_positions, method->sorted_velocities,
                          method->cells, method->groups, system->positions, system->velocities},
                         &method->args};
}

static void exchange(yoke_array **a, yoke_array **b)
{
    yoke_array *first = *a;
    *a = *b;
    *b = first;
}

yoke_status barnes_hut_pull(struct barnes_hut *method, bool check)
{
    struct system *system = method->system;
    yoke_task tasks[2];
    barnes_hut_step(method, (struct leapfrog_args){}, tasks);
    tasks[1].codelet = &method->walk->potential;
    tasks[1].arrays[WALK_RESULTS] = system->pulls;
    tasks[1].arrays[WALK_RESULTS + 1] = nullptr;
    exchange(&system->positions, &method->sorted_positions);
    exchange(&system->velocities, &method->sorted_velocities);
    YOKE_TRY(yoke_submit(&tasks[0]));
    if (check)
        YOKE_TRY(yoke_submit(&(yoke_task){&system->gravity->sample,
                                          {method->sample, system->positions, method->exact_pulls},
                                          &system->softening}));
    return yoke_submit(&tasks[1]);
}

yoke_status barnes_hut_reweigh(struct barnes_hut *method)
{
    const int64_t items = method->system->items;
    YOKE_TRY(yoke_array_read(method->costs, 0, items, method->counted));
    for (int64_t item = 0; item < items; item++)
        method->weights[item] =
            method->counted[item].bodies + WALK_CELL_COST * method->counted[item].cells;
    return yoke_domain_reweigh(method->domain, method->weights);
}

/* Where the exact force cancels to nothing, any other is wholly wrong. */
static double relative_error(const struct system *system, int64_t staged, int64_t sample)
{
    double error = 0;
    double size = 0;
    for (int k = 0; k < 3; k++) {
        const double exact = system_value(system, system->staged[1], 4 * sample + k);
        error = hypot(error, system_value(system, system->staged[0], 4 * staged + k) - exact);
        size = hypot(size, exact);
    }
    return ratio(error, size > 0 ? size : error);
}

static yoke_status find_errors(const struct barnes_hut *method, double errors[])
{
    const struct system *system = method->system;
    const int64_t batch = LONGEST_BATCH / TREE_ITEM;
    YOKE_TRY(yoke_array_read(method->exact_pulls, 0, method->samples, system->staged[1]));
    for (int64_t s = 0, held = -1; s < method->samples; s++) {
        const int64_t body = tree_sampled(s, method->samples, system->bodies->count);
        const int64_t first = body / LONGEST_BATCH * batch;
        const int64_t left = system->items - first;
        if (first != held)
            YOKE_TRY(yoke_array_read(system->pulls, held = first, left < batch ? left : batch,
                                     system->staged[0]));
        errors[s] = relative_error(system, body % LONGEST_BATCH, s);
    }
    return YOKE_OK;
}

yoke_status barnes_hut_report(struct barnes_hut *method, struct run *run)
{
    const struct system *system = method->system;
    double errors[TREE_SAMPLES];
    YOKE_TRY(find_errors(method, errors));
    qsort(errors, (size_t)method->samples, sizeof *errors, ascending);
    YOKE_TRY(run_result(run, "force_error_p99", errors[(99 * method->samples - 1) / 100], NAN));

    YOKE_TRY(yoke_array_read(method->costs, 0, system->items, method->counted));
    double interactions = 0;
    for (int64_t item = 0; item < system->items; item++)
        interactions += (double)method->counted[item].bodies + method->counted[item].cells;
    return run_result(run, "interactions", interactions / (double)system->bodies->count, NAN);
}
