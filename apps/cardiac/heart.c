#include "apps/cardiac/heart.h"

#include "apps/cardiac/anatomy.h"

#include <math.h>
#include <zlib.h>

enum { MOST_PROBES = 1000, MOST_MODELS = 64 };
static const double LONGEST = 1e9; /* ms */

const char *const SOLVER_NAMES[] = {"euler", "rush-larsen", "grl2", nullptr};
static const char *const CURRENT_NAMES[CURRENTS] = {"Na", "NaL", "CaL",  "to", "Kr",
                                                    "Ks", "K1",  "NaCa", "NaK"};

const char *const *model_names(void)
{
    static const char *names[MOST_MODELS];
    for (int m = 0; CELL_MODELS[m].name; m++)
        names[m] = CELL_MODELS[m].name;
    return names;
}

static void read_scales(struct heart *heart, struct document *document, const json_t *owner,
                        int region)
{
    const struct cell_model *model = &CELL_MODELS[heart->model];
    const json_t *scales = document_object(document, owner, "conductances");
    for (int c = 0; c < CURRENTS; c++) {
        const double scale = document_number(document, scales, CURRENT_NAMES[c], 1, 0, 100);
        document_require(document, scale == 1 || model->currents >> c & 1, "%s has no current %s",
                         model->name, CURRENT_NAMES[c]);
        heart->table.scales[region][c] =
            scale * (region > PLAIN ? heart->table.scales[PLAIN][c] : 1);
    }
}

static struct selection read_selection(const struct heart *heart, struct document *document,
                                       const json_t *object)
{
    const int label = (int)document_integer(document, object, "label", ANY_LABEL, 0, UINT8_MAX);
    document_require(document, label == ANY_LABEL || heart->labels, "a \"label\" needs a \"mask\"");
    return (struct selection){solid_read(document, object), label};
}

static bool has_label(const struct heart *heart, int label, int64_t voxel)
{
    return label == ANY_LABEL || heart->labels[voxel] == label;
}

bool heart_selects(const struct heart *heart, const struct selection *selection, int64_t voxel,
                   const int64_t place[AXES])
{
    return has_label(heart, selection->label, voxel) &&
           solid_holds(&selection->solid, &heart->regions, place);
}

/* Counts a selection's voxels, and gives them a region unless that is negative. */
struct painter {
    const struct heart *heart;
    int label, region;
    bool everywhere; /* and not only in the tissue */
    int64_t count;
};

static void paint(void *context, int64_t voxel)
{
    struct painter *painter = context;
    uint8_t *region = &painter->heart->regions.at[voxel];
    if (!has_label(painter->heart, painter->label, voxel) ||
        (*region == EMPTY && !painter->everywhere))
        return;
    painter->count++;
    *region = painter->region < 0 ? *region : (uint8_t)painter->region;
}

static void read_regions(struct heart *heart, struct document *document)
{
    read_scales(heart, document, document->root, PLAIN);
    heart->couplings[PLAIN] = 1;
    const json_t *list =
        document_list(document, document->root, "regions", CARDIAC_REGIONS - FIRST_REGION);
    for (size_t r = 0; r < json_array_size(list) && document->status == YOKE_OK; r++) {
        const int region = FIRST_REGION + (int)r;
        const json_t *entry = document_entry(document, list, r);
        const struct selection selection = read_selection(heart, document, entry);
        struct painter painter = {heart, selection.label,
                                  document_flag(document, entry, "tissue", true) ? region : EMPTY,
                                  .everywhere = document_get(document, entry, "tissue")};
        heart->couplings[region] = document_number(document, entry, "coupling", 1, 1e-6, 1e3);
        read_scales(heart, document, entry, region);
        if (document->status == YOKE_OK)
            voxels_visit(&heart->regions, &selection.solid, paint, &painter);
        document_require(document, painter.count > 0, "region %zu covers no tissue", r + 1);
    }
}

static int64_t find_tissue(const struct heart *heart, struct document *document,
                           const double point[AXES])
{
    const int64_t voxel = voxels_find(&heart->regions, point);
    document_require(document, voxel >= 0 && heart->regions.at[voxel] != EMPTY,
                     "(%g, %g, %g) is not in the tissue", point[0], point[1], point[2]);
    return voxel;
}

