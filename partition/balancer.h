/* Learning how to divide one kind of work, and deciding when to divide it anew.
 *
 * The work comes in steps over the same items. The caller reports timings of whole epochs of steps
 * and asks, between epochs, whether to move. The same reports always give the same answers, so
 * ranks that exchange timings agree without exchanging decisions. Arrays have one entry a device.
 */
#ifndef YOKE_BALANCER_H
#define YOKE_BALANCER_H

#include <stdint.h>

struct balancer;

/** One epoch, all of it under one division. Times are per step. */
struct timing {
    const int64_t *items;
    const double *busy;
    double wall;
    double steps;
};

/** What a decision must respect. */
struct outlook {
    const int64_t *items;    /**< the division now */
    const int64_t *capacity; /**< the most that each device can take; 0 if it cannot do the work */
    double steps;            /**< expected from here on */
    double move_seconds;     /**< for any move */
    double item_seconds;     /**< and for each item moved */
    /** nullptr; or, where positive, the seconds that a step gains if the device takes all the items
     *  although they exceed its capacity. */
    const double *streamed;
    double trial_seconds; /**< more, to ready the idle devices for a sliver each */
};

/** `rates` is a guess at the devices' relative speeds. nullptr if out of memory. */
struct balancer *balancer_create(int64_t total, int devices, const double rates[]);
void balancer_destroy(struct balancer *balancer);

/** Before any timing: a shared step is likely to lose this much more than usual. */
void balancer_expect_overhead(struct balancer *balancer, double seconds);

/** Change the number of items, as when a rank's part of them moves. */
void balancer_resize(struct balancer *balancer, int64_t total);

void balancer_observe(struct balancer *balancer, const struct timing *timing);

/** Whether every owner in `items` has been timed well enough at about its size. */
bool balancer_informed(const struct balancer *balancer, const int64_t items[]);

/** The expected time of a step under `items`; 0 before anything has been timed. */
double balancer_step_seconds(const struct balancer *balancer, const int64_t items[]);

/** A device's time for one item; 0 if it has not been timed. */
double balancer_item_seconds(const struct balancer *balancer, int device);

/** Divide in proportion to the speeds known or guessed. False if the items do not fit. */
bool balancer_proportion(struct balancer *balancer, const int64_t capacity[], int64_t out[]);

/** The best division known, whatever a move to it would cost. Returns its time for a step, which is
 *  infinite if there is none. */
double balancer_best(struct balancer *balancer, const int64_t capacity[], int64_t out[]);

/** Whether sharing is ruled out for now, because its stalls have cost too much. */
bool balancer_shuns(const struct balancer *balancer);

/** True, with the new division in `out`, if a move repays its cost or is an affordable trial. */
bool balancer_decide(struct balancer *balancer, const struct outlook *outlook, int64_t out[]);

#endif
