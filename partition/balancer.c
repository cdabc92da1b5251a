#include "partition/balancer.h"

#include "partition/split.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const double LONG_EPOCH = 0.04;      /* seconds; one such timing is evidence enough */
static const double SHARING_GUESS = 50e-6;  /* seconds a step lost to sharing, until measured */
static const double CALL_OVERHEAD = 25e-6;  /* seconds of a sliver's time that may not be work */
static const double TRIAL_BUDGET = 0.008;   /* the part of a run that trials may waste */
static const double TRIAL_SECONDS = 1.5e-3; /* the least that a trial's three epochs last */
static const double SHARING_BUDGET = 0.006; /* and that sharing may lose through stalls */
static const double LEAST_GAIN = 0.003;
static const double GAIN_TO_STAY_SHARED = 0.003; /* over the best single device */
static const double GAIN_TO_START_SHARING = 0.01;
static const double LARGE_GAIN = 0.1;
static const double SMALL_OVERHEAD = 0.06; /* of a shared step */
enum { EAGER_MOVES = 3 }; /* after the start or a large gain, while the estimates still improve */

struct device {
    struct speed speed;  /* with a piece */
    struct series alone; /* a step's wall time with everything, which batching makes shorter */
    double rate;         /* the first guess */
    double streamed;     /* from the last outlook */
    bool warm;           /* it has run this work, so its kernels are loaded */
    bool shared;         /* `speed` is measured */
};

struct balancer {
    int64_t total;
    int count;
    struct device *devices;
    struct series sharing; /* a shared step's wall time beyond its busiest device */
    int64_t timings;
    double last_epoch; /* all in seconds of this work */
    double elapsed, last_move, next_probe, wasted;
    int eager_moves, moves;
    double reviewed;      /* when a move was last considered */
    double regret;        /* what a better division would have saved since one was first seen */
    double best_alone;    /* a step on the best single device; 0 if none has room */
    double allowance;     /* for what sharing may lose to that */
    double deficit;       /* what it has lost */
    bool shunned;         /* it lost more, and is ruled out until the next probe */
    struct speed *speeds; /* work space */
    int64_t *limits;
};

struct balancer *balancer_create(int64_t total, int devices, const double rates[])
{
    struct balancer *balancer = malloc(sizeof *balancer);
    if (!balancer)
        return nullptr;
    *balancer = (struct balancer){.total = total,
                                  .count = devices,
                                  .devices = calloc((size_t)devices, sizeof(struct device)),
                                  .sharing = {.value = SHARING_GUESS},
                                  .next_probe = 2,
                                  .eager_moves = EAGER_MOVES,
                                  .speeds = calloc((size_t)devices, sizeof(struct speed)),
                                  .limits = calloc((size_t)devices, sizeof(int64_t))};
    if (!balancer->devices || !balancer->speeds || !balancer->limits) {
        balancer_destroy(balancer);
        return nullptr;
    }
    for (int d = 0; d < devices; d++)
        balancer->devices[d] = (struct device){.speed = speed_guess(rates[d], 1), .rate = rates[d]};
    return balancer;
}

void balancer_destroy(struct balancer *balancer)
{
    if (!balancer)
        return;
    free(balancer->devices);
    free(balancer->speeds);
    free(balancer->limits);
    free(balancer);
}

void balancer_expect_overhead(struct balancer *balancer, double seconds)
{
    balancer->sharing.value += seconds;
}

void balancer_resize(struct balancer *balancer, int64_t total)
{
    const double factor = (double)total / (double)balancer->total;
    for (int d = 0; total != balancer->total && d < balancer->count; d++)
        series_scale(&balancer->devices[d].alone, factor);
    balancer->best_alone *= factor;
    balancer->total = total;
}

/* The device that has all the items, or -1. */
static int sole_owner(const struct balancer *balancer, const int64_t items[])
{
    for (int d = 0; d < balancer->count; d++)
        if (items[d] == balancer->total)
            return d;
    return -1;
}

