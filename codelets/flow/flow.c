#include "codelets/flow/flow.h"

#include "codelets/common/variant.h"

DECLARE_KERNEL(flow_transport)
DECLARE_KERNEL(flow_measure)
DECLARE_KERNEL(flow_derive)
DECLARE_KERNEL(flow_relax)
DECLARE_KERNEL(flow_down)
DECLARE_KERNEL(flow_up)
DECLARE_KERNEL(flow_bottom)

/* A piece may be a single band, so it is sliced by rows or tiles. */
#define CODELET(kernel, ...)                                                                       \
    {                                                                                              \
        KERNEL_FIELDS(kernel), .sliced = true, .args_size = sizeof(struct flow_args), .access = {  \
            __VA_ARGS__                                                                            \
        }                                                                                          \
    }

const struct flow_codelets VARIANT(flow) = {
    .transport = CODELET(flow_transport, YOKE_HALO, YOKE_HALO, YOKE_WRITE),
    .measure = CODELET(flow_measure, YOKE_HALO, YOKE_HALO, YOKE_MAX),
    .derive = CODELET(flow_derive, YOKE_READ, YOKE_HALO, YOKE_WRITE, YOKE_WRITE, YOKE_WRITE),
    .relax = CODELET(flow_relax, YOKE_HALO, YOKE_HALO, YOKE_WRITE),
    .down = {[FLOW_FINEST] = CODELET(flow_down, YOKE_HALO, YOKE_WRITE, YOKE_HALO),
             [FLOW_SPLIT] = CODELET(flow_down, YOKE_HALO, YOKE_WRITE),
             [FLOW_WHOLE] = CODELET(flow_down, YOKE_READ, YOKE_WRITE)},
    .up = {[FLOW_FINEST][false] = CODELET(flow_up, YOKE_HALO, YOKE_HALO, YOKE_WRITE, YOKE_HALO),
           [FLOW_FINEST][true] = CODELET(flow_up, YOKE_HALO, YOKE_READ, YOKE_WRITE, YOKE_HALO),
           [FLOW_SPLIT][false] = CODELET(flow_up, YOKE_HALO, YOKE_HALO, YOKE_WRITE),
           [FLOW_SPLIT][true] = CODELET(flow_up, YOKE_HALO, YOKE_READ, YOKE_WRITE),
           [FLOW_WHOLE][true] = CODELET(flow_up, YOKE_READ, YOKE_READ, YOKE_WRITE)},
    .bottom = {KERNEL_FIELDS(flow_bottom), .args_size = sizeof(struct flow_args),
               .access = {YOKE_READ, YOKE_WRITE}},
};
