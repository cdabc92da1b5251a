#include "codelets/tree/climb.h"
#include "codelets/tree/keys.h"

enum { FEW = 2048 }; /* bodies, for which one thread is enough */

static void choose_frame(const struct growth *growth)
{
    struct frame *frame = growth->frame;
    const int scouts = scout_count(growth);
    double values[SCOUTS];
    double radius = 0;
    for (int k = 0; k <= 3; k++) {
        for (int s = 0; s < scouts; s++)
            values[s] = k < 3 ? scout_at(growth, s, k) : scout_distance(growth, s, frame->centre);
        for (int s = 0; s < scouts; s++)
            offer_quantile(values, scouts, s, k < 3 ? 5 : 9, k < 3 ? &frame->centre[k] : &radius);
    }
    frame->scale = frame_scale(radius);
}

CPU_KERNEL(tree_grow)
{
    const struct growth growth = growth_of(call);
    const int32_t count = growth.sorting.count;
    choose_frame(&growth);
#pragma omp parallel for if (count > FEW)
    for (int32_t i = 0; i < count; i++)
        make_key(&growth, i);
    sort_on_cores(&growth.sorting);
#pragma omp parallel for if (count > FEW)
    for (int32_t i = 0; i < growth.padded; i++)
        put_in_order(&growth, i);
    const int32_t leaves = leaf_count(&growth);
#pragma omp parallel for if (count > FEW)
    for (int32_t leaf = 0; leaf < leaves; leaf++)
        climb(&growth, leaf);
}
