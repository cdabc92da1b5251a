/* Predicts an app's rate on a cluster, by running Yoke's own balancers in simulated time.
 *
 *   build/bench/model NAME=VALUE...
 *
 * SETTINGS lists the names. Like the runtime, it has one balancer among the ranks and one among
 * each rank's devices. It prints the work per second once their cuts have settled. */
#include "partition/balancer.h"
#include "partition/split.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_DEVICES = 9, MOST_RANKS = 1 << 16, EPOCHS = 60, SETTLED = 40 };
enum { GPU_GUESS = 990 }; /* in cores, as the runtime guesses an H100 */

static double ranks = 1, cores = 1, gpus, items = 1, item_work = 1, item_bytes = 8, pairs;
static double own_cost = 1, edge_items, sums, serial_seconds;
static double core_rate = 1, gpu_rate = 1, gpu_items = 0x1p48, slow = 1;
static double core_noise = 0.03, gpu_noise = 0.003, job_seconds = 15e-6;
static double link_rate = 25e9, link_seconds = 30e-6, bus_rate = 50e9;

static const struct setting {
    const char *name;
    double *value;
    const char *meaning;
} SETTINGS[] = {
    {"ranks", &ranks, "ranks, all alike"},
    {"cores", &cores, "cores in each rank's team"},
    {"gpus", &gpus, "GPUs on each rank"},
    {"items", &items, "planes, or groups of bodies or site patterns"},
    {"item_work", &item_work, "units of the rate in one item's step"},
    {"item_bytes", &item_bytes, "bytes that are sent of one item"},
    {"pairs", &pairs, "1 if every item meets every other, and 0 for a halo of one"},
    {"own_cost", &own_cost, "to a GPU, of a pair within its piece, over that of any other"},
    {"edge_items", &edge_items, "work that is done again at each end of a piece"},
    {"sums", &sums, "reductions over all ranks in a step; with any, there is no halo"},
    {"serial_seconds", &serial_seconds, "of a step's unsplit work, which the rates include"},
    {"core_rate", &core_rate, "work per second of a core"},
    {"gpu_rate", &gpu_rate, "and of a GPU"},
    {"gpu_items", &gpu_items, "the most that a GPU holds"},
    {"slow", &slow, "the factor by which the first rank is slower"},
    {"core_noise", &core_noise, "the most by which a team's time varies, as a fraction"},
    {"gpu_noise", &gpu_noise, "and a GPU's"},
    {"job_seconds", &job_seconds, "the cost of a job besides its work"},
    {"link_rate", &link_rate, "bytes per second into each rank"},
    {"link_seconds", &link_seconds, "the cost of a message besides its bytes"},
    {"bus_rate", &bus_rate, "bytes per second between a GPU and main memory"},
};
enum { SETTING_COUNT = sizeof SETTINGS / sizeof *SETTINGS };

/* Device 0 is the team. */
struct rank {
    struct balancer *balancer;
    int64_t items[MOST_DEVICES];
};

static struct {
    int ranks, devices;
    int64_t total;
    double guesses[MOST_DEVICES];
    int64_t room[MOST_DEVICES];
    struct balancer *balancer;
    struct rank rank[MOST_RANKS];
    int64_t items[MOST_RANKS], capacity[MOST_RANKS], proposed[MOST_RANKS];
    double busy[MOST_RANKS];
    unsigned short seed[3];
} cluster;

/* As the runtime does, a rank that has been given other items keeps its devices' proportions. */
static void resize(struct rank *rank, int64_t total)
{
    struct speed speeds[MOST_DEVICES];
    double rates[MOST_DEVICES];
    const bool empty = rank->items[cut_largest(cluster.devices, rank->items)] == 0;
    for (int d = 0; d < cluster.devices; d++)
        rates[d] = empty ? cluster.guesses[d] : (double)rank->items[d];
    split_by_rates(total, cluster.devices, rates, cluster.room, speeds, rank->items);
    balancer_resize(rank->balancer, total ?: 1);
}

static bool start(void)
{
    cluster.ranks = (int)ranks;
    cluster.devices = 1 + (int)gpus;
    cluster.total = (int64_t)items;
    for (int d = 0; d < cluster.devices; d++) {
        cluster.guesses[d] = d ? GPU_GUESS : cores;
        cluster.room[d] = d ? (int64_t)gpu_items : cluster.total;
    }
    for (int r = 0; r < cluster.ranks; r++) {
        cluster.busy[r] = 1;
        cluster.capacity[r] = cluster.total;
        cluster.rank[r].balancer = balancer_create(1, cluster.devices, cluster.guesses);
        if (!cluster.rank[r].balancer)
            return false;
    }
    cluster.balancer = balancer_create(cluster.total, cluster.ranks, cluster.busy);
    if (!cluster.balancer)
        return false;
    balancer_proportion(cluster.balancer, cluster.capacity, cluster.items);
    for (int r = 0; r < cluster.ranks; r++)
        resize(&cluster.rank[r], cluster.items[r]);
    return true;
}

static double device_seconds(int r, int d, double count, double jobs)
{
    const double jitter = (d ? gpu_noise : core_noise) * (2 * erand48(cluster.seed) - 1);
    const double alone = items * item_work / (d ? gpu_rate : cores * core_rate);
    const double part = (count + (count < items ? 2 * edge_items : 0)) / items;
    const double dearer = d ? part + (1 - part) / own_cost : 1;
    const double work = part * dearer * fmax(0, alone - serial_seconds);
    return count > 0 ? (jobs * job_seconds + work) * (1 + jitter) * (r ? 1 : slow) : 0;
}

