#include "apps/calcium/layout.h"

#include <math.h>

static const double MOST_IN_A_PLANE = 1 << 28;

/* The voxels whose centres lie from `low` up to, but not at, `high`. */
static struct solid block(const struct layout *layout, const double low[AXES],
                          const double high[AXES])
{
    struct solid solid = {.round = false};
    for (int axis = 0; axis < AXES; axis++) {
        solid.low[axis] = low[axis];
        solid.high[axis] = high[axis] - 1e-3 * layout->regions.spacing;
    }
    return solid;
}

static void paint(const struct layout *layout, const double low[AXES], const double high[AXES],
                  enum region region)
{
    const struct solid solid = block(layout, low, high);
    voxels_paint(&layout->regions, &solid, (uint8_t)region);
}

static double snap(const struct layout *layout, double length)
{
    return layout->regions.spacing * floor(length / layout->regions.spacing + 0.5 + 1e-9);
}

/* The lower corner of a rod; the lattice is centred on the box, with no rod through the middle. */
static double rod_at(const struct layout *layout, const struct setting *setting, int axis,
                     int number)
{
    return snap(layout,
                setting->size[axis] / 2 + (number + 0.5) * setting->lattice - setting->rod / 2);
}

static void paint_network(const struct layout *layout, const struct setting *setting)
{
    const double width = snap(layout, setting->rod);
    for (int along = 0; width > 0 && along < AXES; along++) {
        const int a = (along + 1) % AXES;
        const int b = (along + 2) % AXES;
        const int most[] = {(int)(setting->size[a] / 2 / setting->lattice) + 1,
                            (int)(setting->size[b] / 2 / setting->lattice) + 1};
        for (int i = -most[0]; i < most[0]; i++)
            for (int j = -most[1]; j < most[1]; j++) {
                double low[AXES] = {};
                double high[AXES] = {INFINITY, INFINITY, INFINITY};
                high[a] = (low[a] = rod_at(layout, setting, a, i)) + width;
                high[b] = (low[b] = rod_at(layout, setting, b, j)) + width;
                const bool inside = low[a] > 0 && low[b] > 0 && high[a] < setting->size[a] &&
                                    high[b] < setting->size[b];
                if (inside)
                    paint(layout, low, high, NETWORK);
            }
    }
}

/* A rod rises from the unit's middle channel to the next level of the lattice, and crosses it. */
static void paint_stalk(const struct layout *layout, const struct setting *setting,
                        const struct unit *unit, double floor_z)
{
    const int32_t corner = layout->corners[unit->first + unit->count / 2];
    const int64_t row = corner / layout->regions.size[0];
    const double x = (double)(corner % layout->regions.size[0]) * setting->dx;
    const double y = (double)row * setting->dx;
    const double width = snap(layout, setting->rod);
    const double level = rod_at(layout, setting, 2, 0);
    const double stalk = width > 0 ? snap(layout, setting->stalk) : 0;
    paint(layout, (double[]){x, y, floor_z}, (double[]){x + stalk, y + stalk, level}, NETWORK);
    paint(layout, (double[]){x, 0, level}, (double[]){x + width, INFINITY, level + width}, NETWORK);
}

static yoke_status place_channels(struct layout *layout, const struct setting *setting)
{
    const int64_t *size = layout->regions.size;
    for (int c = 0; c < setting->channel_count; c++) {
        int64_t at[2];
        for (int axis = 0; axis < 2; axis++)
            at[axis] = llround(snap(layout, setting->channels[c][axis] - setting->pitch / 2) /
                               setting->dx);
        layout->corners[c] = (int32_t)(at[0] + size[0] * at[1]);
        for (int64_t y = at[1]; y < at[1] + layout->side; y++)
            for (int64_t x = at[0]; x < at[0] + layout->side; x++) {
                YOKE_REQUIRE(
                    x < size[0] && y < size[1] && !layout->facing[x + size[0] * y], YOKE_ERR_INPUT,
                    "at --dx %g, the channel at (%g, %g) nm meets another or the wall; choose one "
                    "that divides %g",
                    setting->dx, setting->channels[c][0], setting->channels[c][1], setting->pitch);
                layout->facing[x + size[0] * y] = (uint16_t)(c + 1);
            }
    }
    return YOKE_OK;
}

