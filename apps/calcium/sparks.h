/* Running a problem's runs through the slots, and measuring each. */
#ifndef CALCIUM_SPARKS_H
#define CALCIUM_SPARKS_H

#include "apps/calcium/stack.h"
#include "apps/common/series.h"

/** A run so far. All doubles, so that it is a row of a series; the first ones are an ensemble's
 * table. */
struct spark {
    double number; /**< from 1; 0 until it has a slot */
    double sparked, amplitude, rise, duration, openings, released, drift;
    double open_fraction;
    double slot, began;        /**< the slot is -1 once it has ended; a step */
    double open_steps, active; /**< of all its channels; and the last sample's time with one open
                                  since that before */
    double calcium, sr;        /**< at the start */
};

struct sparks {
    struct run *run;
    const struct request *request;
    const struct setting *setting;
    int64_t runs;
    bool ensemble; /**< runs end once they are quiet */

    struct stack stack;
    int64_t steps, sample_every;
    struct series all;          /**< of struct spark */
    struct series traces, scan; /**< of a single run */
};

/** The first five members are set. */
yoke_status sparks_run(struct sparks *sparks, struct pool *pool, const struct layout *layout,
                       const struct scheme *scheme);

static inline struct spark *spark_of(const struct sparks *sparks, int64_t run)
{
    return (struct spark *)series_row(&sparks->all, run);
}

#endif
