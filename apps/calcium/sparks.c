#include "apps/calcium/sparks.h"

#include "apps/common/options.h"
#include "apps/common/restart.h"

#include <math.h>

static const double IONS_PER_UM_NM3 = 6.02214076e-7;
static const double SCAN_WIDTH = 400; /* nm, about that of a confocal microscope's focus */

/* An ensemble's stack is large enough to be worth dividing. Its size depends on no device, so that
 * it can be resumed on any. */
enum { STACK_VOXELS = 1 << 24, MOST_SLOTS = 64 };
enum { TIME, FLUORESCENCE, OPEN, RELEASED, TRACES };

/* ---- One run's traces ---- */

static bool is_traced(const struct sparks *sparks)
{
    return sparks->request->table && !sparks->ensemble;
}

static yoke_status record_scan(const struct sparks *sparks, double row[])
{
    const struct stack *stack = &sparks->stack;
    const struct layout *layout = stack->layout;
    const int64_t *size = layout->regions.size;
    const double *fields = nullptr;
    YOKE_TRY(stack_plane(stack, stack->slow[0], layout->cleft, true, &fields));
    const uint8_t *regions = layout->regions.at + layout->cleft * size[0] * size[1];
    const int64_t margin =
        (int64_t)fmax(0, ((double)size[1] - fmax(1, SCAN_WIDTH / layout->regions.spacing)) / 2);
    for (int64_t x = 0; x < size[0]; x++) {
        double sum = 0;
        double count = 0;
        for (int64_t voxel = x + margin * size[0]; voxel < (size[1] - margin) * size[0];
             voxel += size[0]) {
            sum += fields[layout->pitch + voxel];
            count += regions[voxel] <= CLEFT;
        }
        row[x] = sum / count / stack->scheme->gating.slow_rest[FLUO];
    }
    return YOKE_OK;
}

static yoke_status record_probes(const struct sparks *sparks, double row[])
{
    const struct stack *stack = &sparks->stack;
    const struct points *probes = &sparks->setting->probes;
    const int64_t plane = voxels_stride(&stack->layout->regions, 2);
    for (int p = 0; p < probes->count; p++) {
        const int64_t voxel = voxels_find(&stack->layout->regions, probes->at[p]);
        const double *fields = nullptr;
        YOKE_REQUIRE(voxel >= 0, YOKE_ERR_INPUT,
                     "probe %d is outside the box, once that is rounded to voxels", p + 1);
        YOKE_TRY(stack_plane(stack, stack->fast[0], voxel / plane, true, &fields));
        row[p] = fields[voxel % plane];
    }
    return YOKE_OK;
}

/* ---- Measuring ---- */

/* From the last survey. `row` gets the traces. */
static yoke_status measure(const struct sparks *sparks, struct spark *spark, int64_t step,
                           double row[TRACES])
{
    const struct stack *stack = &sparks->stack;
    const struct layout *layout = stack->layout;
    const struct calcium_gating *gating = &stack->scheme->gating;
    const struct calcium_sums sums = stack_sums(stack, (int64_t)spark->slot);
    const double steps = (double)step - spark->began;
    row[TIME] = spark->duration = steps * gating->step;
    YOKE_REQUIRE(isfinite(sums.cytosol + sums.sr), YOKE_ERR_RUN,
                 "run %.0f has a concentration that is not finite by %g ms; lower --dt",
                 spark->number, row[TIME]);
    if (steps == 0) {
        spark->calcium = sums.cytosol + sums.sr;
        spark->sr = sums.sr;
    }
    const double rest =
        gating->slow_rest[FLUO] * (double)(layout->counts[OPEN_CYTOSOL] + layout->counts[CLEFT]);
    row[FLUORESCENCE] = rest > 0 ? sums.fluo / rest : 1;
    row[RELEASED] = spark->released =
        (spark->sr - sums.sr) * pow(layout->regions.spacing, 3) * IONS_PER_UM_NM3;
    spark->drift = spark->calcium > 0 ? fabs((sums.cytosol + sums.sr) / spark->calcium - 1) : 0;
    if (row[FLUORESCENCE] - 1 > spark->amplitude + 1e-12) {
        spark->amplitude = row[FLUORESCENCE] - 1;
        spark->rise = row[TIME];
    }
    spark->sparked = spark->amplitude >= sparks->setting->threshold;

    const struct calcium_channel *channels = nullptr;
    YOKE_TRY(stack_channels(stack, (int64_t)spark->slot, &channels));
    const double before = spark->open_steps;
    row[OPEN] = spark->openings = spark->open_steps = 0;
    for (int c = 0; c < gating->channels; c++) {
        row[OPEN] += channels[c].open;
        spark->openings += channels[c].openings;
        spark->open_steps += channels[c].open_steps;
    }
    spark->active = spark->open_steps > before ? row[TIME] : spark->active;
    spark->open_fraction = spark->open_steps / fmax(1, steps * gating->channels);
    return YOKE_OK;
}