/* Under each channel and its rim, the tubule widens to face the junction. */
static void paint_units(const struct layout *layout, const struct setting *setting)
{
    const double dx = setting->dx;
    const double face = (layout->cleft + 1) * dx;
    const double levels[] = {face - snap(layout, setting->cleft) -
                                 fmax(dx, snap(layout, setting->tubule[1])),
                             face - snap(layout, setting->cleft), face,
                             face + fmax(dx, snap(layout, setting->junction))};
    static const enum region LAYERS[] = {TUBULE, CLEFT, JUNCTION};
    const double edge = snap(layout, (setting->size[1] - setting->tubule[0]) / 2);
    for (int u = 0; u < setting->unit_count; u++)
        paint_stalk(layout, setting, &setting->units[u], levels[3]);
    paint(layout, (double[]){0, edge, levels[0]},
          (double[]){INFINITY, edge + snap(layout, setting->tubule[0]), levels[1]}, TUBULE);
    const double rim = snap(layout, setting->rim);
    const double side = layout->side * dx + 2 * rim;
    for (int c = 0; c < setting->channel_count; c++) {
        const int64_t row = layout->corners[c] / layout->regions.size[0];
        const double x = (double)(layout->corners[c] % layout->regions.size[0]) * dx - rim;
        const double y = (double)row * dx - rim;
        for (int layer = 0; layer < 3; layer++)
            paint(layout, (double[]){x, y, levels[layer]},
                  (double[]){x + side, y + side, levels[layer + 1]}, LAYERS[layer]);
    }
}

yoke_status layout_create(struct layout *layout, struct pool *pool, const struct setting *setting)
{
    const double dx = setting->dx;
    double size[AXES];
    for (int axis = 0; axis < AXES; axis++)
        size[axis] = fmax(1, round(setting->size[axis] / dx));
    *layout = (struct layout){.side = (int)round(fmin(MOST_IN_A_PLANE, setting->pitch / dx))};
    YOKE_REQUIRE(
        setting->channel_count == 0 ||
            (round(setting->cleft / dx) >= 1 && layout->side >= 1 && size[2] >= 2),
        YOKE_ERR_INPUT,
        "voxels of %g nm are too coarse for the cleft of %g nm and its channels; lower --dx", dx,
        setting->cleft);
    YOKE_REQUIRE(size[0] * size[1] <= MOST_IN_A_PLANE, YOKE_ERR_INPUT,
                 "a plane of %.0f x %.0f voxels is over the limit of 2^28; raise --dx", size[0],
                 size[1]);
    YOKE_TRY(voxels_create(&layout->regions, pool, size, dx, dx / 2));
    layout->pitch = (int)ceil(size[0] * size[1] / CALCIUM_ALIGNMENT) * CALCIUM_ALIGNMENT;
    layout->cleft = (int)fmax(0, floor(size[2] / 2) - 1);
    POOL_NEW(pool, layout->corners, setting->channel_count + 1);
    POOL_NEW(pool, layout->facing, layout->pitch);
    YOKE_TRY(place_channels(layout, setting));
    paint_network(layout, setting);
    paint_units(layout, setting);
    for (int64_t voxel = 0; voxel < voxels_count(&layout->regions); voxel++)
        layout->counts[layout->regions.at[voxel]]++;
    return YOKE_OK;
}

/* Pumps line the network. A voxel of cytosol that has no link is marked, so that it is not taken
 * for none. */
static void describe_voxel(const struct layout *layout, const int64_t place[AXES],
                           const uint8_t *own, uint32_t *word, uint8_t *byte)
{
    const struct voxels *regions = &layout->regions;
    for (int side = 0; side < 2 * AXES; side++) {
        const int axis = side / 2;
        if (place[axis] == (side % 2 ? regions->size[axis] - 1 : 0))
            continue;
        const uint8_t other = own[(side % 2 ? 1 : -1) * voxels_stride(regions, axis)];
        if (other != TUBULE && is_sr(other) == is_sr(*own))
            *byte |= (uint8_t)(1 << side);
        else if (other != TUBULE && (other == NETWORK || *own == NETWORK))
            *word |= 1U << side;
    }
    *byte |= is_sr(*own) ? IN_SR : *own == CLEFT || !*byte ? NO_TROPONIN : 0;
}

void layout_plane(void *context, int64_t item, void *out, int thread)
{
    (void)thread;
    const struct layout *layout = context;
    const int64_t *size = layout->regions.size;
    uint32_t *words = out;
    uint8_t *bytes = (uint8_t *)(words + layout->pitch);
    int64_t place[AXES] = {0, 0, item % size[2]};
    const uint8_t *regions = layout->regions.at + place[2] * size[0] * size[1];
    const bool gated = place[2] == layout->cleft || place[2] == layout->cleft + 1;
    for (int64_t voxel = 0; place[1] < size[1]; place[1]++)
        for (place[0] = 0; place[0] < size[0]; place[0]++, voxel++) {
            words[voxel] = gated ? (uint32_t)layout->facing[voxel] << CHANNEL_SHIFT : 0;
            if (regions[voxel] != TUBULE)
                describe_voxel(layout, place, &regions[voxel], &words[voxel], &bytes[voxel]);
        }
}
