/* yoke calcium: its options and its results. */
#include "apps/calcium/fields.h"
#include "apps/calcium/sparks.h"
#include "apps/commands.h"
#include "apps/common/options.h"
#include "apps/common/picture.h"
#include "apps/common/restart.h"

#include <math.h>

static const char opening_case[] = {
#embed "cases/opening.json" suffix(, 0)
};
static const char spark_case[] = {
#embed "cases/spark.json" suffix(, 0)
};
static const char wave_case[] = {
#embed "cases/wave.json" suffix(, 0)
};

enum { OPENING, SPARK };
static const char *const CASE_NAMES[] = {"opening", "spark", "wave", nullptr};
static const char *const CASE_TEXTS[] = {opening_case, spark_case, wave_case};

enum { MOST_RUNS = 100000 };

struct calcium {
    struct request request;
    int64_t runs, ryrs, seed;
    struct pool pool;
    struct document document;
    struct setting setting;
    struct layout layout;
    struct scheme scheme;
    struct sparks sparks;
};

enum { KEY_RUNS = KEY_OF_APP, KEY_RYRS, KEY_SEED };

static const struct argp_option OPTIONS[] = {
    {"case", KEY_CASE, "NAME", 0,
     "In place of a file: opening (the default), spark (that of --runs) or wave", 0},
    {"dx", KEY_DX, "NM", 0, "The side of a voxel (12)", 0},
    {"dt", KEY_DT, "MS", 0, "The time step of diffusion (a stable one)", 0},
    {"duration", KEY_DURATION, "MS", 0, "The time to simulate", 0},
    {"steps", KEY_STEPS, "N", 0, "Or that many steps of gating, each of about ten of diffusion", 0},
    {"ryrs", KEY_RYRS, "N", 0, "Channels in each unit (49)", 0},
    {"runs", KEY_RUNS, "N", 0, "An ensemble, in which each run ends once its channels are quiet",
     0},
    {"seed", KEY_SEED, "N", 0, "The random seed (1)", 0},
    {"sample", KEY_SAMPLE, "MS", 0, "Time between measurements (0.1)", 0},
    {"output", KEY_OUTPUT, "FILE", 0,
     "Write the fields as .vti, a line scan as .png, or the traces or runs as .csv; may be given "
     "for each",
     0},
    {0}};

static error_t parse(int key, char *text, struct argp_state *state)
{
    struct calcium *job = state->input;
    switch (key) {
    case KEY_RUNS:
        return option_integer("--runs", text, 1, MOST_RUNS, &job->runs);
    case KEY_RYRS:
        return option_integer("--ryrs", text, 1, CALCIUM_MOST_CHANNELS, &job->ryrs);
    case KEY_SEED:
        return option_integer("--seed", text, 0, INT64_C(1) << 53, &job->seed);
    default:
        return request_parse(&job->request, key, text);
    }
}

/* A unit has fired once half its channels have opened. Returns that step; or 0. */
static double firing_step(const struct calcium_channel channels[], int count)
{
    double step = 0;
    for (int c = 0; c < count; c++) {
        int sooner = 0;
        for (int other = 0; other < count; other++)
            sooner += channels[other].first > 0 && channels[other].first <= channels[c].first;
        if (2 * sooner >= count && (step == 0 || channels[c].first < step))
            step = channels[c].first;
    }
    return step;
}

/* The speed is from a line through the units' times against their distances from the first. */
static yoke_status report_wave(const struct calcium *job, struct run *run)
{
    const struct setting *setting = &job->setting;
    const struct calcium_channel *channels = nullptr;
    YOKE_TRY(stack_channels(&job->sparks.stack, 0, &channels));
    json_t *times = json_array();
    json_object_set_new(run->result, "fired_ms", times);
    struct {
        double n, x, t, xx, xt;
    } sums = {};
    for (const struct unit *unit = setting->units; unit < setting->units + setting->unit_count;
         unit++) {
        const double step = firing_step(channels + unit->first, unit->count);
        const double t = (step - 1) * job->scheme.step;
        const double x =
            hypot(unit->at[0] - setting->units->at[0], unit->at[1] - setting->units->at[1]);
        json_array_append_new(times, step > 0 ? json_real(t) : json_null());
        if (step > 0)
            sums = (typeof(sums)){sums.n + 1, sums.x + x, sums.t + t, sums.xx + x * x,
                                  sums.xt + x * t};
    }
    YOKE_TRY(run_result(run, "units_fired", sums.n, 0));
    const double speed =
        (sums.n * sums.xx - sums.x * sums.x) / (sums.n * sums.xt - sums.x * sums.t);
    return isfinite(speed) && speed > 0 ? run_result(run, "wave_speed_um_s", speed, 1e-6) : YOKE_OK;
}

