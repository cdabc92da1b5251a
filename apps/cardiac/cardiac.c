/* yoke cardiac: its options and its results. */
#include "apps/cardiac/maps.h"
#include "apps/cardiac/pace.h"
#include "apps/commands.h"
#include "apps/common/options.h"
#include "apps/common/restart.h"

#include <math.h>
#include <string.h>

static const char cable_case[] = {
#embed "cases/cable.json" suffix(, 0)
};
static const char cell_case[] = {
#embed "cases/cell.json" suffix(, 0)
};
static const char niederer_case[] = {
#embed "cases/niederer.json" suffix(, 0)
};
static const char spiral_case[] = {
#embed "cases/spiral.json" suffix(, 0)
};

enum { CABLE, CELL };
enum { USUAL_CYCLE = 1000 };
static const char *const CASE_NAMES[] = {"cable", "cell", "niederer", "spiral", nullptr};
static const char *const CASE_TEXTS[] = {cable_case, cell_case, niederer_case, spiral_case};

struct cardiac {
    struct request request;
    struct overrides overrides;
    int drawn;
    struct pool pool;
    struct document document;
    struct heart heart;
    struct mesh mesh;
    struct pacing pacing;
};

enum { KEY_MODEL = KEY_OF_APP, KEY_SOLVER, KEY_BEATS, KEY_CYCLE, KEY_DRAW, KEY_SNAPSHOT_EVERY };

static const struct argp_option OPTIONS[] = {
    {"case", KEY_CASE, "NAME", 0,
     "In place of a file: cable (the default), cell, niederer or spiral", 0},
    {"model", KEY_MODEL, "NAME", 0, "lr91, tp06 (the default), grandi or ord", 0},
    {"solver", KEY_SOLVER, "NAME", 0, "euler, rush-larsen (the default) or grl2", 0},
    {"dx", KEY_DX, "MM", 0, "The grid's spacing", 0},
    {"dt", KEY_DT, "MS", 0, "The time step (a stable one)", 0},
    {"duration", KEY_DURATION, "MS", 0, "The time to simulate", 0},
    {"steps", KEY_STEPS, "N", 0, "Or that many time steps", 0},
    {"beats", KEY_BEATS, "N", 0, "For --case cell: how many (1)", 0},
    {"cycle", KEY_CYCLE, "MS", 0, "And the time between them (1000)", 0},
    {"sample", KEY_SAMPLE, "MS", 0, "Time between the traces' rows (1; 0.1 for a cell)", 0},
    {"output", KEY_OUTPUT, "FILE", 0,
     "Write maps as .vti, a picture as .png, traces as .csv, or snapshots as .pvd; may be given "
     "for each",
     0},
    {"draw", KEY_DRAW, "MAP", 0,
     "voltage (the default), activation, latest_activation, apd or activations", 0},
    {"snapshot-every", KEY_SNAPSHOT_EVERY, "MS", 0, "Time between snapshots (10)", 0},
    {0}};

static error_t parse(int key, char *text, struct argp_state *state)
{
    struct cardiac *job = state->input;
    switch (key) {
    case KEY_MODEL:
        return option_choice("--model", text, model_names(), &job->overrides.model);
    case KEY_SOLVER:
        return option_choice("--solver", text, SOLVER_NAMES, &job->overrides.solver);
    case KEY_BEATS:
        return option_integer("--beats", text, 1, 1000000, &job->overrides.beats);
    case KEY_CYCLE:
        return option_number("--cycle", text, 10, &job->overrides.cycle);
    case KEY_DRAW:
        return option_choice("--draw", text, MAP_NAMES, &job->drawn);
    case KEY_SNAPSHOT_EVERY:
        return option_number("--snapshot-every", text, 1e-9, &job->pacing.snapshot_ms);
    default:
        return request_parse(&job->request, key, text);
    }
}

static yoke_status report_cell(struct run *run, const struct beat *beat)
{
    if (beat->apd90 > 0)
        YOKE_TRY(run_result(run, "apd90_ms", beat->apd90, 1e-6));
    else
        run_note("the last pulse gave no action potential that ended before the run did, so there "
                 "is no APD90");
    YOKE_TRY(run_result(run, "rest_mv", beat->rest, 1e-6));
    YOKE_TRY(run_result(run, "peak_mv", beat->peak, 1e-6));
    YOKE_TRY(run_result(run, "peak_calcium_mm", beat->calcium_peak, 1e-10));
    return run_result(run, "end_mv", beat->voltage, 1e-6);
}

