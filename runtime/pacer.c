#include "runtime/pacer.h"

#include "partition/balancer.h"

#include <stdlib.h>

/* Seconds. Epochs are short while the cut is new, and lengthen so that the gap between two batches
 * costs nothing. Shared steps are not batched, and short epochs spread out their submission. */
static const double SHORTEST_EPOCH = 0.5e-3;
static const double LONGEST_SHARED_EPOCH = 5e-3;
static const double LONGEST_BATCH = 20e-3;
static const double TOO_SHORT_TO_TIME = 0.2e-3;
static const double MOVE_SECONDS = 150e-6;
static const double MOVE_BYTES_PER_SECOND = 1e10; /* until a large move has been timed */
static const double MEMORY_SECONDS = 2;           /* over which a kind of work counts as recent */

enum {
    EPOCHS = 2,
    LEARNERS = 8,
    LEAST_TASKS = 4, /* in an epoch of single tasks, which may be independent of each other */
    MOST_STEPS = 1 << 20,
    ROUNDEST_BATCH = 128,
    MOST_DEVICES = STARPU_NMAXWORKERS
};

/* What is known of one kind of work. */
struct learner {
    uint64_t signature; /* 0 if unused */
    struct balancer *balancer;
    double step_seconds; /* expected under the present cut; 0 if unknown */
    double recent;       /* seconds that it ran lately */
    int64_t steps;       /* finished */
};

struct epoch {
    struct tally tally;
    struct learner *learner;
    const yoke_codelet *first;
    int64_t steps, room;
    bool batched;
};

struct pacer {
    yoke_domain *domain;
    struct epoch epochs[EPOCHS];
    int64_t opened, observed;
    struct learner learners[LEARNERS];
    bool fixed; /* the cut will not be moved for speed */
    double last_end;
    double since_move; /* seconds of work */
    double move_rate;  /* bytes per second */
    double busy[];     /* for each epoch and device */
};

struct pacer *pacer_create(yoke_domain *domain)
{
    const yoke_runtime *runtime = domain->runtime;
    const size_t devices = (size_t)runtime->device_count;
    struct pacer *pacer = calloc(1, sizeof *pacer + EPOCHS * devices * sizeof(double));
    if (!pacer)
        return NULL;
    pacer->domain = domain;
    pacer->fixed = domain->tiled || runtime->hand_split || devices == 1;
    pacer->move_rate = MOVE_BYTES_PER_SECOND;
    for (size_t e = 0; e < EPOCHS; e++)
        pacer->epochs[e].tally.busy = pacer->busy + e * devices;
    return pacer;
}

void pacer_destroy(struct pacer *pacer)
{
    for (int i = 0; pacer && i < LEARNERS; i++)
        balancer_destroy(pacer->learners[i].balancer);
    free(pacer);
}

int64_t pacer_backlog(const struct pacer *pacer)
{
    int64_t steps = 0;
    for (int64_t e = pacer->observed; e < pacer->opened; e++)
        steps += pacer->epochs[e % EPOCHS].steps;
    return steps;
}

/* ---- Timing ---- */

static void observe_oldest(struct pacer *pacer)
{
    const yoke_domain *domain = pacer->domain;
    struct epoch *epoch = &pacer->epochs[pacer->observed++ % EPOCHS];
    struct tally *tally = &epoch->tally;
    runtime_wait_for(domain->runtime, &tally->pending, 0);

    double seconds = fmax(0, tally->last_end - fmax(tally->first_start, pacer->last_end));
    pacer->last_end = fmax(pacer->last_end, tally->last_end);
    double all_busy = 0;
    for (int d = 0; d < domain->runtime->device_count; d++) {
        all_busy += tally->busy[d];
        tally->busy[d] /= (double)epoch->steps;
    }
    /* A short batch's launch would count against it, and long ones will not have that. */
    if (epoch->batched)
        seconds = all_busy;

    for (int i = 0; i < LEARNERS; i++)
        pacer->learners[i].recent *= MEMORY_SECONDS / (MEMORY_SECONDS + fmin(seconds, 0.5));
    struct learner *learner = epoch->learner;
    learner->recent += seconds;
    learner->steps += epoch->steps;
    learner->step_seconds = fmax(seconds / (double)epoch->steps, 1e-9);
    pacer->since_move += seconds;
    if (!pacer->fixed && seconds >= TOO_SHORT_TO_TIME)
        balancer_observe(learner->balancer, &(struct timing){domain->grains, tally->busy,
                                                             learner->step_seconds, epoch->steps});
}

static void observe_until(struct pacer *pacer, int in_flight)
{
    while (pacer->opened - pacer->observed > in_flight)
        observe_oldest(pacer);
}

/* Single tasks are learned as one stream, because a program interleaves them as it likes. */
static uint64_t signature_of(const struct demand *demand)
{
    uint64_t signature = demand->kinds;
    for (int t = 0; demand->loop && t < demand->task_count; t++)
        signature = signature * 1000003 + (uintptr_t)demand->tasks[t].codelet;
    return signature;
}

static yoke_status find_learner(struct pacer *pacer, uint64_t signature, struct learner **out)
{
    struct learner *spare = pacer->learners;
    for (*out = pacer->learners; *out < pacer->learners + LEARNERS; ++*out) {
        if ((*out)->signature == signature)
            return YOKE_OK;
        if (spare->signature && (!(*out)->signature || (*out)->recent < spare->recent))
            spare = *out;
    }
    if (spare->signature)
        observe_until(pacer, 0);
    balancer_destroy(spare->balancer);
    *out = spare;
    *spare = (struct learner){.balancer = pacer->fixed ? NULL : layout_new_balancer(pacer->domain)};
    REQUIRE_MEMORY(spare->balancer || pacer->fixed);
    spare->signature = signature;
    return YOKE_OK;
}

