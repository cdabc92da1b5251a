#include "runtime/spread.h"

#include <stdlib.h>
#include <string.h>

bool spread_open(struct spread *spread)
{
    const size_t ranks = (size_t)group_size();
    *spread = (struct spread){.grains = calloc(ranks, sizeof(int64_t)),
                              .cut = calloc(ranks, sizeof(struct range)),
                              .proposed = calloc(ranks, sizeof(int64_t)),
                              .capacity = calloc(ranks, sizeof(int64_t)),
                              .proposed_cut = calloc(ranks, sizeof(struct range)),
                              .rates = calloc(ranks, sizeof(double)),
                              .speeds = calloc(ranks, sizeof(struct speed))};
    return spread->grains && spread->cut && spread->proposed && spread->capacity &&
           spread->proposed_cut && spread->rates && spread->speeds;
}

void spread_close(struct spread *spread)
{
    free(spread->grains);
    free(spread->cut);
    free(spread->proposed);
    free(spread->capacity);
    free(spread->proposed_cut);
    free(spread->rates);
    free(spread->speeds);
}

bool spread_guess(struct spread *spread, int64_t grains, int64_t capacity, double rate)
{
    world_gather(GROUP_RANKS, &capacity, sizeof capacity, spread->capacity);
    world_gather(GROUP_RANKS, &rate, sizeof rate, spread->rates);
    return split_by_rates(grains, group_size(), spread->rates, spread->capacity, spread->speeds,
                          spread->proposed);
}

void spread_adopt(struct spread *spread)
{
    const size_t ranks = (size_t)group_size();
    memcpy(spread->grains, spread->proposed, ranks * sizeof *spread->grains);
    memcpy(spread->cut, spread->proposed_cut, ranks * sizeof *spread->cut);
    spread->owners = 0;
    for (size_t rank = 0; rank < ranks; rank++)
        spread->owners += spread->grains[rank] > 0;
    for (enum side side = LOW; side <= HIGH; side++)
        spread->beside[side] = spread_next_owner(spread, group_rank(), side);
    spread->version++;
}

int spread_next_owner(const struct spread *spread, int rank, enum side side)
{
    do
        rank = (rank + (side == LOW ? group_size() - 1 : 1)) % group_size();
    while (spread->grains[rank] == 0);
    return rank;
}
