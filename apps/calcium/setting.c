#include "apps/calcium/setting.h"

#include <math.h>
#include <string.h>

/* From the units of the file, which are the literature's. */
static const double PER_SECOND = 1e-3, SQUARE_UM_PER_SECOND = 1e3, CUBIC_UM = 1e9;
static const double LONGEST = 1e6, LARGEST = 1e9; /* nm, and of any other number */

enum { MOST_PROBES = 100 };

static void read_species(struct document *document, const char *name, const double usual[4],
                         struct species *out)
{
    const json_t *object = document_object(document, document->root, name);
    out->diffusivity = SQUARE_UM_PER_SECOND *
                       document_number(document, object, "diffusivity", usual[0], 0, LARGEST);
    out->buffer.total = document_number(document, object, "total", usual[1], 0, LARGEST);
    out->buffer.on = PER_SECOND * document_number(document, object, "on", usual[2], 0, LARGEST);
    out->buffer.off =
        PER_SECOND * document_number(document, object, "off", usual[3], 1e-9, LARGEST);
}

static void read_chemistry(struct setting *setting, struct document *document)
{
    for (int c = CYTOSOL; c <= SR; c++) {
        const json_t *object =
            document_object(document, document->root, c == SR ? "sr" : "cytosol");
        setting->rest[c] =
            document_number(document, object, "calcium", c == SR ? 1300 : 0.14, 0, 1e5);
        setting->free[c].diffusivity =
            SQUARE_UM_PER_SECOND *
            document_number(document, object, "diffusivity", 220, 1e-6, LARGEST);
    }
    read_species(document, "atp", (double[]){140, 455, 225, 45000}, &setting->quick[CYTOSOL]);
    read_species(document, "calsequestrin", (double[]){0, 6390, 102, 65000}, &setting->quick[SR]);
    read_species(document, "calmodulin", (double[]){25, 24, 34, 238}, &setting->slow[CALMODULIN]);
    read_species(document, "fluo", (double[]){42, 25, 110, 110}, &setting->slow[FLUO]);
    read_species(document, "troponin", (double[]){0, 70, 32.7, 19.6}, &setting->slow[TROPONIN]);
    document_require(document, setting->slow[TROPONIN].diffusivity == 0, "troponin cannot diffuse");

    static const struct {
        const char *name;
        double usual;
    } PUMP[] = {{"p1", 106.693}, {"p2", 5.35040}, {"m1", 5.06939e-5}, {"m2", 0.0386789}};
    const json_t *serca = document_object(document, document->root, "serca");
    for (int i = 0; i < 4; i++)
        setting->pump[i] = PER_SECOND * document_number(document, serca, PUMP[i].name,
                                                        PUMP[i].usual, 1e-12, LARGEST);
    setting->pump[4] = document_number(document, serca, "density", 2 * 1.5 * 75 * 307, 0, LARGEST);
}

static struct calcium_rate read_rate(struct document *document, const json_t *owner,
                                     const char *name, struct calcium_rate usual)
{
    const json_t *object = document_object(document, owner, name);
    struct calcium_rate rate;
    rate.half = document_number(document, object, "constant", usual.half, 1e-9, LARGEST);
    rate.power = document_number(document, object, "power", usual.power, -100, 100);
    rate.least = document_number(document, object, "least", usual.least, 0, LARGEST);
    rate.most = document_number(document, object, "most", fmax(usual.most, rate.least), rate.least,
                                LARGEST);
    return rate;
}

static void read_gating(struct setting *setting, struct document *document)
{
    const json_t *ryr = document_object(document, document->root, "ryr");
    setting->conductance =
        CUBIC_UM * PER_SECOND * document_number(document, ryr, "conductance", 2, 1e-9, LARGEST);
    setting->pitch = document_number(document, ryr, "width", 36, 1e-3, LONGEST);
    setting->opening = read_rate(document, ryr, "opening", (struct calcium_rate){128, 2.8, 0, 0.7});
    setting->closing =
        read_rate(document, ryr, "closing", (struct calcium_rate){62.5, -0.5, 0.9, 200});
    setting->clamp = document_number(document, ryr, "clamp", -1, 0, LARGEST);
    setting->trigger = (typeof(setting->trigger))document_choice(
        document, ryr, "open", (const char *const[]){"none", "one", "unit", "all", nullptr},
        OPEN_ONE);
    setting->held = document_flag(document, ryr, "held", false);
}

static void add_channel(struct setting *setting, struct document *document, double x, double y)
{
    const double reach = setting->pitch / 2 + setting->rim;
    bool apart = true;
    for (int c = 0; c < setting->channel_count; c++)
        apart &= fmax(fabs(setting->channels[c][0] - x), fabs(setting->channels[c][1] - y)) >
                 setting->pitch * (1 - 1e-9);
    document_require(document, setting->channel_count < CALCIUM_MOST_CHANNELS,
                     "there can be at most %d channels", CALCIUM_MOST_CHANNELS);
    document_require(document,
                     x >= reach && y >= reach && x + reach <= setting->size[0] &&
                         y + reach <= setting->size[1],
                     "the channel at (%g, %g) nm, with its rim, is outside the box", x, y);
    if (!document_require(document, apart, "the channel at (%g, %g) nm overlaps another", x, y))
        return;
    setting->channels[setting->channel_count][0] = x;
    setting->channels[setting->channel_count++][1] = y;
}