/* ---- Moving ---- */

static yoke_status move(struct pacer *pacer, struct learner *learner, const struct demand *demand,
                        const int64_t grains[])
{
    yoke_domain *domain = pacer->domain;
    const double bytes = (double)cut_distance(domain->part_count, domain->grains, grains) *
                         layout_grain_bytes(domain);
    if (bytes == 0)
        return YOKE_OK;
    observe_until(pacer, 0);
    const double start = clock_seconds();
    YOKE_TRY(layout_move(domain, grains, demand->tasks, demand->task_count));
    if (bytes > pacer->move_rate * 10 * MOVE_SECONDS)
        pacer->move_rate = bytes / (clock_seconds() - start);
    pacer->since_move = 0;
    learner->step_seconds = balancer_step_seconds(learner->balancer, grains);
    return YOKE_OK;
}

/* Kinds of work that take turns would otherwise drag the cut to and fro. */
static bool dominates(const struct pacer *pacer, const struct learner *learner, double steps)
{
    for (int i = 0; i < LEARNERS; i++)
        if (pacer->learners[i].recent > learner->recent + steps * learner->step_seconds)
            return false;
    return true;
}

static yoke_status rebalance(struct pacer *pacer, struct learner *learner,
                             const struct demand *demand)
{
    const yoke_domain *domain = pacer->domain;
    /* While learning, a prompt answer is worth more than a full pipeline. */
    if (demand->loop && !balancer_informed(learner->balancer, domain->grains))
        observe_until(pacer, 0);
    if (!balancer_informed(learner->balancer, domain->grains) ||
        !dominates(pacer, learner, (double)demand->steps))
        return YOKE_OK;

    int64_t capacity[MOST_DEVICES];
    int64_t grains[MOST_DEVICES];
    layout_capacity(domain, demand->kinds, capacity);
    bool moves = false;
    if (domain->runtime->scheduler.cutting == CUT_ONCE) {
        pacer->fixed = true;
        moves = balancer_proportion(learner->balancer, capacity, grains);
    } else {
        /* Work that has gone on for a while is expected to go on as long again. */
        const struct outlook outlook = {
            .items = domain->grains,
            .capacity = capacity,
            .steps = demand->loop ? fmax((double)demand->steps, (double)learner->steps / 8)
                                  : (double)learner->steps,
            .move_seconds = MOVE_SECONDS,
            .item_seconds = layout_grain_bytes(domain) / pacer->move_rate};
        moves = balancer_decide(learner->balancer, &outlook, grains);
    }
    return moves ? move(pacer, learner, demand, grains) : YOKE_OK;
}

/* ---- Admitting ---- */

static yoke_status open_epoch(struct pacer *pacer, const struct demand *demand, uint64_t signature)
{
    yoke_domain *domain = pacer->domain;
    observe_until(pacer, layout_ready(domain, demand->kinds) ? EPOCHS - 1 : 0);
    YOKE_TRY(layout_settle(domain, demand->kinds));
    struct learner *learner = NULL;
    YOKE_TRY(find_learner(pacer, signature, &learner));
    if (!pacer->fixed)
        YOKE_TRY(rebalance(pacer, learner, demand));

    const bool batched = demand->loop && !domain->tiled && domain->pieces == 1;
    const bool learning = !pacer->fixed && !balancer_informed(learner->balancer, domain->grains);
    const double longest = learning ? 0 : batched ? LONGEST_BATCH : LONGEST_SHARED_EPOCH;
    const double seconds = fmax(SHORTEST_EPOCH, fmin(longest, pacer->since_move / 2));
    const double steps = learner->step_seconds > 0 ? seconds / learner->step_seconds : 1;

    struct epoch *epoch = &pacer->epochs[pacer->opened++ % EPOCHS];
    *epoch = (struct epoch){
        .tally = {.first_start = INFINITY, .busy = epoch->tally.busy},
        .learner = learner,
        .first = demand->tasks[0].codelet,
        .room = (int64_t)fmin(MOST_STEPS, fmax(ceil(steps), demand->loop ? 1 : LEAST_TASKS)),
        .batched = batched};
    /* A batch of a round number of steps is whole replays of one graph. */
    int64_t round = 1;
    while (batched && round < ROUNDEST_BATCH && 2 * round <= epoch->room)
        round *= 2;
    epoch->room -= epoch->room % round;
    for (int d = 0; d < domain->runtime->device_count; d++)
        epoch->tally.busy[d] = 0;
    return YOKE_OK;
}

/* An epoch of single tasks runs on until its first codelet comes round again, so that epochs hold
 * whole turns of the program's loop and can be compared. */
static bool has_room(const struct epoch *epoch, const struct demand *demand)
{
    return epoch->steps < epoch->room ||
           (!demand->loop && demand->tasks[0].codelet != epoch->first &&
            epoch->steps < 2 * epoch->room + 16);
}

yoke_status pacer_admit(struct pacer *pacer, const struct demand *demand, int64_t *steps,
                        struct tally **tally)
{
    const uint64_t signature = signature_of(demand);
    struct epoch *epoch = &pacer->epochs[(pacer->opened + EPOCHS - 1) % EPOCHS];
    if (pacer->opened == pacer->observed || epoch->learner->signature != signature ||
        !has_room(epoch, demand) || !layout_ready(pacer->domain, demand->kinds)) {
        YOKE_TRY(open_epoch(pacer, demand, signature));
        epoch = &pacer->epochs[(pacer->opened - 1) % EPOCHS];
    }
    if (demand->loop && *steps > epoch->room - epoch->steps)
        *steps = epoch->room - epoch->steps;
    epoch->steps += *steps;
    *tally = &epoch->tally;
    return YOKE_OK;
}
