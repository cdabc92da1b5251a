#include "apps/cardiac/pace.h"

#include "apps/cardiac/maps.h"
#include "apps/common/restart.h"
#include "apps/common/vtk.h"

#include <math.h>

/* With nothing to record, failures are looked for after about so many node-steps, within limits. */
static const double SURVEY_WORK = 2e9;
enum { SOONEST_SURVEY = 512, LATEST_SURVEY = 8192 };

static bool is_lone(const struct pacing *pacing)
{
    return pacing->tissue.args.ring > 0;
}

static double iteration_ms(const struct pacing *pacing)
{
    return pacing->tissue.args.dt * pacing->tissue.args.steps;
}

/* The default is a round number, so that samples fall on round times. */
static yoke_status choose_dt(struct pacing *pacing)
{
    const struct heart *heart = pacing->heart;
    const struct cell_model *model = &CELL_MODELS[heart->model];
    const double limit = pacing->tissue.longest_dt;
    const double most = fmin(model->usual_steps[heart->solver], limit) * (1 + 1e-9);
    const double power = pow(10, floor(log10(most)));
    const double shown = pow(10, 2 - floor(log10(limit)));
    YOKE_REQUIRE(heart->dt <= limit, YOKE_ERR_INPUT,
                 "a time step of %g ms is unstable; the limit is %g ms for %s under %s%s",
                 heart->dt, floor(limit * shown * (1 + 1e-12)) / shown, model->name,
                 SOLVER_NAMES[heart->solver],
                 limit < model->longest_steps[heart->solver] ? " on this grid" : "");
    pacing->tissue.args.dt = given_or(heart->dt, power * (most >= 5 * power   ? 5
                                                          : most >= 2 * power ? 2
                                                                              : 1));
    return YOKE_OK;
}

static yoke_status plan(struct pacing *pacing, struct pool *pool)
{
    const struct heart *heart = pacing->heart;
    struct cardiac_args *args = &pacing->tissue.args;
    YOKE_TRY(choose_dt(pacing));
    pacing->sample_every = steps_for(heart->sample, args->dt);
    if (is_lone(pacing)) {
        YOKE_REQUIRE(pacing->sample_every <= INT16_MAX, YOKE_ERR_INPUT,
                     "a lone cell needs a sample every %d steps; lower --sample", INT16_MAX);
        args->steps = (int)pacing->sample_every;
        pacing->sample_every = 1;
    }
    pacing->iterations = steps_for(
        given_or((double)pacing->request->steps * args->dt, heart->duration), iteration_ms(pacing));
    pacing->snapshot_every =
        pacing->sample_every *
        steps_for(pacing->snapshot_ms, (double)pacing->sample_every * iteration_ms(pacing));
    YOKE_REQUIRE(
        !pacing->snapshots ||
            (!is_lone(pacing) && pacing->iterations / pacing->snapshot_every <= MOST_SNAPSHOTS),
        YOKE_ERR_INPUT, "snapshots are of tissue, and at most %d; raise --snapshot-every",
        MOST_SNAPSHOTS);
    pacing->beat = beat_begin(heart);
    return series_create(&pacing->traces, pool,
                         pacing->request->table ? pacing->iterations / pacing->sample_every + 1 : 1,
                         is_lone(pacing) ? 3 : 1 + heart->probe_count + heart->electrode_count);
}

/* ---- Recording ---- */

static void record_cell(struct pacing *pacing)
{
    double *row = series_row(&pacing->traces, pacing->request->table ? pacing->drained : 0);
    row[0] = (double)pacing->drained * iteration_ms(pacing);
    row[1] = pacing->beat.voltage;
    row[2] = pacing->beat.calcium;
}

struct ring {
    double steps, trace[RING][2];
};

/* Its steps say where the next sample goes. */
static yoke_status check_ring(const struct pacing *pacing, int64_t iteration)
{
    struct ring clock;
    YOKE_TRY(yoke_array_read(pacing->tissue.clocks, 0, 1, &clock));
    REQUIRE_SOUND(pacing->run->restart.path,
                  clock.steps == (double)iteration * pacing->tissue.args.steps, "clocks");
    return YOKE_OK;
}

static yoke_status drain_ring(struct pacing *pacing, int64_t iteration)
{
    struct ring clock;
    YOKE_TRY(yoke_array_read(pacing->tissue.clocks, 0, 1, &clock));
    while (pacing->drained < iteration) {
        const double *sample = clock.trace[pacing->drained++ % RING];
        beat_add(&pacing->beat, pacing->heart, (double)pacing->drained * iteration_ms(pacing),
                 iteration_ms(pacing), sample);
        record_cell(pacing);
    }
    return isnan(pacing->beat.voltage) ? tissue_survey(&pacing->tissue, nullptr) : YOKE_OK;
}

static yoke_status record_tissue(struct pacing *pacing, int64_t step)
{
    const struct heart *heart = pacing->heart;
    double *row = series_row(&pacing->traces, step / pacing->sample_every);
    row[0] = (double)step * iteration_ms(pacing);
    YOKE_TRY(tissue_survey(&pacing->tissue, row + 1 + heart->probe_count));
    for (int p = 0; p < heart->probe_count; p++)
        YOKE_TRY(tissue_mark(&pacing->tissue, heart->probes[p], VOLTAGE, &row[1 + p]));
    return YOKE_OK;
}

/* Give the devices the stimuli as they now stand. One whose trigger has not fired is held off. */
static yoke_status write_stimuli(const struct pacing *pacing)
{
    struct cardiac_table table = pacing->heart->table;
    for (int s = 0; s < pacing->heart->stimulus_count; s++)
        if (pacing->heart->triggers[s] >= 0)
            table.stimuli[s].start += given_or(pacing->triggered[s], INFINITY);
    return yoke_array_write(pacing->tissue.table, 0, 1, &table);
}

