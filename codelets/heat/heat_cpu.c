#include "codelets/common/views.h"
#include "codelets/heat/heat_math.h"

enum {
    /* A thread sweeps a band of rows through the planes. Three bands stay in its cache. */
    BAND_BYTES = 192 << 10,
    /* How far ahead to fetch the one plane that comes from memory. */
    PREFETCH_BYTES = 4096,
    /* A field larger than this leaves the caches before the next step reads it. */
    STREAM_BYTES = 24 << 20
};

/* The call's slice of the piece's rows: [*row, *end). */
static void own_rows(const yoke_call *call, int ny, int64_t *row, int64_t *end)
{
    const int64_t rows = call->count * ny;
    *row = slice_start(call, call->slice, rows);
    *end = slice_start(call, call->slice + 1, rows);
}

CPU_KERNEL(heat_fill)
{
    const struct heat_args args = *(const struct heat_args *)call->args;
    int64_t row = 0;
    int64_t end = 0;
    for (own_rows(call, args.ny, &row, &end); row < end; row++) {
        real *cells = (real *)call->views[0].data + row * args.pitch;
        const int y = (int)(row % args.ny);
        const int64_t z = call->first + row / args.ny;
        for (int x = 0; x < args.pitch; x++)
            cells[x] = (real)heat_mode(&args, call->views[1].data, x, y, z);
    }
}

CPU_KERNEL(heat_compare)
{
    const struct heat_args args = *(const struct heat_args *)call->args;
    double *result = call->views[2].data;
    double largest = *result;
    int64_t row = 0;
    int64_t end = 0;
    for (own_rows(call, args.ny, &row, &end); row < end; row++) {
        const real *cells = (const real *)call->views[0].data + row * args.pitch;
        const int y = (int)(row % args.ny);
        const int64_t z = call->first + row / args.ny;
#pragma omp simd reduction(max : largest)
        for (int x = 0; x < args.nx; x++) {
            const double difference =
                heat_difference(&args, call->views[1].data, cells[x], x, y, z);
            largest = difference > largest ? difference : largest;
        }
    }
    *result = largest;
}

/* A row, and how far off its neighbours are: 0 at a wall. */
struct row {
    const real *in;
    real *out;
    int64_t south, north, below, above;
};

/* Loads reach one cell past the row's ends, which at worst is in the halo. */
HOST_DEVICE void update_vector(const struct heat_args *args, const struct row *row, int x,
                               bool at_wall, bool stream)
{
    const real *in = row->in + x;
    if (stream)
        __builtin_prefetch((const char *)(in + row->above) + PREFETCH_BYTES, 0, 2);
    const lanes centre = lanes_load(in);
    lanes west = lanes_load(in - 1);
    lanes east = lanes_load(in + 1);
    if (at_wall) {
        lanes_mask lane;
        for (int i = 0; i < LANES; i++)
            lane[i] = i;
        west = lanes_select(lane == (lane_bits)-x, centre, west);
        east = lanes_select(lane >= (lane_bits)(args->nx - 1 - x), centre, east);
    }
    const lanes next =
        heat_update(centre, west, east, lanes_load(in + row->south), lanes_load(in + row->north),
                    lanes_load(in + row->below), lanes_load(in + row->above), (fast)args->rate);
    lanes_store(row->out + x, next, stream);
}

/* Rows [y, end) of the piece's plane `z`. */
HOST_DEVICE void update_rows(const yoke_call *call, int64_t z, int y, int end, bool stream)
{
    const struct heat_args args = *(const struct heat_args *)call->args;
    const int64_t plane = (int64_t)args.pitch * args.ny;
    const int64_t offset = z * plane + (int64_t)y * args.pitch;
    struct row row = {.in = (const real *)call->views[0].data + offset,
                      .out = (real *)call->views[1].data + offset,
                      .below = call->first + z > 0 ? -plane : 0,
                      .above = call->first + z + 1 < call->total ? plane : 0};
    for (; y < end; y++, row.in += args.pitch, row.out += args.pitch) {
        row.south = y > 0 ? -args.pitch : 0;
        row.north = y + 1 < args.ny ? args.pitch : 0;
        update_vector(&args, &row, 0, true, stream);
        int x = LANES;
        for (; x + LANES < args.nx; x += LANES)
            update_vector(&args, &row, x, false, stream);
        for (; x < args.pitch; x += LANES)
            update_vector(&args, &row, x, true, stream);
    }
}

CPU_KERNEL(heat_step)
{
    const struct heat_args *args = call->args;
    const int64_t row_bytes = args->pitch * (int64_t)sizeof(real);
    const int64_t band = BAND_BYTES / row_bytes > 4 ? BAND_BYTES / row_bytes : 4;
    const bool stream = call->total * args->ny * row_bytes > STREAM_BYTES;

    /* Rows are numbered band by band, and plane by plane within a band. */
    int64_t row = 0;
    int64_t end = 0;
    for (own_rows(call, args->ny, &row, &end); row < end;) {
        const int64_t band_start = row / (band * call->count) * band;
        const int64_t height = args->ny - band_start < band ? args->ny - band_start : band;
        const int64_t within = row - band_start * call->count;
        const int64_t skipped = within % height;
        const int64_t rows = height - skipped < end - row ? height - skipped : end - row;
        const int y = (int)(band_start + skipped);
        if (stream)
            update_rows(call, within / height, y, y + (int)rows, true);
        else
            update_rows(call, within / height, y, y + (int)rows, false);
        row += rows;
    }
    if (stream)
        lanes_fence();
}
