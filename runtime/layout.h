/* Giving a domain's arrays memory under a cut, and moving the cut. */
#ifndef YOKE_LAYOUT_H
#define YOKE_LAYOUT_H

#include "runtime/domain.h"

/** The kinds of device that can do some work. */
enum kinds { KIND_CPU = 1, KIND_GPU = 2, KIND_ANY = 3 };

/** Refuse arrays that no cut can fit into the devices. */
yoke_status layout_check_fit(const yoke_domain *domain);

/** The most grains that each device has memory for; 0 for one that is not of `kinds`. */
void layout_capacity(const yoke_domain *domain, enum kinds kinds, int64_t out[]);

/** Bytes in one grain of all the arrays together. */
double layout_grain_bytes(const yoke_domain *domain);

/** A balancer that starts from a guess at the devices' speeds; NULL if out of memory. */
struct balancer *layout_new_balancer(const yoke_domain *domain);

/** Whether the arrays have memory, and only on devices of `kinds`. */
bool layout_ready(const yoke_domain *domain, enum kinds kinds);

/** Make that so, by the first guess at a cut if the present one will not do. */
yoke_status layout_settle(yoke_domain *domain, enum kinds kinds);

/** Wait for all jobs and move the cut. Arrays that `next` overwrites unread are not copied. */
yoke_status layout_move(yoke_domain *domain, const int64_t grains[], const yoke_task next[],
                        int next_count);

#endif