static yoke_status report_probes(struct cardiac *job, struct run *run)
{
    const struct heart *heart = &job->heart;
    double *times = nullptr;
    POOL_NEW(&job->pool, times, heart->probe_count + 2);
    json_t *list = json_array();
    json_object_set_new(run->result, "activation_ms", list);
    for (int p = 0; p < heart->probe_count; p++) {
        YOKE_TRY(tissue_mark(&job->pacing.tissue, heart->probes[p], FIRST_ACTIVATION, &times[p]));
        json_array_append_new(list, times[p] > 0 ? json_real(times[p]) : json_null());
    }
    if (job->request.file || job->request.chosen != CABLE || times[1] <= times[0])
        return YOKE_OK;
    return run_result(run, "velocity_m_s",
                      (double)(heart->probes[1] - heart->probes[0]) * heart->regions.spacing /
                          (times[1] - times[0]),
                      1e-8);
}

struct tally {
    double nodes, activated, last, most, mean;
};

static void tally_marks(void *context, int64_t, const double *marks)
{
    struct tally *tally = context;
    tally->activated += mark_of(marks, FIRST_ACTIVATION) > 0;
    tally->last = fmax(tally->last, mark_of(marks, FIRST_ACTIVATION));
    tally->most = fmax(tally->most, mark_of(marks, ACTIVATIONS));
}

static void tally_voltage(void *context, int64_t, const double *voltage)
{
    struct tally *tally = context;
    tally->mean += *voltage / tally->nodes;
}

static yoke_status report_tissue(struct cardiac *job, struct run *run)
{
    const struct tissue *tissue = &job->pacing.tissue;
    struct tally tally = {.nodes = (double)job->mesh.count};
    YOKE_TRY(tissue_visit(tissue, tissue->marks, false, tally_marks, &tally));
    YOKE_TRY(tissue_visit(tissue, tissue->voltages, false, tally_voltage, &tally));
    if (job->heart.probe_count > 0)
        YOKE_TRY(report_probes(job, run));
    YOKE_TRY(run_result(run, "activated", tally.activated / tally.nodes, 1e-6));
    YOKE_TRY(run_result(run, "all_activated_ms", tally.last, 1e-6));
    YOKE_TRY(run_result(run, "most_activations", tally.most, 0));
    return run_result(run, "mean_mv", tally.mean, 1e-6);
}

/* A lone cell is done there before a GPU has started. */
static void prefer_one_core(yoke_options *options)
{
    if (options->scheduler || options->split || options->slow || options->gpus || options->cpus ||
        options->cpu_teams || options->gpu_memory)
        return;
    options->gpus = YOKE_NONE;
    options->cpus = 1;
}

static yoke_status simulate(struct cardiac *job, struct run *run)
{
    struct overrides *overrides = &job->overrides;
    const bool paced = overrides->beats || overrides->cycle > 0;
    YOKE_REQUIRE(!paced || (job->request.chosen == CELL && job->request.duration == 0 &&
                            !job->request.steps),
                 YOKE_ERR_INPUT,
                 "--beats and --cycle are for --case cell, in place of --duration or --steps");
    overrides->beats = overrides->beats ?: paced;
    overrides->cycle = given_or(overrides->cycle, job->request.chosen == CELL ? USUAL_CYCLE : 0);
    YOKE_TRY(run_claim(run, "--output", job->pacing.snapshots));
    YOKE_TRY(request_open(&job->request, run, &job->pool, &job->document));
    YOKE_TRY(heart_read(&job->heart, &job->document, run, &job->request, overrides));
    YOKE_TRY(mesh_create(&job->mesh, &job->pool, &job->heart));
    if (job->mesh.links == 0)
        prefer_one_core(&run->options);
    YOKE_TRY(run_start(run));
    YOKE_TRY(tissue_create(&job->pacing.tissue, run->runtime, &job->mesh));
    YOKE_TRY(pacing_run(&job->pacing, &job->pool));
    YOKE_TRY(job->mesh.links ? report_tissue(job, run) : report_cell(run, &job->pacing.beat));
    YOKE_TRY(maps_write(&job->pacing.tissue, &job->request.output, job->drawn));
    return run_finish(run);
}

yoke_status cardiac_main(struct run *run, int argc, char **argv)
{
    struct cardiac job = {.request = {.case_names = CASE_NAMES, .case_texts = CASE_TEXTS},
                          .overrides = {.model = -1, .solver = -1}};
    job.pacing = (struct pacing){run, &job.request, &job.heart, .snapshot_ms = 10};
    job.request.snapshots = &job.pacing.snapshots;
    const struct argp argp = {.options = OPTIONS,
                              .parser = parse,
                              .args_doc = "[FILE.json]",
                              .doc =
                                  "Simulates the electrical activity of heart cells and tissue."};
    YOKE_TRY(options_parse(run, &argp, &job, &RESTART_ARGP, argc, argv));
    const yoke_status status = run->helped ? YOKE_OK : simulate(&job, run);
    document_close(&job.document);
    pool_free(&job.pool);
    return status;
}
