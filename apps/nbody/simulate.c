/* Kick-drift-kick leapfrog on the runtime.
 *
 * The kick that ends one step and the kick that begins the next are taken as one. The potential
 * comes with the first forces and the last. Between those, the velocities are half a step behind
 * the positions. */
#include "apps/common/restart.h"
#include "apps/nbody/barnes_hut.h"

#include <math.h>

enum { WEIGHING_BODY_STEPS = 1 << 27, LEAST_WEIGHING_STEPS = 16 }; /* between two weighings */

struct course {
    struct run *run;
    struct system system;
    struct barnes_hut tree;
    bool by_tree;
    yoke_array *energies[2]; /* at the start and the end */
    struct leapfrog_args move;
    int64_t weighed, weighing_steps;
    struct field fields[3];
};

static yoke_status create_direct(struct system *system, yoke_runtime *runtime)
{
    yoke_domain *domain = nullptr;
    const size_t item_size = 4 * system->gravity->real_size;
    const yoke_domain_spec spec = {.count = system->items,
                                   .grain = system->items < 128 ? 1 : system->gravity->grain};
    YOKE_TRY(yoke_domain_create(runtime, &spec, &domain));
    YOKE_TRY(yoke_array_create(domain, item_size, &system->positions));
    YOKE_TRY(yoke_array_create(domain, item_size, &system->velocities));
    return yoke_array_create(domain, item_size, &system->pulls);
}

static yoke_status create(struct course *course)
{
    struct system *system = &course->system;
    yoke_runtime *runtime = course->run->runtime;
    YOKE_TRY(system_open(system));
    YOKE_TRY(course->by_tree ? barnes_hut_create(&course->tree, system, runtime)
                             : create_direct(system, runtime));
    for (int i = 0; i < 2; i++)
        YOKE_TRY(yoke_scalar_create(runtime, sizeof(struct leapfrog_energy) / sizeof(double),
                                    &course->energies[i]));
    const struct simulation *simulation = system->simulation;
    const struct units *units = &system->units;
    course->move = (struct leapfrog_args){
        ldexp(simulation->gravity, units->mass - 2 * units->length - units->speed) * simulation->dt,
        ldexp(simulation->dt, units->speed - units->length)};
    course->weighing_steps = WEIGHING_BODY_STEPS / system->bodies->count + LEAST_WEIGHING_STEPS;
    json_object_set_new(course->run->problem, "unit_exponents",
                        json_pack("[iii]", units->mass, units->length, units->speed));
    return YOKE_OK;
}

/* It holds until the next pull. */
static struct state state_of(struct course *course)
{
    const struct system *system = &course->system;
    for (int f = 0; f < 2; f++)
        course->fields[f] = (struct field){f ? "velocities" : "positions",
                                           f ? system->velocities : system->positions,
                                           4,
                                           1,
                                           system->bodies->count,
                                           4,
                                           system->gravity->real_size,
                                           course->by_tree,
                                           .band = system->each};
    course->fields[2] = (struct field){"initial_energy", course->energies[0], 2, 1, 1, 2,
                                       sizeof(double),   .whole = true};
    return (struct state){course->run->app, course->run->problem, course->fields, 3};
}

static yoke_task direct_task(const struct system *system, const yoke_codelet *codelet)
{
    return (yoke_task){
        codelet, {system->positions, system->positions, system->pulls}, &system->softening};
}

static yoke_task leap_task(const struct system *system, const struct leapfrog_args *move)
{
    return (yoke_task){
        &system->leapfrog->leap, {system->positions, system->velocities, system->pulls}, move};
}

static yoke_status find_potential(struct course *course, bool last)
{
    if (course->by_tree)
        return barnes_hut_pull(&course->tree, last);
    const yoke_task task = direct_task(&course->system, &course->system.gravity->potential);
    return yoke_submit(&task);
}

static yoke_status kick_half(const struct course *course, double drift)
{
    const struct leapfrog_args move = {course->move.kick / 2, drift};
    const yoke_task task = leap_task(&course->system, &move);
    return yoke_submit(&task);
}

static yoke_status sum_energy(const struct system *system, yoke_array *energy)
{
    return yoke_submit(&(yoke_task){&system->leapfrog->energy,
                                    {system->positions, system->velocities, system->pulls, energy},
                                    nullptr});
}

