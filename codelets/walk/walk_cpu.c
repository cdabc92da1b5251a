#include "codelets/common/views.h"
#include "codelets/walk/walk_math.h"

enum {
    BATCH = 32, /* cells that are judged at once */
    RUN = 192,  /* sources of each kind that are found before they pull */
    BODY_ROOM = RUN + BATCH * TREE_LEAF,
    VECTORS = TREE_GROUP / LANES
};

struct walker {
    const struct walk *walk;
    int vectors;
    struct targets targets[VECTORS];
    int body_count, cell_count;
    int32_t all_bodies, all_cells;
    struct source bodies[BODY_ROOM];
    struct far cells[RUN];
};

HOST_DEVICE void pull_runs(struct walker *walker, bool potential)
{
    const struct law law = walker->walk->law;
    for (int v = 0; v < walker->vectors; v++) {
        struct targets targets = walker->targets[v];
#pragma GCC unroll 4
        for (int j = 0; j < walker->body_count; j++)
            pull_body(&targets, &walker->bodies[j], law, potential);
#pragma GCC unroll 2
        for (int j = 0; j < walker->cell_count; j++)
            pull_cell(&targets, &walker->cells[j], law, potential);
        walker->targets[v] = targets;
    }
    walker->all_bodies += walker->body_count;
    walker->all_cells += walker->cell_count;
    walker->body_count = walker->cell_count = 0;
}

/* Cells are judged a batch at a time, and sorted by verdict with no branch, which a core could not
 * predict. */
HOST_DEVICE void descend(struct walker *walker, const struct viewpoint *from, bool potential)
{
    const struct walk *walk = walker->walk;
    int32_t stack[2 * BATCH * (TREE_DEPTH + 1)];
    int32_t found[NOTHING][BATCH];
    stack[0] = 0;
    for (int top = 1; top > 0;) {
        const int batch = top < BATCH ? top : BATCH;
        int counts[NOTHING] = {};
        top -= batch;
        for (int i = 0; i < batch; i++) {
            const enum verdict verdict = judge(&walk->cells[stack[top + i]], from);
            found[verdict][counts[verdict]++] = stack[top + i];
        }
        for (int i = 0; i < counts[ITS_CHILDREN]; i++, top += 2) {
            stack[top] = 2 * walk->cells[found[ITS_CHILDREN][i]].pair;
            stack[top + 1] = stack[top] + 1;
            __builtin_prefetch(&walk->cells[stack[top]]);
            __builtin_prefetch(&walk->cells[stack[top + 1]]);
        }
        if (walker->body_count + batch * TREE_LEAF > BODY_ROOM || walker->cell_count + batch > RUN)
            pull_runs(walker, potential);
        for (int i = 0; i < counts[AS_CELL]; i++)
            walker->cells[walker->cell_count++] = far_of(&walk->cells[found[AS_CELL][i]]);
        for (int i = 0; i < counts[AS_BODY]; i++)
            walker->bodies[walker->body_count++] =
                pair_source(walk->cells[found[AS_BODY][i]].centre);
        for (int i = 0; i < counts[ITS_BODIES]; i++) {
            const struct cell *leaf = &walk->cells[found[ITS_BODIES][i]];
            struct source *out = walker->bodies + walker->body_count;
            for (int32_t b = 0; b < leaf->count; b++)
                out[b] = pair_source(walk->positions[leaf->first + b]);
            walker->body_count += leaf->count;
        }
    }
    pull_runs(walker, potential);
}

HOST_DEVICE void walk_group(struct walker *walker, struct group group, bool potential)
{
    const struct quad *bodies = walker->walk->positions + group.first;
    walker->vectors = (group.count + LANES - 1) / LANES;
    walker->all_bodies = walker->all_cells = 0;
    memset(walker->targets, 0, (size_t)walker->vectors * sizeof(struct targets));
    struct box box = box_at(bodies[0]);
    for (int i = 0; i < group.count; i++) {
        pair_seat(&walker->targets[i / LANES], i % LANES, pair_source(bodies[i]));
        box = box_around(box, box_at(bodies[i]));
    }
    const struct viewpoint from = viewpoint_of(walker->walk, group, box);
    descend(walker, &from, potential);
    for (int i = 0; i < group.count; i++) {
        fast sums[SUMS];
        for (int k = 0; k < SUMS; k++)
            sums[k] = walker->targets[i / LANES].sums[k][i % LANES];
        finish_body(walker->walk, group.first + i, sums, potential);
    }
}

HOST_DEVICE void walk_slice(const yoke_call *call, bool potential)
{
    const struct walk walk = walk_of(call);
    struct walker walker;
    walker.walk = &walk;
    walker.body_count = walker.cell_count = 0;
    const int64_t end = slice_start(call, call->slice + 1, call->count);
    for (int64_t own = slice_start(call, call->slice, call->count); own < end; own++) {
        const int32_t item = (int32_t)(call->first + own);
        struct walk_cost cost = {};
        for (int32_t first = first_group(&walk, item); is_in_item(&walk, first, item);) {
            const struct group group = group_at(&walk, first);
            walk_group(&walker, group, potential);
            add_cost(&cost, item, group, walker.all_bodies, walker.all_cells);
            first += group.count;
        }
        walk.costs[own] = cost;
        finish_padding(&walk, item, 0, 1, potential);
    }
}

CPU_KERNEL(walk_step)
{
    walk_slice(call, false);
}

CPU_KERNEL(walk_potential)
{
    walk_slice(call, true);
}
