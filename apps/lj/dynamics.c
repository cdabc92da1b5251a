#include "apps/lj/dynamics.h"

#include "apps/common/guard.h"
#include "apps/common/restart.h"
#include "apps/common/series.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

/* A stretch of steps may have to be taken again. */
enum { STRETCH_ATOM_STEPS = 1 << 29, SHORTEST_STRETCH = 24, LONGEST_STRETCH = 1000 };

enum { STEP, TEMPERATURE, POTENTIAL, KINETIC, TOTAL, PRESSURE, COLUMNS };
static const struct heading HEADINGS[] = {{"step", nullptr, 1},
                                          {"temperature", nullptr, 1},
                                          {"potential_energy", nullptr, 1},
                                          {"kinetic_energy", nullptr, 1},
                                          {"total_energy", nullptr, 1},
                                          {"pressure", nullptr, 1},
                                          {0}};

struct course {
    const struct plan *plan;
    struct dynamics dynamics;
    double force_unit;
    double thermo[COLUMNS];
    bool headed;
    struct series table;
    struct extent extent;
    struct ledger trajectory;
    struct field fields[3];
    struct state state;
};

yoke_status dynamics_repeat(const struct dynamics *dynamics, yoke_loop loop, int64_t *done)
{
    struct run *run = dynamics->run;
    run->loop_step = dynamics->step;
    loop.more = (dynamics->steps - dynamics->step) / loop.steps - loop.iterations;
    loop.interrupt = run->restart.path ? restart_is_due : nullptr;
    loop.interrupt_context = &run->restart;
    YOKE_TRY(yoke_repeat(&loop, done));
    *done *= loop.steps;
    return YOKE_OK;
}

yoke_status dynamics_runaway(const struct dynamics *dynamics, int64_t index, int64_t step)
{
    int64_t id = atoms_label(dynamics->atoms, index).id;
    yoke_broadcast(0, &id, sizeof id);
    return YOKE_FAIL(YOKE_ERR_RUN,
                     "atom %" PRId64 " ran away in step %" PRId64 ", moving over half the cutoff; "
                     "lower --dt, or move apart any atoms that overlap",
                     id, step);
}

/* ---- Records ---- */

static yoke_status measure(struct course *course)
{
    struct dynamics *dynamics = &course->dynamics;
    const struct sample *sample = &dynamics->atoms->sample;
    struct lj_sums sums;
    YOKE_TRY(course->plan->method->measure(dynamics, &sums));
    double *thermo = course->thermo;
    thermo[STEP] = (double)dynamics->step;
    thermo[POTENTIAL] = course->force_unit * sums.energy / 24;
    thermo[KINETIC] = sample->mass * sums.speed2 / 2;
    thermo[TOTAL] = thermo[POTENTIAL] + thermo[KINETIC];
    thermo[TEMPERATURE] = 2 * thermo[KINETIC] / fmax(1, 3 * (double)sample->count - 3);
    thermo[PRESSURE] =
        (2 * thermo[KINETIC] + course->force_unit * sums.virial / 2) / (3 * box_volume(sample));
    YOKE_REQUIRE(isfinite(thermo[TOTAL] + thermo[PRESSURE]), YOKE_ERR_RUN,
                 "the energy at step %" PRId64
                 " is not finite: two atoms are at one place, perhaps "
                 "on opposite faces of the box",
                 dynamics->step);
    return YOKE_OK;
}

static void record_thermo(struct course *course)
{
    const int64_t every = course->plan->thermo_every;
    const double *thermo = course->thermo;
    if (course->plan->table)
        memcpy(series_row(&course->table, (course->dynamics.step + every - 1) / every), thermo,
               sizeof course->thermo);
    if (course->dynamics.run->quiet || yoke_rank() > 0)
        return;
    guard_show_progress(nullptr);
    for (int c = 0; !course->headed && c < COLUMNS; c++)
        printf("%*s%s", c ? 18 : 10, HEADINGS[c].before, c + 1 < COLUMNS ? "" : "\n");
    course->headed = true;
    printf("%10" PRId64, course->dynamics.step);
    for (int c = STEP + 1; c < COLUMNS; c++)
        printf(" %17.10g", thermo[c]);
    puts(course->dynamics.step == course->dynamics.steps ? "\n" : "");
    fflush(stdout);
}

