/* Asking a scheduler that the program registered. */
#ifndef YOKE_CUSTOM_H
#define YOKE_CUSTOM_H

#include "runtime/domain.h"
#include "runtime/learner.h"

/** True, with a division of `grains` in `out`, if it gives one. `learner` is nullptr for a first
 * cut. An answer that makes no sense fails the runtime. */
bool custom_split(const yoke_domain *domain, const struct learner *learner, int64_t steps_left,
                  int64_t grains, const int64_t capacity[], int64_t out[]);

#endif