/* A lone cell gets its authors' pulse. Tissue needs more, since its neighbours draw current. */
static void read_stimulus(struct heart *heart, struct document *document, const json_t *entry,
                          const struct overrides *overrides)
{
    const struct cell_model *model = &CELL_MODELS[heart->model];
    const bool lone = voxels_count(&heart->regions) == 1;
    const int s = heart->stimulus_count++;
    struct cardiac_stimulus *stimulus = &heart->table.stimuli[s];
    heart->stimulated[s] = read_selection(heart, document, entry);
    struct painter counter = {heart, heart->stimulated[s].label, .region = -1};
    if (document->status == YOKE_OK)
        voxels_visit(&heart->regions, &heart->stimulated[s].solid, paint, &counter);
    document_require(document, counter.count > 0, "stimulus %d reaches no tissue", s + 1);

    stimulus->start =
        document_number(document, entry, "start", lone ? model->pulse_start : 0, 0, LONGEST);
    stimulus->duration =
        document_number(document, entry, "duration", lone ? model->pulse_length : 2, 1e-6, LONGEST);
    stimulus->amplitude =
        document_number(document, entry, "amplitude", lone ? model->pulse : 50, -1e6, 1e6);
    const double period =
        document_number(document, entry, "period", 0, stimulus->duration, LONGEST);
    stimulus->period = overrides->cycle > 0 ? overrides->cycle : period > 0 ? period : LONGEST;
    stimulus->count = (double)document_integer(document, entry, "count", period > 0 ? INT32_MAX : 1,
                                               1, INT32_MAX);
    document_require(document, period > 0 || stimulus->count == 1,
                     "a \"count\" needs a \"period\"");
    double point[AXES] = {};
    heart->triggers[s] =
        document_numbers(document, document_get(document, entry, "after"), 1, AXES, point)
            ? find_tissue(heart, document, point)
            : -1;
}

static yoke_status read_points(struct heart *heart, struct document *document)
{
    const struct points probes = points_read(document, document->root, "probes", MOST_PROBES);
    POOL_NEW(document->pool, heart->probes, probes.count + 1);
    for (; heart->probe_count < probes.count; heart->probe_count++)
        heart->probes[heart->probe_count] =
            find_tissue(heart, document, probes.at[heart->probe_count]);
    const struct points electrodes =
        points_read(document, document->root, "electrodes", CARDIAC_MOST_ELECTRODES);
    heart->electrode_count = electrodes.count;
    for (int e = 0; e < electrodes.count; e++)
        for (int axis = 0; axis < AXES; axis++)
            heart->table.electrodes[e][axis] = electrodes.at[e][axis] / heart->regions.spacing;
    return YOKE_OK;
}

static uint32_t checksum_of(const struct heart *heart, const struct document *document)
{
    const size_t voxels = (size_t)voxels_count(&heart->regions);
    uLong crc = document_checksum(document, "duration");
    if (heart->labels)
        crc = crc32_z(crc, heart->labels, voxels);
    if (heart->fibres.field)
        crc = crc32_z(crc, (const Bytef *)heart->fibres.field, AXES * voxels * sizeof(float));
    return (uint32_t)crc;
}

yoke_status heart_read(struct heart *heart, struct document *document, const struct run *run,
                       const struct request *request, const struct overrides *overrides)
{
    const json_t *root = document->root;
    *heart = (struct heart){.diffusivity = {0.0952984, 0.0125758}};
    heart->model = document_choice(document, root, "model", model_names(), USUAL_MODEL);
    heart->model = overrides->model < 0 ? heart->model : overrides->model;
    const int solver = document_choice(document, root, "solver", SOLVER_NAMES, RUSH_LARSEN);
    heart->solver = (enum solver)(overrides->solver < 0 ? solver : overrides->solver);
    const double dx = document_number(document, root, "dx", 0.2, 1e-6, 1e3);
    YOKE_TRY(anatomy_read(heart, document, run, given_or(request->dx, dx)));

    const bool lone = voxels_count(&heart->regions) == 1;
    const double dt = document_number(document, root, "dt", 0, 1e-9, LONGEST);
    const double duration = document_number(document, root, "duration", 1000, 1e-9, LONGEST);
    const double sample = document_number(document, root, "sample", lone ? 0.1 : 1, 1e-9, LONGEST);
    heart->dt = given_or(request->dt, dt);
    heart->sample = given_or(request->sample, sample);
    /* Beats end within a sample of the pulse that would come next. */
    const double paced = CELL_MODELS[heart->model].pulse_start +
                         (double)overrides->beats * overrides->cycle - heart->sample;
    heart->duration = given_or(request->duration, overrides->beats ? paced : duration);
    heart->activation = document_number(document, root, "activation", 0, -100, 100);
    heart->repolarisation = document_number(document, root, "repolarisation", -70, -100, 100);
    document_require(document, heart->repolarisation < heart->activation,
                     "\"repolarisation\" must lie below \"activation\"");
    const json_t *diffusivity = document_get(document, root, "diffusivity");
    if (json_is_number(diffusivity))
        heart->diffusivity[0] = heart->diffusivity[1] = json_number_value(diffusivity);
    else
        document_numbers(document, diffusivity, 2, 2, heart->diffusivity);
    for (int i = 0; i < 2; i++)
        document_require(document, heart->diffusivity[i] >= 1e-9 && heart->diffusivity[i] <= 1e3,
                         "a \"diffusivity\" is from 1e-9 to 1000 mm^2/ms");

    read_regions(heart, document);
    const json_t *stimuli = document_list(document, root, "stimuli", CARDIAC_MOST_STIMULI);
    for (size_t s = 0; s < json_array_size(stimuli); s++)
        read_stimulus(heart, document, document_entry(document, stimuli, s), overrides);
    YOKE_TRY(read_points(heart, document));
    heart->cycle = overrides->cycle;
    heart->checksum = run->restart.path ? checksum_of(heart, document) : 0;
    return document_check(document);
}