static bool measured(const struct device *device)
{
    return device->shared || device->alone.value > 0;
}

/* ---- Learning ---- */

static void observe_device(struct device *device, const struct timing *timing, int d, bool alone)
{
    const double items = (double)timing->items[d];
    if (alone) {
        const double drift = series_add(&device->alone, timing->wall);
        if (device->shared)
            speed_scale(&device->speed, drift);
        else
            device->speed = speed_guess(items, fmin(timing->busy[d], device->alone.value));
    } else {
        series_scale(&device->alone, speed_observe(&device->speed, items, timing->busy[d]));
        device->shared = true;
    }
}

/* The estimates pass over spikes, but a device that often stalls the others still costs time. No
 * single epoch uses up the allowance, and only a little is saved up from good times. */
static void count_deficit(struct balancer *balancer, const struct timing *timing)
{
    const double lost = (timing->wall - balancer->best_alone) * timing->steps;
    if (balancer->best_alone > 0 && sole_owner(balancer, timing->items) < 0)
        balancer->deficit = fmax(balancer->deficit + fmin(lost, 0.45 * balancer->allowance),
                                 -2 * balancer->allowance);
}

void balancer_observe(struct balancer *balancer, const struct timing *timing)
{
    count_deficit(balancer, timing);
    balancer->last_epoch = timing->wall * timing->steps;
    balancer->elapsed += balancer->last_epoch;

    bool cold = false;
    const int largest = cut_largest(balancer->count, timing->items);
    for (int d = 0; d < balancer->count; d++) {
        cold |= timing->items[d] > 0 && !balancer->devices[d].warm;
        balancer->devices[d].warm |= timing->items[d] > 0;
    }

    if (!cold || balancer->last_epoch >= LONG_EPOCH) {
        const bool alone = timing->items[largest] == balancer->total;
        double busiest = 0;
        for (int d = 0; d < balancer->count; d++)
            if (timing->items[d] > 0) {
                observe_device(&balancer->devices[d], timing, d, alone);
                busiest = fmax(busiest, timing->busy[d]);
            }
        if (!alone && !cold)
            series_add(&balancer->sharing, timing->wall - busiest);
    }

    /* The first timings put the guesses at the other devices on their scale. */
    if (balancer->timings++ >= SERIES_WINDOW)
        return;
    const double unit = fmax(timing->busy[largest], 1e-9) / (double)timing->items[largest] *
                        balancer->devices[largest].rate;
    for (int d = 0; d < balancer->count; d++)
        if (!measured(&balancer->devices[d]))
            balancer->devices[d].speed = speed_guess(balancer->devices[d].rate, unit);
}

bool balancer_informed(const struct balancer *balancer, const int64_t items[])
{
    const int needed = balancer->last_epoch >= LONG_EPOCH ? 1 : 2;
    const int owner = sole_owner(balancer, items);
    if (owner >= 0)
        return balancer->devices[owner].alone.count >= needed;
    for (int d = 0; d < balancer->count; d++) {
        const struct speed *speed = &balancer->devices[d].speed;
        if (items[d] > 0 && (speed->items != (double)items[d] || speed->seconds.count < needed))
            return false;
    }
    return true;
}

/* ---- Predicting ---- */

/* A device that finishes late holds up all the others, and one that finishes early wastes only its
 * own time. So the smaller and noisier its part, the earlier it aims to finish. */
static double caution(const struct balancer *balancer, int d, double all_rates)
{
    const struct speed *speed = &balancer->devices[d].speed;
    const double others = 1 - speed->items / speed->seconds.value / all_rates;
    return 1 + pow(others, 4) * (0.05 + 1.5 * speed->seconds.noise);
}