/* Straight after measuring: bring back the atoms, with the velocities and forces of this step. */
static yoke_status fetch_for_output(struct course *course)
{
    struct dynamics *dynamics = &course->dynamics;
    const struct atoms *atoms = dynamics->atoms;
    YOKE_TRY(course->plan->method->fetch(dynamics, true));
    const double kick = lj_lag(dynamics->step) * dynamics->mover.kick;
    for (int64_t i = 0; atoms->at && i < atoms->sample.count; i++)
        for (int k = 0; k < 3; k++) {
            atoms->at[i].velocity[k] += kick * atoms->forces[i][k];
            atoms->forces[i][k] *= course->force_unit;
        }
    return YOKE_OK;
}

/* A signal waits for the frame to be whole. */
static yoke_status record_frame(struct course *course)
{
    const struct dynamics *dynamics = &course->dynamics;
    YOKE_TRY(fetch_for_output(course));
    if (yoke_rank() > 0)
        return YOKE_OK;
    guard_defer_stops(true);
    const yoke_status status = atoms_dump(dynamics->atoms, &course->trajectory, dynamics->step);
    guard_defer_stops(dynamics->run->restart.path != nullptr);
    return status;
}

/* With `again`, the step is one that a checkpoint has the records of. */
static yoke_status record(struct course *course, bool again)
{
    const struct plan *plan = course->plan;
    const int64_t step = course->dynamics.step;
    const bool thermo = step % plan->thermo_every == 0 || step == plan->steps;
    const bool frame = plan->trajectory && step % plan->frame_every == 0 && !again;
    if (thermo || frame)
        YOKE_TRY(measure(course));
    if (thermo)
        record_thermo(course);
    return frame ? record_frame(course) : YOKE_OK;
}

/* ---- Steps ---- */

static yoke_status save_if_due(struct course *course)
{
    struct dynamics *dynamics = &course->dynamics;
    struct run *run = dynamics->run;
    if (!run->restart.path)
        return YOKE_OK;
    double due = dynamics->step == dynamics->steps || restart_is_due(&run->restart);
    yoke_combine(&due, 1, YOKE_MAX);
    if (due == 0)
        return YOKE_OK;
    YOKE_TRY(course->plan->method->fetch(dynamics, false));
    YOKE_TRY(ledger_flush(&course->trajectory));
    return restart_save(run, &course->state, dynamics->step);
}

static int64_t next_stop(const struct course *course)
{
    const struct plan *plan = course->plan;
    const int64_t step = course->dynamics.step;
    int64_t stop = step - step % plan->thermo_every + plan->thermo_every;
    const int64_t frame = step - step % plan->frame_every + plan->frame_every;
    stop = plan->trajectory && frame < stop ? frame : stop;
    stop = stop < plan->steps ? stop : plan->steps;
    const double longest = fmax(
        SHORTEST_STRETCH,
        fmin(LONGEST_STRETCH, STRETCH_ATOM_STEPS / (double)course->dynamics.atoms->sample.count));
    return step + (int64_t)ceil((double)(stop - step) / ceil((double)(stop - step) / longest));
}

static yoke_status take_steps(struct course *course)
{
    struct dynamics *dynamics = &course->dynamics;
    struct run *run = dynamics->run;
    run->restart.due = run_clock() + run->restart.every;
    YOKE_TRY(course->plan->method->open(dynamics));
    YOKE_TRY(record(course, course->extent.bytes > 0 || dynamics->step > 0));
    do {
        const int64_t before = dynamics->step;
        if (before < dynamics->steps)
            YOKE_TRY(course->plan->method->advance(dynamics, next_stop(course)));
        if (dynamics->step > before)
            YOKE_TRY(record(course, false));
        YOKE_TRY(save_if_due(course));
    } while (dynamics->step < dynamics->steps);
    return YOKE_OK;
}

static void set_constants(struct course *course)
{
    const struct plan *plan = course->plan;
    struct dynamics *dynamics = &course->dynamics;
    const struct sample *sample = &dynamics->atoms->sample;
    const double cutoff2 = plan->cutoff * plan->cutoff;
    const double kept = plan->damping > 0 ? exp(-plan->dt / plan->damping) : 1;
    course->force_unit = 48 * sample->epsilon * pow(sample->sigma, 12);
    dynamics->force = (struct lj_force){cutoff2, 0.5 / pow(sample->sigma, 6)};
    dynamics->mover = (struct lj_mover){plan->dt,
                                        course->force_unit * plan->dt / sample->mass,
                                        cutoff2 / 4,
                                        kept,
                                        sqrt((1 - kept * kept) * plan->temperature / sample->mass),
                                        (uint64_t)plan->seed};
}

