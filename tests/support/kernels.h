/* Kernels of yoke_kernel.h: sound ones, and one for each mistake that --verify must catch. */
#ifndef TESTS_KERNELS_H
#define TESTS_KERNELS_H

#include "yoke_kernel.h"

#define IN YOKE_VIEW(double, 0)
#define OUT YOKE_VIEW(double, 1)

#ifdef __CUDACC__
#define ON_GPU true
#else
#define ON_GPU false
#endif

struct place {
    int64_t item;
};

YOKE_KERNEL(ramp, struct place, YOKE_WRITE)
{
    IN[i] = (double)(call->first + i - args->item);
}

YOKE_KERNEL(blur, yoke_no_args, YOKE_HALO, YOKE_WRITE)
{
    OUT[i] = 0.3 * IN[i - 1] + 0.4 * IN[i] + 0.3 * IN[i + 1];
}

YOKE_KERNEL(survey, yoke_no_args, YOKE_READ, YOKE_SUM, YOKE_MAX, YOKE_MIN)
{
    OUT[0] += IN[i];
    OUT[2] += 1;
    *YOKE_VIEW(double, 2) = fmax(*YOKE_VIEW(double, 2), IN[i]);
    *YOKE_VIEW(double, 3) = fmin(*YOKE_VIEW(double, 3), IN[i]);
}

YOKE_KERNEL(squares_by_scratch, yoke_no_args, YOKE_UPDATE, YOKE_SCRATCH)
{
    *(volatile double *)&OUT[i] = IN[i];
    IN[i] *= *(volatile double *)&OUT[i];
}

YOKE_KERNEL(forgets_halo, yoke_no_args, YOKE_READ, YOKE_WRITE)
{
    OUT[i] = call->first + i > 0 ? IN[i] - IN[i - 1] : 0;
}

YOKE_KERNEL(forgets_halo_in_minimum, yoke_no_args, YOKE_READ, YOKE_WRITE)
{
    OUT[i] = fmin(-1 - fabs(IN[i]), IN[i + 1]);
}

YOKE_KERNEL(outreaches_halo, yoke_no_args, YOKE_HALO, YOKE_WRITE)
{
    OUT[i] = IN[i + 2];
}

YOKE_KERNEL(forgets_update, yoke_no_args, YOKE_READ, YOKE_WRITE)
{
    OUT[i] += IN[i];
}

YOKE_KERNEL(skips_an_item, struct place, YOKE_READ, YOKE_WRITE)
{
    if (call->first + i != args->item)
        OUT[i] = IN[i];
}

YOKE_KERNEL(writes_its_input, struct place, YOKE_READ, YOKE_WRITE)
{
    OUT[i] = 1;
    if (call->first + i == args->item)
        IN[i] = -1;
}

YOKE_KERNEL(writes_its_neighbour, yoke_no_args, YOKE_READ, YOKE_UPDATE)
{
    OUT[i - 1] = IN[i] + 1;
}

YOKE_KERNEL(forgets_an_input, yoke_no_args, YOKE_UPDATE)
{
    IN[i] += OUT[i];
}

YOKE_KERNEL(forgets_an_output, yoke_no_args, YOKE_READ)
{
    OUT[i] = IN[i] + 1;
}

YOKE_KERNEL(forgets_first, yoke_no_args, YOKE_READ, YOKE_WRITE)
{
    OUT[i] = (double)i;
}

YOKE_KERNEL(forgets_visit, yoke_no_args, YOKE_PAIRS, YOKE_WRITE)
{
    OUT[i] = (double)call->views[0].count;
}

YOKE_KERNEL(goes_wrong_later, yoke_no_args, YOKE_READ, YOKE_WRITE)
{
    OUT[i] = IN[i] >= 2000 ? IN[i + 1] : IN[i] + 30;
}

YOKE_KERNEL(mirrors, yoke_no_args, YOKE_GATHER, YOKE_WRITE)
{
    OUT[i] = IN[call->total - 1 - (call->first + i) - call->views[0].first];
}

YOKE_KERNEL(differs_on_gpu, struct place, YOKE_READ, YOKE_WRITE)
{
    OUT[i] = IN[i] * (ON_GPU && call->first + i == args->item ? 1.000001 : 1);
}

#endif