static yoke_status watch_triggers(struct pacing *pacing, int64_t step)
{
    for (int s = 0; s < pacing->heart->stimulus_count; s++) {
        double duration = 0;
        if (pacing->heart->triggers[s] >= 0 && pacing->triggered[s] == 0)
            YOKE_TRY(tissue_mark(&pacing->tissue, pacing->heart->triggers[s], DURATION, &duration));
        if (duration == 0)
            continue;
        pacing->triggered[s] = (double)step * iteration_ms(pacing);
        YOKE_TRY(write_stimuli(pacing));
    }
    return YOKE_OK;
}

static int64_t survey_every(const struct pacing *pacing)
{
    const double steps =
        fmax(SOONEST_SURVEY, fmin(LATEST_SURVEY, SURVEY_WORK / (double)pacing->tissue.args.nodes));
    return pacing->snapshots
               ? pacing->snapshot_every
               : pacing->sample_every * steps_for(steps, (double)pacing->sample_every);
}

static int64_t visit_every(const struct pacing *pacing)
{
    bool sampled = pacing->request->table;
    for (int s = 0; s < pacing->heart->stimulus_count; s++)
        sampled |= pacing->heart->triggers[s] >= 0;
    return is_lone(pacing) ? RING : sampled ? pacing->sample_every : survey_every(pacing);
}

static yoke_status visit(void *context, bool *ended)
{
    struct pacing *pacing = context;
    const int64_t step = pacing->run->loop_step;
    *ended = false;
    if (is_lone(pacing))
        return drain_ring(pacing, step);
    if (pacing->request->table)
        YOKE_TRY(record_tissue(pacing, step));
    else if (step > 0 && step % survey_every(pacing) == 0)
        YOKE_TRY(tissue_survey(&pacing->tissue, nullptr));
    if (pacing->snapshots && step % pacing->snapshot_every == 0)
        YOKE_TRY(maps_snapshot(&pacing->tissue, pacing->snapshots, step / pacing->snapshot_every,
                               (double)pacing->snapshot_every * iteration_ms(pacing)));
    return watch_triggers(pacing, step);
}

/* ---- Running ---- */

static void describe(const struct pacing *pacing)
{
    const struct heart *heart = pacing->heart;
    const int64_t *size = heart->regions.size;
    const int64_t steps = pacing->iterations * pacing->tissue.args.steps;
    struct run *run = pacing->run;
    run->problem =
        json_pack("{ss ss sf sf sf sf s[III] sI sb sf}", "model", CELL_MODELS[heart->model].name,
                  "solver", SOLVER_NAMES[heart->solver], "dx", heart->regions.spacing, "dt",
                  pacing->tissue.args.dt, "sample", heart->sample, "cycle", heart->cycle, "size",
                  (json_int_t)size[0], (json_int_t)size[1], (json_int_t)size[2], "checksum",
                  (json_int_t)heart->checksum, "traces", pacing->request->table != nullptr,
                  "snapshot_every", pacing->snapshots ? pacing->snapshot_ms : 0);
    run->parameters =
        json_pack("{sI sI sf}", "nodes", (json_int_t)pacing->tissue.args.nodes, "steps",
                  (json_int_t)steps, "duration", (double)steps * pacing->tissue.args.dt);
    run->unit = "node-steps/s";
}

static yoke_status write_traces(const struct pacing *pacing)
{
    const struct heading of_cell[] = {
        {"time_ms", nullptr, 1}, {"V_mV", nullptr, 1}, {"Cai_mM", nullptr, 1}, {0}};
    const struct heading of_tissue[] = {{"time_ms", nullptr, 1},
                                        {"probe", "_mV", pacing->heart->probe_count},
                                        {"ecg", "_mV", pacing->heart->electrode_count},
                                        {0}};
    return series_write(&pacing->traces, pacing->request->table,
                        is_lone(pacing) ? of_cell : of_tissue);
}

yoke_status pacing_run(struct pacing *pacing, struct pool *pool)
{
    struct run *run = pacing->run;
    YOKE_TRY(plan(pacing, pool));
    describe(pacing);
    struct field fields[TISSUE_FIELDS + 3] = {
        series_field(&pacing->traces, "traces", pacing->request->table ? pacing->sample_every : 0),
        series_field(
            &(struct series){1, sizeof pacing->beat / sizeof(double), (double *)&pacing->beat},
            "beat", 0),
        series_field(&(struct series){1, CARDIAC_MOST_STIMULI, pacing->triggered}, "triggered", 0)};
    tissue_fields(&pacing->tissue, fields + 3);
    const struct state state = {run->app, run->problem, fields, TISSUE_FIELDS + 3};
    int64_t step = 0;
    YOKE_TRY(restart_load(run, &state, pacing->iterations, &step));
    if (run->restart.exists && is_lone(pacing))
        YOKE_TRY(check_ring(pacing, step));
    run->work = (double)pacing->tissue.args.nodes * pacing->tissue.args.steps *
                (double)(pacing->iterations - step);
    pacing->drained = step - step % RING;
    YOKE_TRY(write_stimuli(pacing));
    if (step == 0 && is_lone(pacing))
        record_cell(pacing);
    else if (step == 0)
        YOKE_TRY(visit(pacing, &(bool){false}));

    YOKE_TRY(restart_repeat_until(run, &state, tissue_loop(&pacing->tissue), &step,
                                  pacing->iterations,
                                  (struct ending){visit, pacing, visit_every(pacing)}));
    YOKE_TRY(is_lone(pacing) ? drain_ring(pacing, step) : tissue_survey(&pacing->tissue, nullptr));
    return write_traces(pacing);
}