/* Fill the work space with cautious speeds, and limits that leave out unmeasured devices. */
static void prepare_speeds(struct balancer *balancer, const struct outlook *outlook)
{
    double all_rates = 0;
    for (int d = 0; d < balancer->count; d++) {
        struct device *device = &balancer->devices[d];
        device->streamed = outlook->streamed && measured(device) ? outlook->streamed[d] : 0;
        balancer->speeds[d] = device->speed;
        balancer->limits[d] = measured(device) ? outlook->capacity[d] : 0;
        if (balancer->limits[d] > 0)
            all_rates += device->speed.items / device->speed.seconds.value;
    }
    for (int d = 0; d < balancer->count; d++)
        if (balancer->limits[d] > 0)
            speed_scale(&balancer->speeds[d], caution(balancer, d, all_rates));
}

/* A shared step, with each device's time lowered by `doubt` standard errors. A device with far less
 * than the average piece gets little benefit of the doubt, since taking from it costs little. */
static double step_shared(const struct balancer *balancer, const int64_t items[], double doubt)
{
    double latest = 0;
    for (int d = 0; d < balancer->count; d++) {
        const struct speed *speed = &balancer->devices[d].speed;
        const double size = (double)items[d] * balancer->count / (double)balancer->total;
        const double benefit = fmin(1, 4 * size) * doubt * series_error(&speed->seconds);
        latest = fmax(latest, speed_seconds(speed, (double)items[d]) * (1 - benefit));
    }
    return latest + balancer->sharing.value;
}

static double step_alone(const struct balancer *balancer, int d)
{
    const struct device *device = &balancer->devices[d];
    return device->alone.value > 0
               ? device->alone.value
               : speed_seconds(&device->speed, (double)balancer->total) + device->streamed;
}

/* The fastest device that has room for all the items, or else can stream them; or -1. */
static int best_single(const struct balancer *balancer, bool streaming)
{
    int best = -1;
    for (int d = 0; d < balancer->count; d++)
        if ((balancer->limits[d] >= balancer->total ||
             (streaming && balancer->devices[d].streamed > 0)) &&
            (best < 0 || step_alone(balancer, d) < step_alone(balancer, best)))
            best = d;
    return best;
}

double balancer_item_seconds(const struct balancer *balancer, int device)
{
    const struct speed *speed = &balancer->devices[device].speed;
    return measured(&balancer->devices[device]) ? speed->seconds.value / speed->items : 0;
}

double balancer_step_seconds(const struct balancer *balancer, const int64_t items[])
{
    if (balancer->timings == 0)
        return 0;
    const int owner = sole_owner(balancer, items);
    return owner >= 0 ? step_alone(balancer, owner) : step_shared(balancer, items, 0);
}

bool balancer_proportion(struct balancer *balancer, const int64_t capacity[], int64_t out[])
{
    for (int d = 0; d < balancer->count; d++) {
        const struct speed *speed = &balancer->devices[d].speed;
        balancer->speeds[d] = speed_guess(speed->items, speed->seconds.value);
    }
    return split(balancer->total, balancer->count, balancer->speeds, capacity, out);
}

/* Give a sliver of `items` to each able device that has none. False if none got any. */
static bool add_slivers(const struct balancer *balancer, const int64_t capacity[], int64_t items[])
{
    const double half_step = balancer_step_seconds(balancer, items) / 2;
    bool added = false;
    for (int d = 0; d < balancer->count; d++) {
        if (items[d] > 0 || capacity[d] == 0)
            continue;
        const int donor = cut_largest(balancer->count, items);
        if (items[donor] < 2)
            break;
        const double most = fmin((double)capacity[d], (double)items[donor] / 8);
        items[d] =
            (int64_t)fmax(1, fmin(most, speed_items(&balancer->devices[d].speed, half_step)));
        items[donor] -= items[d];
        added = true;
    }
    return added;
}

/* ---- Deciding ---- */

static void give_all(const struct balancer *balancer, int d, int64_t out[])
{
    memset(out, 0, (size_t)balancer->count * sizeof *out);
    out[d] = balancer->total;
}

