/* Dividing items among devices, and turning the amounts into ranges. */
#ifndef YOKE_SPLIT_H
#define YOKE_SPLIT_H

#include "partition/speed.h"

#include <stdint.h>

struct range {
    int64_t first, count;
};

/** Divide `total` items so that the last device finishes soonest, giving none more than its
 *  `capacity`. A device that would delay the rest gets nothing. False if the items do not fit. */
bool split(int64_t total, int devices, const struct speed speeds[], const int64_t capacity[],
           int64_t out[]);

/** Like split(), for devices whose time is proportional to their items. One whose rate is 0 takes
 *  only what the others have no room for. `speeds` is work space. */
bool split_by_rates(int64_t total, int devices, const double rates[], const int64_t capacity[],
                    struct speed speeds[], int64_t out[]);

/** The number of grains to divide. Leftover items go with the last grain. */
int64_t cut_grains(int64_t items, int64_t grain);

/** Lay amounts of grains end to end over [0, items). */
void cut_ranges(int64_t items, int64_t grain, int devices, const int64_t grains[],
                struct range out[]);

/** The first device with the most. */
int cut_largest(int devices, const int64_t items[]);

/** How many items change owner between two divisions, each laid end to end. */
int64_t cut_distance(int devices, const int64_t from[], const int64_t to[]);

/** The elements of some items, where item i begins at starts[i]; for nullptr, the items themselves.
 */
struct range range_elements(const int64_t starts[], struct range items);

/** The items in both; its count is 0 if there are none. */
struct range range_overlap(struct range a, struct range b);

#endif