static yoke_status prepare(struct course *course)
{
    const struct plan *plan = course->plan;
    struct run *run = course->dynamics.run;
    struct atoms *atoms = course->dynamics.atoms;
    set_constants(course);
    if (atoms->at && (plan->trajectory || plan->data_file))
        POOL_NEW(&atoms->pool, atoms->forces, atoms->sample.count);
    course->trajectory = (struct ledger){plan->trajectory, .extent = &course->extent};
    course->fields[0] = (struct field){
        "atoms", nullptr, 6, 1, atoms->sample.count, 6, sizeof(double), .host = atoms->at};
    course->fields[1] = (struct field){
        "trajectory", nullptr, 2, 1, 1, 2, sizeof(double), true, .host = &course->extent};
    if (plan->table) {
        YOKE_TRY(series_create(&course->table, &atoms->pool,
                               (plan->steps + plan->thermo_every - 1) / plan->thermo_every + 1,
                               COLUMNS));
        course->fields[2] = series_field(&course->table, "thermo", plan->thermo_every);
    }
    course->state = (struct state){run->app, run->problem, course->fields, plan->table ? 3 : 2};
    YOKE_TRY(restart_load(run, &course->state, plan->steps, &course->dynamics.step));
    for (int64_t i = 0; run->restart.exists && atoms->at && i < atoms->sample.count; i++)
        for (int k = 0; k < 3; k++) /* Wrapping would hide it. */
            REQUIRE_SOUND(run->restart.path,
                          fabs(atoms->at[i].position[k] - atoms->sample.low[k]) <
                              0x1p40 * box_side(&atoms->sample, k),
                          "atoms");
    run->last_step = plan->steps;
    run->work = (double)atoms->sample.count * (double)(plan->steps - course->dynamics.step);
    return plan->trajectory && yoke_rank() == 0 ? ledger_check(&course->trajectory) : YOKE_OK;
}

/* Rounding grows by about e^5 in a unit of time, until two runs differ by the fluctuations. */
static yoke_status report(const struct course *course)
{
    const struct sample *sample = &course->dynamics.atoms->sample;
    const double *thermo = course->thermo;
    const double count = (double)sample->count;
    const double speed = sqrt(fmax(sample->epsilon, thermo[TEMPERATURE]) / sample->mass);
    const double time = thermo[STEP] * course->plan->dt * speed / sample->sigma;
    const double energy = (fabs(thermo[POTENTIAL]) + thermo[KINETIC]) *
                          fmin(1e-11 * exp(fmin(6 * time, 50)), 2 / sqrt(count));
    const double tolerances[COLUMNS] = {0,      energy / count, energy,
                                        energy, energy,         3 * energy / box_volume(sample)};
    for (int c = STEP + 1; c < COLUMNS; c++)
        YOKE_TRY(run_result(course->dynamics.run, HEADINGS[c].before, thermo[c], tolerances[c]));
    return run_result(course->dynamics.run, "list_builds", (double)course->dynamics.list_builds,
                      NAN);
}

static yoke_status run_course(struct course *course)
{
    const struct plan *plan = course->plan;
    const struct dynamics *dynamics = &course->dynamics;
    YOKE_TRY(prepare(course));
    if (plan->trajectory && yoke_rank() == 0 && course->extent.bytes > 0)
        YOKE_TRY(ledger_rewind(&course->trajectory));
    guard_defer_stops(dynamics->run->restart.path != nullptr);
    const yoke_status status = take_steps(course);
    guard_defer_stops(false);
    YOKE_TRY(status);
    YOKE_TRY(ledger_flush(&course->trajectory));
    YOKE_TRY(series_write(&course->table, plan->table, HEADINGS));
    if (plan->data_file) {
        YOKE_TRY(fetch_for_output(course));
        YOKE_TRY(atoms_write(dynamics->atoms, plan->data_file, dynamics->step));
    }
    return report(course);
}

yoke_status dynamics_run(struct run *run, const struct plan *plan, struct atoms *atoms)
{
    struct course course = {plan, .dynamics = {run, atoms, .steps = plan->steps}};
    const yoke_status status = run_course(&course);
    ledger_close(&course.trajectory);
    return status;
}
