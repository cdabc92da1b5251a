#include "apps/cardiac/anatomy.h"

#include "apps/voxel/npy.h"

#include <inttypes.h>
#include <math.h>

struct loader {
    struct heart *heart;
    struct pool *pool;
    struct npy npy;
    uint8_t *labels;
    double dx;
};

static yoke_status take_label(void *context, int64_t index, double value)
{
    const struct loader *loader = context;
    YOKE_REQUIRE(value >= 0 && value <= UINT8_MAX && value == floor(value), YOKE_ERR_INPUT,
                 "%s: value %" PRId64 " is %g, but labels are whole numbers from 0 to 255",
                 loader->npy.path, index, value);
    loader->labels[index] = (uint8_t)value;
    loader->heart->regions.at[index] = value > 0 ? PLAIN : EMPTY;
    return YOKE_OK;
}

static yoke_status load_mask(struct loader *loader)
{
    const struct npy *npy = &loader->npy;
    YOKE_REQUIRE(npy->axes <= AXES, YOKE_ERR_INPUT, "%s has %d axes, but a mask has at most 3",
                 npy->path, npy->axes);
    double size[AXES] = {1, 1, 1};
    for (int axis = 0; axis < npy->axes; axis++)
        size[axis] = (double)npy->shape[npy->axes - 1 - axis];
    YOKE_TRY(voxels_create(&loader->heart->regions, loader->pool, size, loader->dx, 0));
    POOL_NEW(loader->pool, loader->labels, npy->count);
    loader->heart->labels = loader->labels;
    return npy_read(npy, take_label, loader);
}

/* Scans often have NaN outside the tissue. */
static yoke_status take_fibre(void *context, int64_t index, double value)
{
    const struct loader *loader = context;
    const int64_t parts = loader->npy.shape[loader->npy.axes - 1];
    if (loader->heart->regions.at[index / parts] == EMPTY)
        return YOKE_OK;
    YOKE_REQUIRE(fabs(value) < 1e30, YOKE_ERR_INPUT, "%s: value %" PRId64 " is %g, in the tissue",
                 loader->npy.path, index, value);
    loader->heart->fibres.field[index / parts * AXES + index % parts] = (float)value;
    return YOKE_OK;
}

static yoke_status load_fibres(struct loader *loader)
{
    const struct npy *npy = &loader->npy;
    const int64_t *size = loader->heart->regions.size;
    const int64_t parts = npy->shape[npy->axes - 1];
    bool fits = parts == 2 || parts == AXES;
    for (int axis = 0; axis < AXES; axis++)
        fits &= size[axis] == (axis < npy->axes - 1 ? npy->shape[npy->axes - 2 - axis] : 1);
    YOKE_REQUIRE(fits, YOKE_ERR_INPUT,
                 "%s must have the shape (%" PRId64 ", %" PRId64 ", %" PRId64
                 ", 3), a vector for each voxel",
                 npy->path, size[2], size[1], size[0]);
    POOL_NEW(loader->pool, loader->heart->fibres.field,
             AXES * voxels_count(&loader->heart->regions));
    return npy_read(npy, take_fibre, loader);
}

static yoke_status load(struct loader *loader, const struct run *run, const char *path,
                        yoke_status (*read)(struct loader *))
{
    YOKE_TRY(run_protect(run, path));
    yoke_status status = npy_open(&loader->npy, path);
    if (status == YOKE_OK)
        status = read(loader);
    npy_close(&loader->npy);
    return status;
}

static yoke_status make_box(struct loader *loader, struct document *document, const json_t *lengths)
{
    double size[AXES] = {};
    document_numbers(document, lengths, 0, AXES, size);
    for (int axis = 0; axis < AXES; axis++) {
        document_require(document, size[axis] >= 0, "a \"size\" cannot be negative");
        size[axis] = round(size[axis] / loader->dx) + 1;
    }
    YOKE_TRY(document->status);
    YOKE_TRY(voxels_create(&loader->heart->regions, loader->pool, size, loader->dx, 0));
    const struct solid all = solid_read(document, nullptr);
    voxels_paint(&loader->heart->regions, &all, PLAIN);
    return YOKE_OK;
}

yoke_status anatomy_read(struct heart *heart, struct document *document, const struct run *run,
                         double dx)
{
    struct loader loader = {heart, document->pool, .dx = dx};
    const char *mask = document_path(document, document_get(document, document->root, "mask"));
    const json_t *size = document_get(document, document->root, "size");
    document_require(document, !mask || !size, "give a \"size\" or a \"mask\", not both");
    YOKE_TRY(document->status);
    YOKE_TRY(mask ? load(&loader, run, mask, load_mask) : make_box(&loader, document, size));

    struct fibres *fibres = &heart->fibres;
    const json_t *given = document_get(document, document->root, "fibres");
    if (json_is_string(given)) {
        const char *path = document_path(document, given);
        return path ? load(&loader, run, path, load_fibres) : document->status;
    }
    if (json_is_object(given))
        fibres->turning = document_numbers(
            document, document_get(document, given, "angles") ?: json_null(), 2, 2, fibres->angles);
    else if (!document_numbers(document, given, 1, AXES, fibres->direction))
        fibres->direction[0] = 1;
    return document->status;
}

void heart_fibre(const struct heart *heart, int64_t voxel, double out[AXES])
{
    const struct fibres *fibres = &heart->fibres;
    for (int axis = 0; axis < AXES; axis++)
        out[axis] = fibres->field ? fibres->field[AXES * voxel + axis] : fibres->direction[axis];
    if (!fibres->turning)
        return;
    const int64_t plane = voxel / voxels_stride(&heart->regions, 2);
    const double depth = (double)plane / fmax(1, (double)heart->regions.size[2] - 1);
    sincos((fibres->angles[0] + depth * (fibres->angles[1] - fibres->angles[0])) * M_PI / 180,
           &out[1], &out[0]);
}