static void postpone_probe(struct balancer *balancer)
{
    balancer->next_probe = balancer->elapsed + fmin(balancer->elapsed + 2, 30);
}

static double move_cost(const struct balancer *balancer, const struct outlook *outlook,
                        const int64_t to[])
{
    return outlook->move_seconds +
           outlook->item_seconds * (double)cut_distance(balancer->count, outlook->items, to);
}

/* A shared step's overhead, if it is small, may be only the lateness of a piece that is about to
 * shrink. The deficit will show if it is not. */
static double excused_overhead(const struct balancer *balancer, double step)
{
    const double overhead = balancer->sharing.value;
    return overhead < SMALL_OVERHEAD * step && balancer->deficit < balancer->allowance / 2
               ? overhead
               : 0;
}

/* Put the best known division in `out`, and return its step time; infinite if there is none. */
static double best_division(struct balancer *balancer, bool sharing_now, int64_t out[])
{
    double best = INFINITY;
    if (!balancer->shunned &&
        split(balancer->total, balancer->count, balancer->speeds, balancer->limits, out) &&
        sole_owner(balancer, out) < 0)
        best = step_shared(balancer, out, 0);

    const double excused = sharing_now ? excused_overhead(balancer, best) : 0;
    const double gain = sharing_now && excused == 0 ? GAIN_TO_STAY_SHARED : GAIN_TO_START_SHARING;
    const double to_beat = (best - excused) * (1 + gain);
    const int single = best_single(balancer, true);
    if (single < 0 || step_alone(balancer, single) >= to_beat)
        return best;
    give_all(balancer, single, out);
    return step_alone(balancer, single);
}

double balancer_best(struct balancer *balancer, const int64_t capacity[], int64_t out[])
{
    prepare_speeds(balancer, &(struct outlook){.capacity = capacity});
    return best_division(balancer, true, out);
}

bool balancer_shuns(const struct balancer *balancer)
{
    return balancer->shunned;
}

/* Streaming is no refuge from stalls, because the move to it may cost more than they do. */
static void review_sharing(struct balancer *balancer, const struct outlook *outlook)
{
    const int single = best_single(balancer, false);
    balancer->best_alone = single < 0 ? 0 : step_alone(balancer, single);
    balancer->allowance =
        SHARING_BUDGET * (balancer->elapsed + outlook->steps * balancer->best_alone);
    if (balancer->deficit > balancer->allowance && single >= 0) {
        balancer->shunned = true;
        balancer->deficit = 0;
        postpone_probe(balancer);
    }
}

static bool improve(struct balancer *balancer, const struct outlook *outlook, int64_t out[])
{
    prepare_speeds(balancer, outlook);
    review_sharing(balancer, outlook);
    const double regret = balancer->regret;
    const double lately = balancer->elapsed - balancer->reviewed;
    balancer->regret = 0;
    balancer->reviewed = balancer->elapsed;
    const int owner = sole_owner(balancer, outlook->items);
    const double best = best_division(balancer, owner < 0, out);
    if (isinf(best) || cut_distance(balancer->count, outlook->items, out) == 0)
        return false;

    if (balancer->shunned && owner < 0)
        return true;

    /* Of many noisy estimates the worst looks bad by chance alone, and must not be chased. */
    const bool eager = balancer->eager_moves > 0;
    const double doubt = eager ? 0 : 1 + sqrt(2 * log(balancer->count));
    const double now = owner < 0 ? step_shared(balancer, outlook->items, doubt)
                                 : step_alone(balancer, owner) *
                                       (1 - series_error(&balancer->devices[owner].alone));
    const double gain = 1 - best / now;
    if (gain < LEAST_GAIN)
        return false;

    /* A small gain is not trusted to last longer than the present division has. A large one may
     * pass too, and waiting until it has cost as much as the move at most doubles the loss either
     * way. */
    balancer->regret = regret + gain * lately;
    double saved = gain * outlook->steps * now;
    if (!eager && gain < LARGE_GAIN)
        saved = fmin(saved, gain * (balancer->elapsed - balancer->last_move));
    else if (balancer->moves >= EAGER_MOVES)
        saved = fmin(saved, balancer->regret);
    if (saved <= move_cost(balancer, outlook, out))
        return false;
    balancer->regret = 0;
    balancer->moves++;
    balancer->eager_moves = gain >= LARGE_GAIN ? EAGER_MOVES - 1 : balancer->eager_moves - eager;
    return true;
}

