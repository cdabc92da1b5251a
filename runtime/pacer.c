#include "runtime/pacer.h"

#include "runtime/capacity.h"
#include "runtime/recall.h"
#include "sched/policy.h"

#include <stdlib.h>

/* Seconds. Epochs are short while the cut is new, and lengthen so that the gap between two batches
 * costs nothing. Shared steps are not batched, and short epochs spread out their submission. */
static const double SHORTEST_EPOCH = 0.5e-3;
static const double LONGEST_SHARED_EPOCH = 5e-3;
static const double LONGEST_BATCH = 20e-3;
static const double LONGEST_TRIPS = 1;
/* The ranks' exchange and decision grow with their number. So does an epoch, to keep their cost
 * for each step the same. */
static const double EPOCH_PER_RANK = 20e-6;

enum {
    EPOCHS = 2,
    LEAST_TASKS = 4, /* in an epoch of single tasks, which may be independent of each other */
    MOST_STEPS = 1 << 20,
    ROUNDEST_BATCH = 128
};

/* One rank's timing of an epoch. */
struct report {
    double seconds;
    double busiest; /* its slowest device's time for a unit of effort */
    double effort;  /* its steps, unless the program states their cost */
};

struct epoch {
    struct tally tally;
    struct learner *learners[SCOPES];
    int64_t versions[SCOPES]; /* of the cuts that it ran under */
    const yoke_codelet *first;
    uint64_t signature;
    int64_t steps, room;
    double effort; /* unless host codelets state another */
    bool batched;
    struct report report;
};

struct pacer {
    yoke_domain *domain;
    enum scope widest; /* whose timings set the epochs' length */
    struct epoch epochs[EPOCHS];
    int64_t opened, observed[SCOPES];
    struct learners scopes[SCOPES];
    double last_end;
    struct report *reports; /* of each rank */
    double busy[];          /* for each epoch and device */
};

struct pacer *pacer_create(yoke_domain *domain)
{
    const yoke_runtime *runtime = domain->runtime;
    const size_t devices = (size_t)runtime->device_count;
    struct pacer *pacer = calloc(1, sizeof *pacer + EPOCHS * devices * sizeof(double));
    if (!pacer)
        return nullptr;
    pacer->domain = domain;
    pacer->widest = group_size() > 1 ? AMONG_RANKS : AMONG_DEVICES;
    const bool fixed = domain->tiled || runtime->hand_split;
    pacer->scopes[AMONG_DEVICES] = (struct learners){
        .fixed = fixed || devices == 1, .move_seconds = 150e-6, .move_rate = 1e10};
    pacer->scopes[AMONG_RANKS] =
        (struct learners){.fixed = fixed, .move_seconds = 500e-6, .move_rate = 1e9 * group_size()};
    for (size_t e = 0; e < EPOCHS; e++)
        pacer->epochs[e].tally.busy = pacer->busy + e * devices;
    pacer->reports = calloc((size_t)group_size(), sizeof *pacer->reports);
    if (pacer->reports)
        return pacer;
    free(pacer);
    return nullptr;
}

void pacer_destroy(struct pacer *pacer)
{
    if (!pacer)
        return;
    for (enum scope scope = 0; scope < SCOPES; scope++)
        learners_free(&pacer->scopes[scope]);
    free(pacer->reports);
    free(pacer);
}

int64_t pacer_backlog(const struct pacer *pacer)
{
    int64_t steps = 0;
    for (int64_t e = pacer->observed[AMONG_DEVICES]; e < pacer->opened; e++)
        steps += pacer->epochs[e % EPOCHS].steps;
    return steps;
}

const struct learner *pacer_main_learner(const struct pacer *pacer, enum scope scope)
{
    const struct learner *all = pacer->scopes[scope].all;
    const struct learner *most = all;
    for (const struct learner *learner = all; learner < all + LEARNERS; learner++)
        if (learner->recent > most->recent)
            most = learner;
    return most->balancer ? most : nullptr;
}

static const int64_t *grains_of(const yoke_domain *domain, enum scope scope)
{
    return scope == AMONG_RANKS ? domain->spread.grains : domain->grains;
}

static int64_t version_of(const yoke_domain *domain, enum scope scope)
{
    return scope == AMONG_RANKS ? domain->spread.version : domain->version;
}

static int count_of(const yoke_domain *domain, enum scope scope)
{
    return scope == AMONG_RANKS ? group_size() : domain->runtime->device_count;
}