/* The least time of a step whose work hides its traffic. A halo must be computed, copied off one
 * GPU, sent and copied onto another; all of a ring passes through every rank. */
static double traffic_seconds(int r, int owners)
{
    const bool on_gpu = cluster.rank[r].items[0] < cluster.items[r];
    const double copy = on_gpu ? item_bytes / bus_rate : 0;
    if (pairs > 0)
        return (items - (double)cluster.items[r]) * fmax(item_bytes / link_rate, copy) +
               2 * (owners - 1) * link_seconds;
    const double edges = fmin(2, owners - 1);
    return device_seconds(r, on_gpu, edges, 1) + link_seconds + edges * item_bytes / link_rate +
           2 * copy;
}

static bool decide(struct balancer *balancer, const int64_t now[], const int64_t capacity[],
                   double rate, int64_t out[])
{
    const struct outlook outlook = {now, capacity, 1e4, 500e-6, 2 * item_bytes / rate, nullptr, 0};
    return balancer_decide(balancer, &outlook, out);
}

static int64_t epoch_steps(double seconds)
{
    return (int64_t)ceil(5e-3 / seconds);
}

/* Run one rank for an epoch, and return its time for a step. */
static double run_rank(int r, int owners)
{
    struct rank *rank = &cluster.rank[r];
    int pieces = 0;
    for (int d = 0; d < cluster.devices; d++)
        pieces += rank->items[d] > 0;
    const bool batched = pieces == 1 && owners == 1;
    const double jobs = batched ? 0 : pairs > 0 ? pieces + 2 * owners - 1 : 2;
    double busy[MOST_DEVICES];
    cluster.busy[r] = 0;
    for (int d = 0; d < cluster.devices; d++) {
        busy[d] = device_seconds(r, d, (double)rank->items[d], jobs);
        cluster.busy[r] = fmax(cluster.busy[r], busy[d]);
    }
    if (pieces == 0)
        return 0;
    /* A sum goes up a binomial tree and down again, and the next step waits for it. */
    const double waiting = serial_seconds + sums * 2 * ceil(log2(owners)) * link_seconds;
    const double seconds =
        waiting + fmax(cluster.busy[r], owners > 1 && sums == 0 ? traffic_seconds(r, owners) : 0);

    int64_t next[MOST_DEVICES];
    balancer_observe(rank->balancer, &(struct timing){rank->items, busy, cluster.busy[r],
                                                      (double)epoch_steps(seconds)});
    if (decide(rank->balancer, rank->items, cluster.room, bus_rate, next))
        memcpy(rank->items, next, (size_t)cluster.devices * sizeof *next);
    return seconds;
}

/* Every rank waits for the slowest, which errs on the slow side. Returns a step's time. */
static double run_epoch(void)
{
    int owners = 0;
    for (int r = 0; r < cluster.ranks; r++)
        owners += cluster.items[r] > 0;
    double seconds = 0;
    for (int r = 0; r < cluster.ranks; r++)
        seconds = fmax(seconds, run_rank(r, owners));
    balancer_observe(cluster.balancer, &(struct timing){cluster.items, cluster.busy, seconds,
                                                        (double)epoch_steps(seconds)});
    if (decide(cluster.balancer, cluster.items, cluster.capacity, ranks * link_rate / 2,
               cluster.proposed))
        for (int r = 0; r < cluster.ranks; r++)
            resize(&cluster.rank[r], cluster.items[r] = cluster.proposed[r]);
    return seconds;
}

static bool apply(const char *argument)
{
    const size_t length = strcspn(argument, "=");
    for (const struct setting *setting = SETTINGS; setting < SETTINGS + SETTING_COUNT; setting++)
        if (argument[length] && strlen(setting->name) == length &&
            strncmp(argument, setting->name, length) == 0) {
            char *end = nullptr;
            *setting->value = strtod(argument + length + 1, &end);
            return !*end && *setting->value >= 0 && *setting->value <= 0x1p60;
        }
    return false;
}

int main(int argc, char **argv)
{
    bool valid = argc > 1;
    for (int i = 1; i < argc; i++)
        valid &= apply(argv[i]);
    if (!valid || ranks < 1 || ranks > MOST_RANKS || cores < 1 || gpus >= MOST_DEVICES ||
        items < 1) {
        fprintf(stderr, "usage: model NAME=VALUE..., for up to %d ranks of %d GPUs\n", MOST_RANKS,
                MOST_DEVICES - 1);
        for (int i = 0; i < SETTING_COUNT; i++)
            fprintf(stderr, "  %-14s%s\n", SETTINGS[i].name, SETTINGS[i].meaning);
        return 2;
    }
    if (!start()) {
        fputs("model: out of memory\n", stderr);
        return 1;
    }
    double seconds = 0;
    for (int epoch = 0; epoch < EPOCHS; epoch++)
        seconds = run_epoch() + (epoch > SETTLED ? seconds : 0);
    printf("%.6g\n", items * item_work * (EPOCHS - SETTLED) / seconds);
    return 0;
}