static yoke_status report_single(const struct calcium *job, struct run *run)
{
    const struct spark *spark = spark_of(&job->sparks, 0);
    YOKE_TRY(run_result(run, "amplitude", spark->amplitude, 1e-9));
    YOKE_TRY(run_result(run, "rise_ms", spark->rise, 1e-9));
    YOKE_TRY(run_result(run, "released_ions", spark->released, 1e-9 * fmax(1e4, spark->released)));
    YOKE_TRY(run_result(run, "openings", spark->openings, 0));
    YOKE_TRY(run_result(run, "open_fraction", spark->open_fraction, 0));
    YOKE_TRY(run_result(run, "mass_drift", spark->drift, 1e-10));
    return job->setting.unit_count > 1 ? report_wave(job, run) : YOKE_OK;
}

static yoke_status report_ensemble(const struct calcium *job, struct run *run)
{
    struct spark sum = {};
    for (int64_t r = 0; r < job->runs; r++) {
        const struct spark *spark = spark_of(&job->sparks, r);
        sum.sparked += spark->sparked;
        sum.amplitude += spark->sparked * spark->amplitude;
        sum.rise += spark->sparked * spark->rise;
        sum.openings += spark->openings;
        sum.drift = fmax(sum.drift, spark->drift);
    }
    YOKE_TRY(run_result(run, "fidelity", sum.sparked / (double)job->runs, 0));
    if (sum.sparked > 0) {
        YOKE_TRY(run_result(run, "amplitude", sum.amplitude / sum.sparked, 1e-9));
        YOKE_TRY(run_result(run, "rise_ms", sum.rise / sum.sparked, 1e-9));
    }
    YOKE_TRY(run_result(run, "openings", sum.openings, 0));
    return run_result(run, "mass_drift", sum.drift, 1e-10);
}

static yoke_status simulate(struct calcium *job, struct run *run)
{
    struct request *request = &job->request;
    YOKE_REQUIRE(!job->runs || (!request->output.volume && !request->output.picture),
                 YOKE_ERR_INPUT, "with --runs, the only --output is a .csv file");
    if (job->runs && !request->has_case)
        request->chosen = SPARK;
    YOKE_TRY(request_open(request, run, &job->pool, &job->document));
    YOKE_TRY(setting_read(&job->setting, &job->document, request, (int)job->ryrs));
    YOKE_TRY(layout_create(&job->layout, &job->pool, &job->setting));
    YOKE_TRY(scheme_choose(&job->scheme, &job->setting, &job->layout, (uint64_t)job->seed));
    YOKE_TRY(run_start(run));
    job->sparks =
        (struct sparks){run, request, &job->setting, job->runs ?: 1, .ensemble = job->runs > 0};
    YOKE_TRY(sparks_run(&job->sparks, &job->pool, &job->layout, &job->scheme));
    YOKE_TRY(job->runs ? report_ensemble(job, run) : report_single(job, run));
    YOKE_TRY(fields_write(&job->sparks.stack, request->output.volume));
    const struct series *scan = &job->sparks.scan;
    if (request->output.picture && yoke_rank() == 0)
        YOKE_TRY(picture_write(
            request->output.picture,
            &(struct picture){"F/F0", scan->values, sizeof(double), scan->columns, scan->rows}));
    return run_finish(run);
}

yoke_status calcium_main(struct run *run, int argc, char **argv)
{
    struct calcium job = {.request = {.case_names = CASE_NAMES, .case_texts = CASE_TEXTS},
                          .seed = 1};
    const struct argp argp = {
        .options = OPTIONS,
        .parser = parse,
        .args_doc = "[FILE.json]",
        .doc = "Simulates calcium release in a heart cell, on voxels of a few nanometres."};
    YOKE_TRY(options_parse(run, &argp, &job, &RESTART_ARGP, argc, argv));
    const yoke_status status = run->helped ? YOKE_OK : simulate(&job, run);
    document_close(&job.document);
    pool_free(&job.pool);
    return status;
}
