/* Running a loop on a GPU that cannot hold its arrays, many calls for each trip over the bus.
 * partition/trip.h has the schedule. Loads, calls and stores run on a stream each. */
#include "runtime/gpu_cuda.h"

/* A program is its windows and then its calls. Calls are numbered through all its loops. */
struct voyage {
    struct gpu *gpu;
    cudaStream_t stream;
    const struct op *windows, *calls;
    int64_t calls_per_loop, call_count;
    struct trip trip;
    int64_t first_call; /* of the trip in hand */
};

static const struct op *call_at(const struct voyage *voyage, int64_t number)
{
    return &voyage->calls[number % voyage->calls_per_loop];
}

static bool shows(const struct op *call, int view, const struct op *window)
{
    return call->follows >> view & 1 && call->call.views[view].data == window->call.views[0].data;
}

/* The first access to a window's array in calls [from, end); or with `writing`, the first that
 * writes it. 0 if there is none. */
static yoke_access first_access(const struct voyage *voyage, const struct op *window, int64_t from,
                                int64_t end, bool writing)
{
    for (int64_t number = from; number < end && number < from + voyage->calls_per_loop; number++) {
        const struct op *call = call_at(voyage, number);
        for (int v = 0; v < call->view_count; v++) {
            const yoke_access access = call->call.codelet->access[v];
            if (shows(call, v, window) && (!writing || writes(access)))
                return access;
        }
    }
    return 0;
}

/* Where an item lies in its window, with room for a halo before it. */
static char *in_window(const struct voyage *voyage, const struct op *window, int64_t item)
{
    const size_t size = window->call.item_sizes[0];
    const size_t halo = (size_t)voyage->trip.halo * size;
    return (char *)window->call.views[1].data + halo +
           ((size_t)(item + voyage->trip.halo) * size + window->bytes - halo) % window->bytes;
}

static yoke_status copy(const struct voyage *voyage, const struct op *window, struct range items,
                        bool loading)
{
    if (items.count == 0)
        return YOKE_OK;
    const int64_t size = (int64_t)window->call.item_sizes[0];
    char *home = (char *)window->call.views[0].data + items.first * size;
    char *visiting = in_window(voyage, window, items.first);
    CUDA_TRY(cudaMemcpyAsync(loading ? visiting : home, loading ? home : visiting,
                             (size_t)(items.count * size), cudaMemcpyDeviceToDevice,
                             loading ? voyage->gpu->loads : voyage->gpu->stores));
    return YOKE_OK;
}

/* An array that the trip overwrites needs only the zeros past its ends. */
static yoke_status load(const struct voyage *voyage, const struct op *window, int64_t tile)
{
    const struct trip *trip = &voyage->trip;
    const struct range items = trip_load(trip, tile);
    const yoke_access access =
        first_access(voyage, window, voyage->first_call, voyage->first_call + trip->depth, false);
    if (!overwrites(access))
        return access ? copy(voyage, window, items, true) : YOKE_OK;
    const struct range ends[] = {{-trip->halo, trip->halo}, {trip->items, trip->halo}};
    YOKE_TRY(copy(voyage, window, range_overlap(items, ends[0]), true));
    return copy(voyage, window, range_overlap(items, ends[1]), true);
}

static yoke_status store(const struct voyage *voyage, const struct op *window, int64_t tile)
{
    const struct trip *trip = &voyage->trip;
    const int64_t end = voyage->first_call + trip->depth;
    if (!first_access(voyage, window, voyage->first_call, end, true) ||
        first_access(voyage, window, end, voyage->call_count, false) == YOKE_WRITE)
        return YOKE_OK;
    return copy(voyage, window, trip_call(trip, tile, trip->depth - 1), false);
}