static yoke_status pause_at(struct course *course, int64_t step)
{
    struct system *system = &course->system;
    const struct simulation *simulation = system->simulation;
    if (course->by_tree &&
        (course->weighed == 0 || step - course->weighed >= course->weighing_steps / 2)) {
        course->weighed = step;
        YOKE_TRY(barnes_hut_reweigh(&course->tree));
    }
    if (!simulation->snapshots || step % simulation->snapshot_every != 0)
        return YOKE_OK;
    YOKE_TRY(system_download(system));
    return bodies_snapshot(simulation, system->bodies, step);
}

static yoke_status on_pause(void *context, bool *reached)
{
    struct course *course = context;
    *reached = false;
    return pause_at(course, course->run->loop_step);
}

static yoke_status take_steps(struct course *course, int64_t step)
{
    const struct system *system = &course->system;
    const struct simulation *simulation = system->simulation;
    yoke_task tasks[] = {direct_task(system, &system->gravity->force),
                         leap_task(system, &course->move)};
    if (course->by_tree)
        barnes_hut_step(&course->tree, course->move, tasks);
    const struct state state = state_of(course);
    const struct ending pauses = {
        course->by_tree || simulation->snapshots ? on_pause : nullptr, course,
        simulation->snapshots ? simulation->snapshot_every : course->weighing_steps};
    return restart_repeat_until(course->run, &state, (yoke_loop){.tasks = tasks, .task_count = 2},
                                &step, simulation->steps, pauses);
}

static yoke_status begin(struct course *course)
{
    struct system *system = &course->system;
    const struct simulation *simulation = system->simulation;
    if (simulation->snapshots)
        YOKE_TRY(bodies_snapshot(simulation, system->bodies, 0));
    YOKE_TRY(system_upload(system));
    YOKE_TRY(find_potential(course, simulation->steps == 0));
    YOKE_TRY(sum_energy(system, course->energies[0]));
    if (simulation->steps == 0)
        return YOKE_OK;
    YOKE_TRY(kick_half(course, course->move.drift));
    return pause_at(course, 1);
}

static yoke_status report_energies(const struct course *course)
{
    struct run *run = course->run;
    const struct system *system = &course->system;
    const struct units *units = &system->units;
    double totals[2];
    double size = 0;
    for (int i = 0; i < 2; i++) {
        struct leapfrog_energy energy;
        YOKE_TRY(yoke_array_read(course->energies[i], 0, 1, &energy));
        const double kinetic = ldexp(energy.kinetic, units->mass + 2 * units->speed);
        totals[i] = kinetic + ldexp(system->simulation->gravity * energy.potential,
                                    2 * units->mass - units->length);
        size = fmax(size, kinetic + fabs(totals[i]));
    }
    const double rounding =
        size * (system->simulation->precision == PRECISION_DOUBLE ? 1e-11 : 1e-5);
    YOKE_TRY(run_result(run, "energy_initial", totals[0], rounding));
    /* Chaos parts two runs in the end, and each then has a drift of its own. */
    const double drift = fabs(totals[1] - totals[0]);
    return run_result(run, "energy_final", totals[1], rounding + 2 * drift);
}

static yoke_status run_course(struct course *course)
{
    struct run *run = course->run;
    struct system *system = &course->system;
    const int64_t steps = system->simulation->steps;
    YOKE_TRY(create(course));
    const struct state state = state_of(course);
    int64_t step = 0;
    YOKE_TRY(restart_load(run, &state, steps, &step));
    /* The forces are computed at the start too. */
    const double count = (double)system->bodies->count;
    run->work = count * (course->by_tree ? 1 : count) * (double)(steps - step + 1);
    run->unit = course->by_tree ? "bodies/s" : "interactions/s";
    if (step == 0)
        YOKE_TRY(begin(course));
    if (steps > 0) {
        YOKE_TRY(take_steps(course, step ?: 1));
        YOKE_TRY(find_potential(course, true));
        YOKE_TRY(kick_half(course, 0));
    }
    YOKE_TRY(sum_energy(system, course->energies[1]));
    /* If the energy is not finite, bringing the bodies back names the one at fault. */
    const yoke_status energies = report_energies(course);
    if (system->simulation->kept || energies != YOKE_OK)
        YOKE_TRY(system_download(system));
    YOKE_TRY(energies);
    return course->by_tree ? barnes_hut_report(&course->tree, run) : YOKE_OK;
}

yoke_status nbody_simulate(struct run *run, const struct simulation *simulation,
                           struct rows *bodies)
{
    struct course course = {
        run, {.simulation = simulation, .bodies = bodies}, .by_tree = simulation->method == TREE};
    const yoke_status status = run_course(&course);
    pool_free(&course.system.pool);
    return status;
}