static yoke_status sample_single(const struct sparks *sparks, int64_t step)
{
    const bool due = step % sparks->sample_every == 0;
    const bool traced = due && is_traced(sparks);
    double *row =
        traced ? series_row(&sparks->traces, step / sparks->sample_every) : (double[TRACES]){};
    YOKE_TRY(stack_survey(&sparks->stack));
    YOKE_TRY(measure(sparks, spark_of(sparks, 0), step, row));
    if (traced)
        YOKE_TRY(record_probes(sparks, row + TRACES));
    return due && sparks->request->output.picture
               ? record_scan(sparks, series_row(&sparks->scan, step / sparks->sample_every))
               : YOKE_OK;
}

/* ---- An ensemble ---- */

static bool is_running(const struct spark *spark)
{
    return spark->number > 0 && spark->slot >= 0;
}

static yoke_status begin_run(const struct sparks *sparks, int64_t run, int64_t slot, int64_t step)
{
    if (run < sparks->runs)
        *spark_of(sparks, run) =
            (struct spark){(double)run + 1, .slot = (double)slot, .began = (double)step};
    return stack_assign(&sparks->stack, slot, run < sparks->runs ? run + 1 : 0);
}

/* Put the runs that begin at this step at rest, and measure that. */
static yoke_status measure_new(const struct sparks *sparks, int64_t step)
{
    YOKE_TRY(stack_begin(&sparks->stack));
    YOKE_TRY(stack_survey(&sparks->stack));
    for (int64_t run = 0; run < sparks->runs; run++)
        if (is_running(spark_of(sparks, run)) && spark_of(sparks, run)->began == (double)step)
            YOKE_TRY(measure(sparks, spark_of(sparks, run), step, (double[TRACES]){}));
    return YOKE_OK;
}

static yoke_status sample_ensemble(const struct sparks *sparks, int64_t step, bool *ended)
{
    int64_t begun = 0;
    while (begun < sparks->runs && spark_of(sparks, begun)->number > 0)
        begun++;
    int64_t next = begun;
    *ended = true;
    YOKE_TRY(stack_survey(&sparks->stack));
    for (int64_t run = 0; run < begun; run++) {
        struct spark *spark = spark_of(sparks, run);
        if (!is_running(spark))
            continue;
        double row[TRACES];
        YOKE_TRY(measure(sparks, spark, step, row));
        const bool quiet = row[OPEN] == 0 &&
                           spark->duration - spark->active >= sparks->setting->quiet * (1 - 1e-9);
        const bool over = quiet || (double)step - spark->began >= (double)sparks->steps;
        *ended &= over && next >= sparks->runs;
        if (!over)
            continue;
        YOKE_TRY(begin_run(sparks, next++, (int64_t)spark->slot, step));
        spark->slot = -1;
    }
    return next > begun && begun < sparks->runs ? measure_new(sparks, step) : YOKE_OK;
}

/* ---- Running ---- */

static yoke_status visit(void *context, bool *ended)
{
    const struct sparks *sparks = context;
    const int64_t step = sparks->run->loop_step;
    return sparks->ensemble ? sample_ensemble(sparks, step, ended) : sample_single(sparks, step);
}

static void describe(const struct sparks *sparks)
{
    const struct setting *setting = sparks->setting;
    const struct scheme *scheme = sparks->stack.scheme;
    const struct layout *layout = sparks->stack.layout;
    sparks->run->problem =
        json_pack("{sf sf sf sI sI sb sb si sI sI}", "dx", setting->dx, "dt", scheme->dt, "sample",
                  setting->sample, "seed", (json_int_t)scheme->gating.seed, "runs",
                  (json_int_t)sparks->runs, "traces", is_traced(sparks), "scan",
                  sparks->request->output.picture != nullptr, "channels", setting->channel_count,
                  "steps_of_a_run", (json_int_t)(sparks->ensemble ? sparks->steps : 0), "checksum",
                  (json_int_t)setting->checksum);
    sparks->run->parameters =
        json_pack("{sI si sI}", "voxels", (json_int_t)voxels_count(&layout->regions), "substeps",
                  ROUNDS * scheme->slow_every, "steps", (json_int_t)sparks->steps);
    sparks->run->unit = "voxel-steps/s";
}

static double steps_taken(const struct sparks *sparks, int64_t step)
{
    double steps = sparks->ensemble ? 0 : (double)step;
    for (int64_t run = 0; sparks->ensemble && run < sparks->runs; run++)
        steps += round(spark_of(sparks, run)->duration / sparks->stack.scheme->step);
    return steps;
}

