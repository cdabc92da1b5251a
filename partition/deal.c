#include "partition/deal.h"

#include <stdlib.h>
#include <string.h>

enum wish { UNWANTED, FAR, NEAR };

struct thing {
    const struct claim *first;
    unsigned char *wishes; /* of each rank */
    int claimants, owner, holders;
};

struct table {
    struct thing *things;
    int count, ranks;
    int *held; /* by each rank */
};

static struct thing *thing_of(struct table *table, const struct claim *claim)
{
    struct thing *thing = table->things;
    while (thing < table->things + table->count &&
           memcmp(thing->first->id, claim->id, sizeof claim->id) != 0)
        thing++;
    return thing;
}

static bool lay_out(struct table *table, const struct claim claims[], int count)
{
    for (const struct claim *claim = claims; claim < claims + count; claim++) {
        struct thing *thing = thing_of(table, claim);
        if (!thing->first) {
            *thing = (struct thing){claim, calloc((size_t)table->ranks, 1), 0, -1, 1};
            table->count++;
        }
        if (!thing->wishes)
            return false;
        thing->claimants++;
        thing->wishes[claim->rank] = claim->near ? NEAR : FAR;
    }
    return true;
}

/* To the rank with the fewest, of those that wish for it enough and hold less than `most`. */
static void give(struct table *table, struct thing *thing, enum wish least, int most)
{
    const int *held = table->held;
    int best = -1;
    for (int rank = 0; rank < table->ranks; rank++)
        if (thing->wishes[rank] >= least && held[rank] < most &&
            (best < 0 || held[rank] < held[best] ||
             (held[rank] == held[best] && thing->wishes[rank] > thing->wishes[best])))
            best = rank;
    thing->owner = best;
    if (best >= 0)
        table->held[best]++;
}

/* Things that few ranks can use go first. */
static void give_all(struct table *table, enum wish least, int most)
{
    for (int claimants = 1; claimants <= table->ranks; claimants++)
        for (struct thing *thing = table->things; thing < table->things + table->count; thing++)
            if (thing->claimants == claimants && thing->owner < 0)
                give(table, thing, least, most);
}

/* Things that all ranks value alike can change hands, so that each rank's lie together. */
static void sort_owners(struct table *table)
{
    for (struct thing *a = table->things; a < table->things + table->count; a++)
        for (struct thing *b = a + 1; b < table->things + table->count; b++)
            if (b->owner < a->owner && memcmp(a->wishes, b->wishes, (size_t)table->ranks) == 0) {
                const int owner = a->owner;
                a->owner = b->owner;
                b->owner = owner;
            }
}

static void lend_to(struct table *table, int rank, struct claim claims[], int count)
{
    struct claim *best = nullptr;
    for (struct claim *claim = claims; claim < claims + count; claim++)
        if (claim->rank == rank && claim->needed &&
            (!best || thing_of(table, claim)->holders < thing_of(table, best)->holders))
            best = claim;
    if (best)
        best->holders = ++thing_of(table, best)->holders;
}

bool deal(struct claim claims[], int count, int ranks)
{
    struct table table = {calloc((size_t)count + 1, sizeof(struct thing)), 0, ranks,
                          calloc((size_t)ranks, sizeof(int))};
    const bool ready = table.things && table.held && lay_out(&table, claims, count);
    if (ready) {
        give_all(&table, NEAR, table.count > ranks ? table.count / ranks : 1);
        give_all(&table, FAR, table.count);
        sort_owners(&table);
        for (int c = 0; c < count; c++)
            claims[c].holders = thing_of(&table, &claims[c])->owner == claims[c].rank;
        for (int rank = 0; rank < ranks; rank++)
            if (table.held[rank] == 0)
                lend_to(&table, rank, claims, count);
        for (int c = 0; c < count; c++)
            claims[c].holders = claims[c].holders ? thing_of(&table, &claims[c])->holders : 0;
    }
    for (int t = 0; t < table.count; t++)
        free(table.things[t].wishes);
    free(table.things);
    free(table.held);
    return ready;
}

/* Move the last of `count` cores that is on `node` to their end. False if none is. */
static bool move_to_end(struct core cores[], int count, int node)
{
    int at = count - 1;
    while (at >= 0 && cores[at].node != node)
        at--;
    if (at < 0)
        return false;
    const struct core found = cores[at];
    memmove(cores + at, cores + at + 1, (size_t)(count - 1 - at) * sizeof *cores);
    cores[count - 1] = found;
    return true;
}

void seat_drivers(struct core cores[], int count, const int gpu_nodes[], int gpus)
{
    for (int g = 0; g < gpus && count > 0; g++)
        move_to_end(cores, count--, gpu_nodes[g]);
    while (gpus > 0 && move_to_end(cores, count, gpu_nodes[0]))
        count--;
}
