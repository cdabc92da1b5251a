/* StarPU codelets as Yoke's: each call shows its views as StarPU's vectors and matrices. */
#include "yoke_starpu.h"

#include "runtime/foreign.h"
#include "runtime/gpu.h"
#include "runtime/lower.h"

#include <inttypes.h>

/* StarPU counts in 32 bits, and many kernels in an int. */
static const int64_t MOST_ELEMENTS = INT32_MAX;

union buffer {
    struct starpu_vector_interface vector;
    struct starpu_matrix_interface matrix;
};

static const yoke_starpu_codelet *adapter_of(const yoke_codelet *codelet)
{
    return (const yoke_starpu_codelet *)codelet;
}

static union buffer show(const yoke_starpu_buffer *shape, yoke_view view, size_t item_size)
{
    const size_t element = shape->element_size ?: item_size;
    const uint32_t each = (uint32_t)(item_size / element);
    const uintptr_t data = (uintptr_t)view.data;
    const size_t bytes = (size_t)view.count * item_size;
    if (shape->matrix)
        return (union buffer){.matrix = {.id = STARPU_MATRIX_INTERFACE_ID,
                                         .ptr = data,
                                         .dev_handle = data,
                                         .nx = each,
                                         .ny = (uint32_t)view.count,
                                         .ld = each,
                                         .elemsize = element,
                                         .allocsize = bytes}};
    return (union buffer){.vector = {.id = STARPU_VECTOR_INTERFACE_ID,
                                     .ptr = data,
                                     .dev_handle = data,
                                     .nx = (uint32_t)view.count * each,
                                     .elemsize = element,
                                     .slice_base = (uint32_t)view.first * each,
                                     .allocsize = bytes}};
}

static void forward(const yoke_call *call, void (*kernel)(void **, void *))
{
    const yoke_starpu_codelet *adapter = adapter_of(call->codelet);
    union buffer buffers[YOKE_MAX_ARRAYS];
    void *pointers[YOKE_MAX_ARRAYS] = {};
    for (int v = 0; v < adapter->starpu->nbuffers; v++) {
        buffers[v] = show(&adapter->buffers[v], call->views[v], call->item_sizes[v]);
        pointers[v] = &buffers[v];
    }
    kernel(pointers, call->codelet->args_size ? (void *)call->args : nullptr);
}

static void forward_cpu(const yoke_call *call)
{
    forward(call, adapter_of(call->codelet)->starpu->cpu_funcs[0]);
}

/* A kernel that is not asynchronous may use any stream, so its input must be complete. */
static void forward_cuda(const yoke_call *call)
{
    const struct starpu_codelet *starpu = adapter_of(call->codelet)->starpu;
    if (!(starpu->cuda_flags[0] & STARPU_CUDA_ASYNC))
        gpu_drain();
    forward(call, starpu->cuda_funcs[0]);
}

static yoke_access access_of(enum starpu_data_access_mode mode)
{
    const int plain = (int)mode & ~(STARPU_COMMUTE | STARPU_LOCALITY | STARPU_SSEND);
    return plain == STARPU_R    ? YOKE_READ
           : plain == STARPU_W  ? YOKE_WRITE
           : plain == STARPU_RW ? YOKE_UPDATE
                                : 0;
}

yoke_status yoke_starpu_adapt(const struct starpu_codelet *starpu, size_t args_size,
                              const yoke_starpu_buffer buffers[], yoke_starpu_codelet *out)
{
    const char *name = starpu->name ?: (starpu->model ? starpu->model->symbol : nullptr) ?: "starpu";
    YOKE_REQUIRE(starpu->nbuffers >= 1 && starpu->nbuffers <= YOKE_MAX_ARRAYS, YOKE_ERR_INPUT,
                 "%s: a StarPU codelet needs a fixed number of buffers, from 1 to %d", name,
                 YOKE_MAX_ARRAYS);
    YOKE_REQUIRE(starpu->type == STARPU_SEQ, YOKE_ERR_INPUT,
                 "%s: a team divides the items itself, so the codelet's type must be STARPU_SEQ",
                 name);
    const uint32_t where = starpu->where ?: STARPU_CPU | STARPU_CUDA;
    yoke_starpu_codelet adapter = {
        .codelet = {.name = name,
                    .cpu = where & STARPU_CPU && starpu->cpu_funcs[0] ? forward_cpu : nullptr,
                    .cuda = where & STARPU_CUDA && starpu->cuda_funcs[0] ? forward_cuda : nullptr,
                    .args_size = args_size,
                    .unrecorded = true},
        .starpu = starpu};
    for (int v = 0; v < starpu->nbuffers; v++) {
        adapter.buffers[v] = buffers ? buffers[v] : (yoke_starpu_buffer){};
        adapter.codelet.access[v] =
            adapter.buffers[v].access ?: access_of((starpu->dyn_modes ?: starpu->modes)[v]);
        YOKE_REQUIRE(
            adapter.codelet.access[v], YOKE_ERR_INPUT,
            "%s: buffer %d's mode is not STARPU_R, STARPU_W or STARPU_RW; give its `access`", name,
            v);
    }
    *out = adapter;
    return YOKE_OK;
}

yoke_status foreign_check(const yoke_task *task)
{
    const yoke_codelet *codelet = task->codelet;
    if (codelet->cpu != forward_cpu && codelet->cuda != forward_cuda)
        return YOKE_OK;
    for (int a = 0; a < task_array_count(task); a++) {
        const yoke_array *array = task->arrays[a];
        const size_t element = adapter_of(codelet)->buffers[a].element_size ?: array->item_size;
        YOKE_REQUIRE(array->item_size % element == 0, YOKE_ERR_INPUT,
                     "%s: the items of array %d take %zu bytes, which is not a whole number of "
                     "elements of %zu",
                     codelet->name, a, array->item_size, element);
        YOKE_REQUIRE(
            (int64_t)(array->item_size / element) <= MOST_ELEMENTS / array->domain->spec.count,
            YOKE_ERR_INPUT,
            "%s: array %d has more than the %" PRId64 " elements that a StarPU kernel can count",
            codelet->name, a, MOST_ELEMENTS);
    }
    return YOKE_OK;
}
