#include "apps/calcium/stack.h"

#include "apps/common/checkpoint.h"
#include "apps/voxel/fill.h"

#include <string.h>

static int64_t planes_of(const struct stack *stack)
{
    return stack->slots * stack->scheme->args.nz;
}

static size_t gate_bytes(const struct stack *stack)
{
    return sizeof(struct calcium_plane) +
           (size_t)stack->scheme->gating.channels * sizeof(struct calcium_channel);
}

static void list_tasks(struct stack *stack)
{
    const struct scheme *scheme = stack->scheme;
    const struct calcium_steps *steps = &calcium_double.steps[stack->slots > 1];
    stack->tasks[0] = (yoke_task){
        &calcium_double.gate, {stack->fast[0], stack->gates, stack->corners}, &scheme->gating};
    for (int s = 0; s < ROUNDS * scheme->slow_every; s++) {
        const int round = s / scheme->slow_every;
        yoke_task *task = &stack->tasks[1 + s];
        *task =
            (yoke_task){&steps->fast,
                        {stack->fast[s % 2], stack->fast[!(s % 2)], stack->geometry, stack->gates},
                        &scheme->args};
        if (s % scheme->slow_every != scheme->slow_every / 2)
            continue;
        task->codelet = &steps->full;
        task->arrays[4] = stack->slow[round];
        task->arrays[5] = stack->slow[!round];
        task->arrays[6] = stack->troponin;
    }
}

yoke_status stack_create(struct stack *stack, struct pool *pool, yoke_runtime *runtime,
                         const struct layout *layout, const struct scheme *scheme, int64_t slots)
{
    *stack = (struct stack){.layout = layout, .scheme = scheme, .slots = slots};
    const size_t plane = (size_t)layout->pitch * sizeof(double);
    const size_t geometry = (size_t)layout->pitch * (sizeof(uint32_t) + 1);
    yoke_domain *domain = nullptr;
    YOKE_TRY(
        yoke_domain_create(runtime, &(yoke_domain_spec){planes_of(stack), .halo = 1}, &domain));
    for (int i = 0; i < 2; i++) {
        YOKE_TRY(yoke_array_create(domain, FAST_FIELDS * plane, &stack->fast[i]));
        YOKE_TRY(yoke_array_create(domain, SLOW_FIELDS * plane, &stack->slow[i]));
    }
    YOKE_TRY(yoke_array_create(domain, plane, &stack->troponin));
    YOKE_TRY(yoke_array_create(domain, geometry, &stack->geometry));
    YOKE_TRY(yoke_array_create(domain, gate_bytes(stack), &stack->gates));
    YOKE_TRY(yoke_array_create(domain, sizeof *stack->found, &stack->sums));
    YOKE_TRY(table_create(runtime, layout->corners,
                          (size_t)(scheme->gating.channels + 1) * sizeof *layout->corners,
                          &stack->corners));
    POOL_NEW(pool, stack->found, planes_of(stack));
    const size_t gates = (size_t)scheme->args.nz * gate_bytes(stack);
    REQUIRE_ROOM(stack->buffer =
                     pool_new(pool, 1, gates > FAST_FIELDS * plane ? gates : FAST_FIELDS * plane));
    list_tasks(stack);
    return array_fill(stack->geometry, planes_of(stack), geometry, layout_plane, (void *)layout);
}

yoke_loop stack_loop(const struct stack *stack)
{
    return (yoke_loop){stack->tasks, .task_count = 1 + ROUNDS * stack->scheme->slow_every};
}

void stack_fields(const struct stack *stack, struct field out[STACK_FIELDS])
{
    const int64_t voxels = voxels_stride(&stack->layout->regions, 2);
    const int64_t pitch = stack->layout->pitch;
    const int64_t gates = (int64_t)(gate_bytes(stack) / sizeof(double));
    out[0] = (struct field){"fast", stack->fast[0], voxels, FAST_FIELDS, .pitch = pitch};
    out[1] = (struct field){"slow", stack->slow[0], voxels, SLOW_FIELDS, .pitch = pitch};
    out[2] = (struct field){"troponin", stack->troponin, voxels, 1, .pitch = pitch};
    out[3] = (struct field){"gates", stack->gates, gates, 1, .pitch = gates};
    for (int f = 0; f < STACK_FIELDS; f++) {
        out[f].nz = planes_of(stack);
        out[f].value_size = sizeof(double);
    }
}

yoke_status stack_assign(const struct stack *stack, int64_t slot, int64_t run)
{
    const int64_t planes = stack->scheme->args.nz;
    char *items = memset(stack->buffer, 0, (size_t)planes * gate_bytes(stack));
    for (int64_t z = 0; z < planes; z++)
        memcpy(items + (size_t)z * gate_bytes(stack), &(double){(double)run}, sizeof(double));
    return yoke_array_write(stack->gates, slot * planes, planes, items);
}

yoke_status stack_begin(const struct stack *stack)
{
    return yoke_submit(&(yoke_task){
        &calcium_double.begin,
        {stack->fast[0], stack->slow[0], stack->troponin, stack->geometry, stack->gates},
        &stack->scheme->gating});
}

yoke_status stack_survey(const struct stack *stack)
{
    YOKE_TRY(yoke_submit(&(yoke_task){
        &calcium_double.survey,
        {stack->fast[0], stack->slow[0], stack->troponin, stack->geometry, stack->sums},
        &stack->scheme->args}));
    return yoke_array_read(stack->sums, 0, planes_of(stack), stack->found);
}

struct calcium_sums stack_sums(const struct stack *stack, int64_t slot)
{
    const int64_t planes = stack->scheme->args.nz;
    struct calcium_sums sums = {};
    for (const struct calcium_sums *own = stack->found + slot * planes;
         own < stack->found + (slot + 1) * planes; own++)
        sums = (struct calcium_sums){sums.cytosol + own->cytosol, sums.sr + own->sr,
                                     sums.fluo + own->fluo};
    return sums;
}

yoke_status stack_channels(const struct stack *stack, int64_t slot,
                           const struct calcium_channel **out)
{
    *out = ((const struct calcium_plane *)stack->buffer)->channels;
    return yoke_array_read(stack->gates, slot * stack->scheme->args.nz + stack->layout->cleft, 1,
                           stack->buffer);
}

yoke_status stack_check(const struct stack *stack, const char *checkpoint)
{
    const struct calcium_plane *plane = stack->buffer;
    for (int64_t slot = 0; slot < stack->slots; slot++) {
        YOKE_TRY(stack_channels(stack, slot, &(const struct calcium_channel *){}));
        REQUIRE_SOUND(checkpoint,
                      is_whole(plane->run, 0, 0x1p24) && is_whole(plane->steps, 0, 0x1p53),
                      "gates");
    }
    return YOKE_OK;
}

yoke_status stack_plane(const struct stack *stack, yoke_array *array, int64_t z, bool everywhere,
                        const double **out)
{
    *out = stack->buffer;
    return yoke_array_read(array, z, everywhere || yoke_rank() == 0, stack->buffer);
}