/* ---- Timing ---- */

static void learn(struct pacer *pacer, enum scope scope, const struct epoch *epoch,
                  const double busy[], struct report report, double wall)
{
    const yoke_domain *domain = pacer->domain;
    const bool current = epoch->versions[scope] == version_of(domain, scope) &&
                         (scope == AMONG_RANKS || domain->pieces > 0);
    learners_observe(&pacer->scopes[scope], epoch->learners[scope], epoch->steps, report.seconds,
                     &(struct timing){current ? grains_of(domain, scope) : nullptr, busy,
                                      fmax(wall, 1e-9), report.effort});
}

static void observe_devices(struct pacer *pacer)
{
    const yoke_domain *domain = pacer->domain;
    struct epoch *epoch = &pacer->epochs[pacer->observed[AMONG_DEVICES]++ % EPOCHS];
    struct tally *tally = &epoch->tally;
    runtime_wait_for(domain->runtime, &tally->pending, 0);
    if (runtime_stranded(domain->runtime))
        return;

    double seconds = fmax(0, tally->last_end - fmax(tally->first_start, pacer->last_end));
    pacer->last_end = fmax(pacer->last_end, tally->last_end);
    const double effort =
        isnormal(tally->effort) && tally->effort > 0 ? tally->effort : epoch->effort;
    double all_busy = 0;
    double busiest = 0;
    for (int d = 0; d < domain->runtime->device_count; d++) {
        all_busy += tally->busy[d];
        tally->busy[d] /= effort;
        busiest = fmax(busiest, tally->busy[d]);
    }
    /* A short batch's launch would count against it, and long ones will not have that. */
    if (epoch->batched)
        seconds = all_busy;
    epoch->report = (struct report){seconds, busiest, effort};
    /* Time spent waiting for other ranks says nothing of how to divide this one's work. */
    const double wall = domain->spread.owners > 1 ? busiest : seconds / effort;
    learn(pacer, AMONG_DEVICES, epoch, tally->busy, epoch->report, wall);
}

static void observe_ranks(struct pacer *pacer)
{
    const struct epoch *epoch = &pacer->epochs[pacer->observed[AMONG_RANKS]++ % EPOCHS];
    world_gather(GROUP_RANKS, &epoch->report, sizeof epoch->report, pacer->reports);
    double *busy = pacer->domain->spread.rates;
    struct report longest = pacer->reports[0];
    for (int rank = 0; rank < group_size(); rank++) {
        longest.seconds = fmax(longest.seconds, pacer->reports[rank].seconds);
        busy[rank] = pacer->reports[rank].busiest;
    }
    learn(pacer, AMONG_RANKS, epoch, busy, longest, longest.seconds / longest.effort);
}

/* A rank may wait for its own devices at any time, but all observe the ranks together. */
static yoke_status observe_until(struct pacer *pacer, enum scope scope, int in_flight)
{
    while (pacer->opened - pacer->observed[AMONG_DEVICES] > in_flight)
        observe_devices(pacer);
    YOKE_TRY(runtime_status(pacer->domain->runtime));
    while (scope == AMONG_RANKS && pacer->opened - pacer->observed[AMONG_RANKS] > in_flight)
        observe_ranks(pacer);
    return YOKE_OK;
}

yoke_status pacer_drain(struct pacer *pacer)
{
    return observe_until(pacer, pacer->widest, 0);
}

/* Single tasks are learned as one stream, because a program interleaves them as it likes. */
static uint64_t signature_of(const struct demand *demand)
{
    uint64_t signature = demand->next.kinds + (demand->effort > 0 ? KIND_ANY + 1 : 0);
    for (int t = 0; demand->loop && t < demand_telling_tasks(demand); t++)
        signature = signature * 1000003 + (uintptr_t)demand->next.tasks[t].codelet;
    return signature;
}

/* ---- Moving ---- */