/* Charge a trial of `to` against the budget, there and back, if the budget holds it. */
static bool afford(struct balancer *balancer, const struct outlook *outlook, const int64_t to[],
                   double readying)
{
    const double now = balancer_step_seconds(balancer, outlook->items);
    const double then = fmax(now, balancer_step_seconds(balancer, to));
    const double length = then >= LONG_EPOCH ? then : fmax(3 * then, TRIAL_SECONDS);
    const double cost = length * (1 - now / then) + 2 * move_cost(balancer, outlook, to) + readying;
    if (balancer->wasted + cost > TRIAL_BUDGET * (balancer->elapsed + outlook->steps * now))
        return false;
    balancer->wasted += cost;
    return true;
}

/* A sliver's time is mostly overhead, so only a trial shows what its device could do alone. One
 * item has no sliver. */
static bool try_alone(struct balancer *balancer, const struct outlook *outlook, int64_t out[])
{
    const double step = balancer_step_seconds(balancer, outlook->items);
    const double excused =
        sole_owner(balancer, outlook->items) < 0 ? excused_overhead(balancer, step) : 0;
    const double now = step - excused;
    const double overhead = fmax(CALL_OVERHEAD, balancer->sharing.value - excused);
    for (int d = 0; d < balancer->count; d++) {
        const struct device *device = &balancer->devices[d];
        const double at_best = (device->speed.seconds.value - overhead) * (double)balancer->total /
                               device->speed.items;
        const bool promising = device->shared ? at_best < now * (1 - GAIN_TO_START_SHARING)
                                              : balancer->total == 1 && !device->warm;
        if (!promising || device->alone.count > 0 || outlook->capacity[d] < balancer->total)
            continue;
        give_all(balancer, d, out);
        if (afford(balancer, outlook, out, 0))
            return true;
    }
    return false;
}

/* Time idle devices: at once if they never ran, and otherwise at growing intervals. */
static bool try_idle(struct balancer *balancer, const struct outlook *outlook, int64_t out[])
{
    bool due = balancer->elapsed >= balancer->next_probe;
    for (int d = 0; d < balancer->count; d++) {
        if (outlook->items[d] >
            outlook->capacity[d]) /* It streams them, which it can only do alone. */
            return false;
        due |= outlook->capacity[d] > 0 && !balancer->devices[d].warm;
    }
    memcpy(out, outlook->items, (size_t)balancer->count * sizeof *out);
    if (!due || !add_slivers(balancer, outlook->capacity, out) ||
        !afford(balancer, outlook, out, outlook->trial_seconds))
        return false;

    postpone_probe(balancer);
    balancer->shunned = false;
    for (int d = 0; d < balancer->count; d++)
        if (outlook->items[d] == 0 && out[d] > 0) {
            struct device *device = &balancer->devices[d];
            device->speed = speed_guess(device->speed.items, device->speed.seconds.value);
            device->alone = (struct series){};
        }
    return true;
}

bool balancer_decide(struct balancer *balancer, const struct outlook *outlook, int64_t out[])
{
    if (!balancer_informed(balancer, outlook->items) ||
        !(improve(balancer, outlook, out) || try_alone(balancer, outlook, out) ||
          try_idle(balancer, outlook, out)))
        return false;
    balancer->last_move = balancer->elapsed;
    return true;
}