/* A count of channels fills the rows of a square. */
static void read_unit(struct setting *setting, struct document *document, const json_t *entry,
                      int ryrs)
{
    double at[2] = {setting->size[0] / 2, setting->size[1] / 2};
    document_numbers(document, document_get(document, entry, "at"), 1, 2, at);
    struct unit *unit = &setting->units[setting->unit_count++];
    unit->first = setting->channel_count;
    const bool listed = json_is_array(document_get(document, entry, "ryrs"));
    const struct points offsets =
        points_read(document, listed ? entry : nullptr, "ryrs", CALCIUM_MOST_CHANNELS);
    const int given =
        listed ? offsets.count
               : (int)document_integer(document, entry, "ryrs", 49, 1, CALCIUM_MOST_CHANNELS);
    const int count = ryrs ?: given;
    const double columns = ceil(sqrt(count));
    for (int c = 0; c < count && document->status == YOKE_OK; c++) {
        const double square[] = {setting->pitch * (fmod(c, columns) - (columns - 1) / 2),
                                 setting->pitch *
                                     (floor(c / columns) - (ceil(count / columns) - 1) / 2)};
        const double *offset = listed && !ryrs ? offsets.at[c] : square;
        add_channel(setting, document, at[0] + offset[0], at[1] + offset[1]);
    }
    unit->count = setting->channel_count - unit->first;
    document_require(document, unit->count > 0, "a unit needs a channel");
    memcpy(unit->at, at, sizeof at);
}

static yoke_status read_geometry(struct setting *setting, struct document *document, int ryrs)
{
    const json_t *root = document->root;
    for (int axis = 0; axis < AXES; axis++)
        setting->size[axis] = 1512;
    document_numbers(document, document_get(document, root, "size"), AXES, AXES, setting->size);
    for (int axis = 0; axis < AXES; axis++)
        document_require(document, setting->size[axis] > 0 && setting->size[axis] <= LONGEST,
                         "a \"size\" is above 0, and at most 1e6 nm");
    setting->cleft = document_number(document, root, "cleft", 12, 1e-3, LONGEST);
    const json_t *junction = document_object(document, root, "junction");
    setting->junction = document_number(document, junction, "thickness", 36, 1e-3, LONGEST);
    setting->rim = document_number(document, junction, "rim", 36, 0, LONGEST);
    const json_t *tubule = document_object(document, root, "tubule");
    setting->tubule[0] = document_number(document, tubule, "width", 180, 0, LONGEST);
    setting->tubule[1] = document_number(document, tubule, "height", 180, 1e-3, LONGEST);
    const json_t *network = document_object(document, root, "network");
    setting->rod = document_number(document, network, "width", 36, 0, LONGEST);
    setting->stalk = document_number(document, network, "stalk", 24, 0, LONGEST);
    setting->lattice =
        document_number(document, network, "spacing", 480, fmax(1, 2 * setting->rod), LONGEST);
    document_require(document, setting->lattice >= 2 * setting->rod,
                     "the network's \"spacing\" must be twice its \"width\", or more");

    const json_t *units = document_list(document, root, "units", CALCIUM_MOST_CHANNELS);
    POOL_NEW(document->pool, setting->units, json_array_size(units) + 1);
    POOL_NEW(document->pool, setting->channels, CALCIUM_MOST_CHANNELS);
    for (size_t u = 0; u < (units ? json_array_size(units) : 1) && document->status == YOKE_OK; u++)
        read_unit(setting, document, units ? document_entry(document, units, u) : nullptr, ryrs);
    return YOKE_OK;
}

static void require_in_box(const struct setting *setting, struct document *document,
                           const double at[AXES])
{
    for (int axis = 0; axis < AXES; axis++)
        document_require(document, at[axis] >= 0 && at[axis] <= setting->size[axis],
                         "(%g, %g, %g) nm is outside the box", at[0], at[1], at[2]);
}

yoke_status setting_read(struct setting *setting, struct document *document,
                         const struct request *request, int ryrs)
{
    const json_t *root = document->root;
    memset(setting, 0, sizeof *setting);
    const double dx = document_number(document, root, "dx", 12, 1e-3, LONGEST);
    const double dt = document_number(document, root, "dt", 0, 1e-9, LARGEST);
    const double duration = document_number(document, root, "duration", 24, 1e-9, LARGEST);
    const double sample = document_number(document, root, "sample", 0.1, 1e-9, LARGEST);
    setting->dx = given_or(request->dx, dx);
    setting->dt = given_or(request->dt, dt);
    setting->duration = given_or(request->duration, duration);
    setting->sample = given_or(request->sample, sample);
    setting->slow_every =
        (int)document_integer(document, root, "slow_every", 0, 1, MOST_SLOW_EVERY);
    setting->threshold = document_number(document, root, "threshold", 0.4, 0, LARGEST);
    setting->quiet = document_number(document, root, "quiet", 1, 0, LARGEST);
    read_chemistry(setting, document);
    read_gating(setting, document);
    YOKE_TRY(read_geometry(setting, document, ryrs));

    const json_t *puff = document_object(document, root, "puff");
    setting->puff = CUBIC_UM * document_number(document, puff, "amount", 0, 0, LARGEST);
    document_require(document,
                     document_numbers(document, document_get(document, puff, "at"), AXES, AXES,
                                      setting->puff_at) ||
                         !puff,
                     "a \"puff\" needs an \"at\"");
    require_in_box(setting, document, setting->puff_at);
    setting->probes = points_read(document, root, "probes", MOST_PROBES);
    for (int p = 0; p < setting->probes.count; p++)
        require_in_box(setting, document, setting->probes.at[p]);
    setting->checksum = document_checksum(document, "duration");
    return document_check(document);
}
