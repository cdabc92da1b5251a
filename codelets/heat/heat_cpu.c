#include "codelets/common/views.h"
#include "codelets/heat/heat_math.h"

/* A thread sweeps a tile through the planes, and each step of a stride follows a plane behind the
 * one before. The steps between keep three planes of the tile in the cache, with a margin. */
enum {
    MARGIN = HEAT_ROW_ALIGNMENT / sizeof(real), /* cells on each side of a tile's row */
    MARGIN_ROWS = 2 * (HEAT_STRIDE - 1),
    TILE_BYTES = 96 << 10, /* of a plane with its margins */
    WIDEST = 4096 / sizeof(real),
    PREFETCH_CELLS = 4096 / sizeof(real), /* how far a single step fetches ahead */
    BAND_BYTES = 192 << 10,               /* of a single step's tile, whose rows are whole */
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

/* From `first` to before `end`. */
struct stretch {
    int64_t first, end;
};

static struct stretch widened(struct stretch stretch, int64_t by, int64_t limit)
{
    return (struct stretch){stretch.first > by ? stretch.first - by : 0,
                            stretch.end + by < limit ? stretch.end + by : limit};
}

/* One step's planes of a tile: in the field, or in a ring of three. */
struct level {
    real *cells;
    int64_t x, y, z; /* of the first of them */
    int64_t pitch, plane;
    bool ring;
};

static real *row_of(const struct level *level, int64_t x, int64_t y, int64_t z)
{
    return level->cells + (level->ring ? z % 3 : z - level->z) * level->plane +
           (y - level->y) * level->pitch + (x - level->x);
}

/* A row, and how far off its neighbours are: 0 at a wall. */
struct row {
    const real *in;
    real *out;
    int64_t south, north, below, above;
    const real *coming; /* part of a row of the field that is needed soon */
    int shift;          /* from a place in the row to one in that part */
};

/* The lanes at each wall, and those past the last. */
struct walls {
    lanes_mask west, east, padding;
};

/* Loads reach one cell past the row's ends, which at worst is in the halo. */
HOST_DEVICE void update_vector(const struct row *row, int64_t x, fast rate, bool stream,
                               const struct walls *walls)
{
    const real *in = row->in + x;
    __builtin_prefetch(row->coming + (x >> row->shift), 0, 2);
    const lanes centre = lanes_load(in);
    lanes west = lanes_load(in - 1);
    lanes east = lanes_load(in + 1);
    if (walls) {
        west = lanes_select(walls->west, centre, west);
        east = lanes_select(walls->east, centre, east);
    }
    const lanes next =
        heat_update(centre, west, east, lanes_load(in + row->south), lanes_load(in + row->north),
                    lanes_load(in + row->below), lanes_load(in + row->above), rate);
    lanes_store(row->out + x, walls ? lanes_select(walls->padding, lanes_all(1), next) : next,
                stream);
}

HOST_DEVICE void update_at_wall(const struct row *row, int64_t x, int64_t first, int nx, fast rate,
                                bool stream)
{
    lanes_mask lane;
    for (int i = 0; i < LANES; i++)
        lane[i] = i;
    lane += (lane_bits)(first + x);
    update_vector(row, x, rate, stream, &(struct walls){lane == 0, lane == nx - 1, lane >= nx});
}

struct sweep {
    const yoke_call *call;
    struct heat_args args;
    int steps;
    bool stream;
    struct stretch x, y, z;
    struct level levels[HEAT_STRIDE + 1];
};

/* Plane `z` of a step, from 1. Each step fetches its part of the field's plane `coming`. */
HOST_DEVICE void update_plane(const struct sweep *sweep, int step, int64_t z, int64_t coming,
                              bool stream)
{
    const struct heat_args args = sweep->args;
    const fast rate = (fast)args.rate;
    const struct level *from = &sweep->levels[step - 1];
    const struct level *to = &sweep->levels[step];
    const struct stretch xs = widened(sweep->x, step < sweep->steps ? MARGIN : 0, args.pitch);
    const struct stretch ys = widened(sweep->y, sweep->steps - step, args.ny);
    const int64_t width = xs.end - xs.first;
    const int64_t inside = args.nx - 1 - xs.first < width ? args.nx - 1 - xs.first : width;
    struct row row = {.in = row_of(from, xs.first, ys.first, z),
                      .out = row_of(to, xs.first, ys.first, z),
                      .coming =
                          row_of(sweep->levels, xs.first, ys.first, coming) +
                          (sweep->steps > 1 ? (step - 1) * width / HEAT_STRIDE : PREFETCH_CELLS),
                      .shift = __builtin_ctz((unsigned)sweep->steps)};
    row.below = z > 0 ? row_of(from, xs.first, ys.first, z - 1) - row.in : 0;
    row.above = z + 1 < sweep->call->total ? row_of(from, xs.first, ys.first, z + 1) - row.in : 0;
    for (int64_t y = ys.first; y < ys.end; y++) {
        row.south = y > 0 ? -from->pitch : 0;
        row.north = y + 1 < args.ny ? from->pitch : 0;
        int64_t x = xs.first == 0 ? LANES : 0;
        if (x > 0)
            update_at_wall(&row, 0, 0, args.nx, rate, stream);
        for (; x + LANES <= inside; x += LANES)
            update_vector(&row, x, rate, stream, nullptr);
        for (; x < width; x += LANES)
            update_at_wall(&row, x, xs.first, args.nx, rate, stream);
        row.in += from->pitch;
        row.out += to->pitch;
        row.coming += args.pitch;
    }
}

static void sweep_tile(struct sweep *sweep)
{
    alignas(HEAT_ROW_ALIGNMENT)
        real rings[TILE_BYTES / sizeof(real) * 3 * (HEAT_STRIDE - 1) + 2 * (size_t)MARGIN];
    const yoke_call *call = sweep->call;
    const int steps = sweep->steps;
    const int64_t pitch = sweep->args.pitch;
    for (int view = 0; view < 2; view++)
        sweep->levels[view ? steps : 0] = (struct level){
            call->views[view].data, 0, 0, call->first, pitch, pitch * sweep->args.ny, false};
    const struct stretch xs = widened(sweep->x, MARGIN, pitch);
    const struct stretch ys = widened(sweep->y, steps - 1, sweep->args.ny);
    const int64_t plane = (xs.end - xs.first) * (ys.end - ys.first);
    for (int step = 1; step < steps; step++)
        sweep->levels[step] = (struct level){rings + MARGIN + 3 * plane * (step - 1),
                                             xs.first,
                                             ys.first,
                                             0,
                                             xs.end - xs.first,
                                             plane,
                                             true};

    const struct stretch read = widened(sweep->z, steps, call->total);
    for (int64_t lead = read.first; lead < sweep->z.end + steps - 1; lead++)
        for (int step = 1; step <= steps; step++) {
            const struct stretch zs = widened(sweep->z, steps - step, call->total);
            const int64_t z = lead - (step - 1);
            const int64_t ahead = lead + (steps > 1 ? 2 : 1);
            const int64_t coming = ahead < read.end ? ahead : read.end - 1;
            if (z < zs.first || z >= zs.end)
                continue;
            if (step == steps && sweep->stream)
                update_plane(sweep, step, z, coming, true);
            else
                update_plane(sweep, step, z, coming, false);
        }
}

static struct stretch part_of(int64_t count, int64_t part, int64_t parts, int64_t grain)
{
    return (struct stretch){count / grain * part / parts * grain,
                            count / grain * (part + 1) / parts * grain};
}

/* The call's slice of the tiles' planes, which lie end to end. A stride computes some planes again
 * at each cut, so there are only as many cuts as keep a team busy. */
static struct stretch own_planes(const yoke_call *call, int64_t tiles, int steps)
{
    enum { SHORT = 6, LONG = 48, EACH = 3 }; /* planes of a part, and parts for a thread */
    const int64_t planes = tiles * call->count;
    const int64_t busy = (int64_t)EACH * call->threads;
    const int64_t some = planes / SHORT < busy ? planes / SHORT + 1 : busy;
    const int64_t wanted = steps == 1 ? planes : planes / LONG > some ? planes / LONG : some;
    const bool whole_tiles = steps > 1 && call->count <= LONG && tiles >= busy;
    const int64_t grain = whole_tiles ? call->count : 1;
    const int64_t cuts = whole_tiles || call->slices < wanted ? call->slices : wanted;
    return (struct stretch){
        part_of(planes, slice_start(call, call->slice, cuts), cuts, grain).first,
        part_of(planes, slice_start(call, call->slice + 1, cuts), cuts, grain).first};
}

/* How many tiles a plane has on each axis. */
struct tiling {
    int64_t across, down;
};

/* A stride's tiles are wide, since rows are read fastest when they are long. */
static struct tiling tiling_for(const struct heat_args *args, int steps)
{
    const int64_t size = sizeof(real);
    if (steps == 1)
        return (struct tiling){1, (args->ny - 1) / (BAND_BYTES / size / args->pitch + 4) + 1};
    const int64_t across = (args->pitch - 1) / WIDEST + 1;
    const int64_t width = ((args->pitch / MARGIN - 1) / across + 3) * MARGIN;
    return (struct tiling){across, (args->ny - 1) / (TILE_BYTES / size / width - MARGIN_ROWS) + 1};
}

static void advance(const yoke_call *call, int steps)
{
    const struct heat_args *args = call->args;
    const struct tiling tiling = tiling_for(args, steps);
    const int64_t across = tiling.across;
    const int64_t down = tiling.down;
    struct sweep sweep = {call, *args, steps,
                          .stream = call->total * args->ny * args->pitch >
                                    STREAM_BYTES / (int64_t)sizeof(real)};
    for (struct stretch own = own_planes(call, across * down, steps); own.first < own.end;) {
        const int64_t tile = own.first / call->count;
        const int64_t skipped = own.first % call->count;
        const int64_t left = own.end - own.first;
        const int64_t count = call->count - skipped < left ? call->count - skipped : left;
        sweep.x = part_of(args->pitch, tile % across, across, MARGIN);
        sweep.y = part_of(args->ny, tile / across, down, 1);
        sweep.z = (struct stretch){call->first + skipped, call->first + skipped + count};
        sweep_tile(&sweep);
        own.first += count;
    }
    if (sweep.stream)
        lanes_fence();
}

CPU_KERNEL(heat_step)
{
    advance(call, 1);
}

CPU_KERNEL(heat_stride)
{
    advance(call, HEAT_STRIDE);
}