static yoke_status move(struct pacer *pacer, enum scope scope, struct learner *learner,
                        const struct demand *demand, int64_t grains[])
{
    yoke_domain *domain = pacer->domain;
    if (domain->ruler)
        ruler_round(domain->ruler, scope == AMONG_RANKS ? 0 : domain->span.first,
                    count_of(domain, scope), grains);
    const double bytes =
        (double)cut_distance(count_of(domain, scope), grains_of(domain, scope), grains) *
        capacity_grain_bytes(domain);
    if (bytes == 0)
        return YOKE_OK;
    YOKE_TRY(observe_until(pacer, scope, 0));
    const double start = clock_seconds();
    YOKE_TRY(scope == AMONG_RANKS ? layout_migrate(domain, &demand->next)
                                  : layout_move(domain, grains, &demand->next));
    const double seconds = clock_seconds() - start;
    learners_moved(&pacer->scopes[scope], learner, grains, bytes,
                   scope == AMONG_RANKS ? world_max(GROUP_RANKS, seconds) : seconds);
    return YOKE_OK;
}

static yoke_status find_learner(struct pacer *pacer, enum scope scope, const struct demand *demand,
                                struct learner **out)
{
    const uint64_t signature = signature_of(demand);
    yoke_domain *domain = pacer->domain;
    const yoke_runtime *runtime = domain->runtime;
    const int64_t total =
        scope == AMONG_RANKS ? domain_grains(domain) : domain->spread.grains[group_rank()] ?: 1;
    struct learner *learner = *out = learners_find(&pacer->scopes[scope], signature);
    if (learner->signature == signature) {
        balancer_resize(learner->balancer, total);
        return YOKE_OK;
    }
    if (learner->signature)
        YOKE_TRY(observe_until(pacer, scope, 0));
    double device_rates[MOST_DEVICES];
    double *rates = scope == AMONG_RANKS ? domain->spread.rates : device_rates;
    for (int i = 0; i < count_of(domain, scope); i++)
        rates[i] = scope == AMONG_RANKS ? runtime->peers[group_first() + i].guess
                                        : runtime->devices[i].guess;
    YOKE_TRY(learner_reset(learner, signature, total, count_of(domain, scope), rates));
    learner->name = recall_name(demand);
    learner->kinds = demand->next.kinds;
    balancer_expect_overhead(learner->balancer,
                             domain->whole_bytes / BUS_BYTES_PER_SECOND / demand_effort(demand, 1));

    int64_t grains[MOST_DEVICES];
    if (scope == AMONG_DEVICES && recall_loop(domain, &pacer->scopes[scope], demand, grains))
        return move(pacer, scope, learner, demand, grains);
    return YOKE_OK;
}

/* Unsplit tasks that a device has not run are expected to go as its pieces do. */
static void revise_guesses(const yoke_runtime *runtime, const struct learner *learner)
{
    const double first = balancer_item_seconds(learner->balancer, 0);
    for (int d = 1; first > 0 && d < runtime->device_count; d++) {
        const double seconds = balancer_item_seconds(learner->balancer, d);
        if (seconds > 0)
            policy_guess(runtime->devices[d].worker->id,
                         runtime->devices[0].guess * first / seconds);
    }
}

static yoke_status rebalance(struct pacer *pacer, enum scope scope, struct learner *learner,
                             const struct demand *demand)
{
    yoke_domain *domain = pacer->domain;
    struct learners *learners = &pacer->scopes[scope];
    if (learners->fixed || (scope == AMONG_DEVICES && domain->pieces == 0))
        return YOKE_OK;
    /* While learning, a prompt answer is worth more than a full pipeline. */
    if (demand->loop && learners_unsure(learners, learner, grains_of(domain, scope)))
        YOKE_TRY(observe_until(pacer, scope, 0));
    if (learners_unsure(learners, learner, grains_of(domain, scope)) ||
        !learners_favour(learners, learner, (double)demand->steps))
        return YOKE_OK;

    int64_t grains[MOST_DEVICES];
    if (scope == AMONG_RANKS && rebalance_ranks(domain, learners, learner, demand))
        return move(pacer, scope, learner, demand, domain->spread.proposed);
    if (scope == AMONG_RANKS || !rebalance_devices(domain, learners, learner, demand, grains))
        return YOKE_OK;
    revise_guesses(domain->runtime, learner);
    return move(pacer, scope, learner, demand, grains);
}

/* ---- Admitting ---- */

/* Whole trips, and several, because a batch's last one stores what the others need not. */
static int64_t room_for_trips(const yoke_domain *domain, const struct demand *demand,
                              double step_seconds)
{
    const int64_t steps = 2 * (domain->trip.depth / demand->next.count / 2 ?: 1);
    const double trips = step_seconds > 0 ? LONGEST_TRIPS / step_seconds / (double)steps : 1;
    return steps * (int64_t)fmax(1, fmin(trips, MOST_STEPS / (double)steps));
}