static yoke_status launch_call(const struct voyage *voyage, int64_t tile, int64_t number)
{
    const struct range items = trip_call(&voyage->trip, tile, number);
    if (items.count == 0)
        return YOKE_OK;
    const struct op *whole = call_at(voyage, voyage->first_call + number);
    struct op op = *whole;
    op.call.first = items.first;
    op.call.count = items.count;
    for (const struct op *window = voyage->windows; window < voyage->calls; window++)
        for (int v = 0; v < op.view_count; v++)
            if (shows(whole, v, window))
                op.call.views[v] =
                    (yoke_view){in_window(voyage, window, items.first), items.first, items.count};
    return gpu_launch_op(voyage->gpu, &op, voyage->stream);
}

/* A wait takes the event as it is then, so one serves for all. */
static yoke_status follow(const struct gpu *gpu, cudaStream_t later, cudaStream_t earlier)
{
    CUDA_TRY(cudaEventRecord(gpu->handover, earlier));
    CUDA_TRY(cudaStreamWaitEvent(later, gpu->handover, 0));
    return YOKE_OK;
}

static yoke_status run_tile(const struct voyage *voyage, int64_t tile)
{
    const struct gpu *gpu = voyage->gpu;
    cudaEvent_t stored = gpu->stored[tile % TILES_IN_FLIGHT];
    CUDA_TRY(cudaStreamWaitEvent(gpu->loads, stored, 0));
    for (const struct op *window = voyage->windows; window < voyage->calls; window++)
        YOKE_TRY(load(voyage, window, tile));
    YOKE_TRY(follow(gpu, voyage->stream, gpu->loads));
    for (int64_t number = 0; number < voyage->trip.depth; number++)
        YOKE_TRY(launch_call(voyage, tile, number));
    YOKE_TRY(follow(gpu, gpu->stores, voyage->stream));
    for (const struct op *window = voyage->windows; window < voyage->calls; window++)
        YOKE_TRY(store(voyage, window, tile));
    CUDA_TRY(cudaEventRecord(stored, gpu->stores));
    return YOKE_OK;
}

static yoke_status open_trips(struct gpu *gpu)
{
    CUDA_TRY(cudaStreamCreateWithFlags(&gpu->loads, cudaStreamNonBlocking));
    CUDA_TRY(cudaStreamCreateWithFlags(&gpu->stores, cudaStreamNonBlocking));
    CUDA_TRY(cudaEventCreateWithFlags(&gpu->handover, cudaEventDisableTiming));
    for (int i = 0; i < TILES_IN_FLIGHT; i++)
        CUDA_TRY(cudaEventCreateWithFlags(&gpu->stored[i], cudaEventDisableTiming));
    return YOKE_OK;
}

void gpu_close_trips(struct gpu *gpu)
{
    if (!gpu->loads)
        return;
    cudaStreamDestroy(gpu->loads);
    cudaStreamDestroy(gpu->stores);
    cudaEventDestroy(gpu->handover);
    for (int i = 0; i < TILES_IN_FLIGHT; i++)
        cudaEventDestroy(gpu->stored[i]);
}

yoke_status gpu_run_trips(struct gpu *gpu, const struct program *program, cudaStream_t stream)
{
    if (!gpu->loads)
        YOKE_TRY(open_trips(gpu));
    struct voyage voyage = {gpu, stream, program->ops, program->ops, .trip = program->trip};
    while (voyage.calls->kind == OP_WINDOW)
        voyage.calls++;
    voyage.calls_per_loop = program->ops + program->count - voyage.calls;
    voyage.call_count = voyage.calls_per_loop * program->loops;

    for (int64_t trips = (voyage.call_count - 1) / program->trip.depth + 1; trips > 0; trips--) {
        voyage.trip.depth = (voyage.call_count - voyage.first_call) / trips;
        YOKE_TRY(follow(gpu, gpu->loads, stream));
        for (int64_t tile = 0; tile < trip_tiles(&voyage.trip); tile++)
            YOKE_TRY(run_tile(&voyage, tile));
        YOKE_TRY(follow(gpu, stream, gpu->stores));
        voyage.first_call += voyage.trip.depth;
    }
    return YOKE_OK;
}