static yoke_status prepare(struct sparks *sparks, struct pool *pool, const struct layout *layout,
                           const struct scheme *scheme)
{
    const struct request *request = sparks->request;
    sparks->sample_every = steps_for(sparks->setting->sample, scheme->step);
    sparks->steps = request->steps ?: steps_for(sparks->setting->duration, scheme->step);
    const int64_t rows = sparks->steps / sparks->sample_every + 1;
    YOKE_TRY(
        series_create(&sparks->all, pool, sparks->runs, sizeof(struct spark) / sizeof(double)));
    YOKE_TRY(series_create(&sparks->traces, pool, is_traced(sparks) ? rows : 1,
                           TRACES + sparks->setting->probes.count));
    YOKE_TRY(series_create(&sparks->scan, pool, request->output.picture ? rows : 1,
                           layout->regions.size[0]));
    const double slots = fmin(fmin((double)sparks->runs, MOST_SLOTS),
                              ceil((double)STACK_VOXELS / (double)voxels_count(&layout->regions)));
    return stack_create(&sparks->stack, pool, sparks->run->runtime, layout, scheme, (int64_t)slots);
}

static yoke_status check_resumed(const struct sparks *sparks, int64_t step)
{
    const char *path = sparks->run->restart.path;
    for (int64_t run = 0; run < sparks->runs; run++) {
        const struct spark *spark = spark_of(sparks, run);
        REQUIRE_SOUND(
            path,
            (spark->number == (double)run + 1 || (spark->number == 0 && run > 0)) &&
                is_whole(spark->slot, -sparks->ensemble, (double)sparks->stack.slots - 1) &&
                is_whole(spark->began, 0, (double)step) &&
                is_whole(round(spark->duration / sparks->stack.scheme->step), 0, (double)step),
            "runs");
    }
    return stack_check(&sparks->stack, path);
}

static yoke_status write_table(const struct sparks *sparks)
{
    const struct heading of_runs[] = {{"run", nullptr, 1},           {"spark", nullptr, 1},
                                      {"amplitude", nullptr, 1},     {"rise_ms", nullptr, 1},
                                      {"duration_ms", nullptr, 1},   {"openings", nullptr, 1},
                                      {"released_ions", nullptr, 1}, {0}};
    const struct heading of_times[] = {{"time_ms", nullptr, 1},
                                       {"F_F0", nullptr, 1},
                                       {"open", nullptr, 1},
                                       {"released_ions", nullptr, 1},
                                       {"probe", "_uM", sparks->setting->probes.count},
                                       {0}};
    return series_write(sparks->ensemble ? &sparks->all : &sparks->traces, sparks->request->table,
                        sparks->ensemble ? of_runs : of_times);
}

yoke_status sparks_run(struct sparks *sparks, struct pool *pool, const struct layout *layout,
                       const struct scheme *scheme)
{
    struct run *run = sparks->run;
    YOKE_TRY(prepare(sparks, pool, layout, scheme));
    describe(sparks);
    struct field fields[STACK_FIELDS + 3] = {
        series_field(&sparks->all, "runs", 0),
        series_field(&sparks->traces, "traces", is_traced(sparks) ? sparks->sample_every : 0),
        series_field(&sparks->scan, "scan",
                     sparks->request->output.picture ? sparks->sample_every : 0)};
    stack_fields(&sparks->stack, fields + 3);
    const struct state state = {run->app, run->problem, fields, STACK_FIELDS + 3};
    const int64_t last = sparks->ensemble ? MOST_STEPS : sparks->steps;
    int64_t step = 0;
    YOKE_TRY(restart_load(run, &state, last, &step));
    if (run->restart.exists)
        YOKE_TRY(check_resumed(sparks, step));
    for (int64_t slot = 0; step == 0 && slot < sparks->stack.slots; slot++)
        YOKE_TRY(begin_run(sparks, slot, slot, 0));
    if (step == 0)
        YOKE_TRY(sparks->ensemble ? measure_new(sparks, 0) : stack_begin(&sparks->stack));
    if (step == 0 && !sparks->ensemble)
        YOKE_TRY(sample_single(sparks, 0));

    const double before = steps_taken(sparks, step);
    bool running = false;
    for (int64_t r = 0; r < sparks->runs; r++)
        running |= is_running(spark_of(sparks, r));
    if (running)
        YOKE_TRY(restart_repeat_until(run, &state, stack_loop(&sparks->stack), &step, last,
                                      (struct ending){visit, sparks, sparks->sample_every}));
    if (!sparks->ensemble && step % sparks->sample_every != 0)
        YOKE_TRY(sample_single(sparks, step));
    run->work = (steps_taken(sparks, step) - before) * ROUNDS * scheme->slow_every *
                (double)voxels_count(&layout->regions);
    return write_table(sparks);
}