/* From nothing that differs between ranks. */
static int64_t room_for(const struct pacer *pacer, const struct learner *learner,
                        const struct demand *demand, bool batched)
{
    const yoke_domain *domain = pacer->domain;
    const struct learners *learners = &pacer->scopes[pacer->widest];
    if (batched && demand->trip_steps > 0 && domain->trip.depth > 0)
        return room_for_trips(domain, demand, learner->step_seconds);

    const bool learning = learners_unsure(learners, learner, grains_of(domain, pacer->widest));
    const double longest = learning ? 0 : batched ? LONGEST_BATCH : LONGEST_SHARED_EPOCH;
    const double shortest = fmax(SHORTEST_EPOCH, EPOCH_PER_RANK * group_size());
    const double seconds = fmax(shortest, fmin(longest, learners->since_move / 2));
    const double steps = learner->step_seconds > 0 ? seconds / learner->step_seconds : 1;
    const int64_t room =
        (int64_t)fmin(MOST_STEPS, fmax(ceil(steps), demand->loop ? 1 : LEAST_TASKS));
    /* A batch of a round number of steps is whole replays of one graph. */
    int64_t round = 1;
    while (batched && round < ROUNDEST_BATCH && 2 * round <= room)
        round *= 2;
    return room - room % round;
}

static yoke_status open_epoch(struct pacer *pacer, const struct demand *demand, uint64_t signature)
{
    yoke_domain *domain = pacer->domain;
    const enum kinds kinds = demand->next.kinds;
    YOKE_TRY(observe_until(pacer, pacer->widest, layout_ready(domain, kinds) ? EPOCHS - 1 : 0));
    YOKE_TRY(layout_settle(domain, kinds));
    if (group_size() > 1 &&
        !domain->tiled) /* Each rank's cut may now move unknown to the others. */
        domain->occupied = kinds;
    struct epoch epoch = {.first = demand->next.tasks[0].codelet, .signature = signature};
    for (int scope = (int)pacer->widest; scope >= 0; scope--) {
        YOKE_TRY(find_learner(pacer, (enum scope)scope, demand, &epoch.learners[scope]));
        YOKE_TRY(rebalance(pacer, (enum scope)scope, epoch.learners[scope], demand));
        epoch.versions[scope] = version_of(domain, (enum scope)scope);
    }

    const bool batches = demand->batches && !domain->tiled;
    epoch.batched = demand_is_batched(demand, domain);
    epoch.room = room_for(pacer, epoch.learners[pacer->widest], demand,
                          group_size() > 1 ? batches && domain->spread.owners == 1 : epoch.batched);
    struct epoch *slot = &pacer->epochs[pacer->opened++ % EPOCHS];
    epoch.tally = (struct tally){.first_start = INFINITY, .busy = slot->tally.busy};
    for (int d = 0; d < domain->runtime->device_count; d++)
        epoch.tally.busy[d] = 0;
    *slot = epoch;
    return YOKE_OK;
}

/* An epoch of single tasks runs on until its first codelet comes round again, so that epochs hold
 * whole turns of the program's loop and can be compared. */
static bool has_room(const struct epoch *epoch, const struct demand *demand)
{
    return epoch->steps < epoch->room ||
           (!demand->loop && demand->next.tasks[0].codelet != epoch->first &&
            epoch->steps < 2 * epoch->room + 16);
}

yoke_status pacer_admit(struct pacer *pacer, const struct demand *demand, int64_t *steps,
                        struct tally **tally)
{
    const uint64_t signature = signature_of(demand);
    struct epoch *epoch = &pacer->epochs[(pacer->opened + EPOCHS - 1) % EPOCHS];
    if (pacer->opened == pacer->observed[pacer->widest] || epoch->signature != signature ||
        !has_room(epoch, demand) || !layout_ready(pacer->domain, demand->next.kinds)) {
        YOKE_TRY(open_epoch(pacer, demand, signature));
        epoch = &pacer->epochs[(pacer->opened - 1) % EPOCHS];
    }
    if (demand->loop && *steps > epoch->room - epoch->steps)
        *steps = epoch->room - epoch->steps;
    epoch->steps += *steps;
    epoch->effort += (double)*steps * demand_effort(demand, 1);
    *tally = &epoch->tally;
    return YOKE_OK;
}
