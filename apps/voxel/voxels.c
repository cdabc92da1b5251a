#include "apps/voxel/voxels.h"

#include <math.h>

static const double SLACK = 1e-6; /* of a voxel, so that rounding leaves none off a surface */

yoke_status voxels_create(struct voxels *voxels, struct pool *pool, const double size[AXES],
                          double spacing, double origin)
{
    YOKE_REQUIRE(size[0] * size[1] * size[2] <= INT32_MAX, YOKE_ERR_INPUT,
                 "%.0f x %.0f x %.0f voxels are over the limit of 2^31 - 1; raise --dx", size[0],
                 size[1], size[2]);
    *voxels = (struct voxels){
        {(int64_t)size[0], (int64_t)size[1], (int64_t)size[2]}, spacing, origin, nullptr};
    POOL_NEW(pool, voxels->at, voxels_count(voxels));
    return YOKE_OK;
}

static double steps_to(const struct voxels *voxels, double coordinate)
{
    return (coordinate - voxels->origin) / voxels->spacing;
}

int64_t voxels_find(const struct voxels *voxels, const double point[AXES])
{
    int64_t index = 0;
    for (int axis = 0; axis < AXES; axis++) {
        const double steps = steps_to(voxels, point[axis]);
        const double last = (double)voxels->size[axis] - 1;
        if (steps < -0.5 - SLACK || steps > last + 0.5 + SLACK)
            return -1;
        index += (int64_t)fmin(last, floor(steps + 0.5 + SLACK)) * voxels_stride(voxels, axis);
    }
    return index;
}

void voxels_place(const struct voxels *voxels, int64_t index, int64_t out[AXES])
{
    for (int axis = 0; axis < AXES; axis++) {
        out[axis] = index % voxels->size[axis];
        index /= voxels->size[axis];
    }
}

struct field voxels_field(const struct voxels *voxels, const char *name, plane_maker *make,
                          void *context)
{
    const int64_t *size = voxels->size;
    return (struct field){name,    nullptr,       size[0],      size[1],           size[2],
                          size[0], sizeof(float), .make = make, .context = context};
}

bool solid_holds(const struct solid *solid, const struct voxels *voxels, const int64_t place[AXES])
{
    double radius = 0;
    for (int axis = 0; axis < AXES; axis++) {
        const double low = steps_to(voxels, solid->low[axis]) - SLACK;
        const double high = steps_to(voxels, solid->high[axis]) + SLACK;
        const double own = (double)place[axis];
        if (own < low || own > high)
            return false;
        if (solid->round && isfinite(high - low))
            radius += pow((2 * own - low - high) / (high - low), 2);
    }
    return radius <= 1;
}

void voxels_visit(const struct voxels *voxels, const struct solid *solid,
                  void (*visit)(void *context, int64_t index), void *context)
{
    int64_t first[AXES];
    int64_t end[AXES];
    for (int axis = 0; axis < AXES; axis++) {
        const double size = (double)voxels->size[axis];
        first[axis] =
            (int64_t)fmin(size, fmax(0, ceil(steps_to(voxels, solid->low[axis]) - SLACK)));
        end[axis] =
            (int64_t)fmin(size, fmax(0, floor(steps_to(voxels, solid->high[axis]) + SLACK) + 1));
    }
    int64_t at[AXES];
    for (at[2] = first[2]; at[2] < end[2]; at[2]++)
        for (at[1] = first[1]; at[1] < end[1]; at[1]++)
            for (at[0] = first[0]; at[0] < end[0]; at[0]++)
                if (!solid->round || solid_holds(solid, voxels, at))
                    visit(context, at[0] + voxels->size[0] * (at[1] + voxels->size[1] * at[2]));
}

struct brush {
    uint8_t *voxels;
    uint8_t value;
};

static void paint_one(void *context, int64_t index)
{
    const struct brush *brush = context;
    brush->voxels[index] = brush->value;
}

void voxels_paint(const struct voxels *voxels, const struct solid *solid, uint8_t value)
{
    voxels_visit(voxels, solid, paint_one, &(struct brush){voxels->at, value});
}

struct solid solid_read(struct document *document, const json_t *object)
{
    struct solid solid = {{-INFINITY, -INFINITY, -INFINITY}, {INFINITY, INFINITY, INFINITY}, false};
    const json_t *box = document_get(document, object, "box");
    const json_t *ellipsoid = document_get(document, object, "ellipsoid");
    const json_t *pair = box ?: ellipsoid;
    if (!pair || !document_require(document, !box || !ellipsoid,
                                   "give a \"box\" or an \"ellipsoid\", not both"))
        return solid;
    const size_t axes = json_array_size(json_array_get(pair, 0));
    double values[2][AXES];
    document_require(document,
                     json_array_size(pair) == 2 && axes > 0 &&
                         axes == json_array_size(json_array_get(pair, 1)),
                     "\"%s\" needs %s, as in [[0, 0, 0], [1, 2, 3]]", document->key,
                     box ? "two corners" : "a centre and radii");
    for (size_t i = 0; i < 2; i++)
        if (!document_numbers(document, json_array_get(pair, i), 1, AXES, values[i]))
            return solid;
    solid.round = ellipsoid;
    for (size_t axis = 0; axis < axes; axis++) {
        const double a = box ? values[0][axis] : values[0][axis] - values[1][axis];
        const double b = box ? values[1][axis] : values[0][axis] + values[1][axis];
        solid.low[axis] = fmin(a, b);
        solid.high[axis] = fmax(a, b);
    }
    return solid;
}

struct points points_read(struct document *document, const json_t *object, const char *key,
                          size_t most)
{
    const json_t *list = document_list(document, object, key, most);
    struct points points = {0,
                            pool_new(document->pool, json_array_size(list) + 1, sizeof *points.at)};
    document_require(document, points.at, "out of memory");
    while (points.at && document_numbers(document, json_array_get(list, (size_t)points.count), 1,
                                         AXES, points.at[points.count]))
        points.count++;
    return points;
}
