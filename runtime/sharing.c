#include "runtime/sharing.h"

#include "runtime/runtime.h"

#include <stdlib.h>
#include <string.h>

/* Every rank deals all the claims in the same way, and keeps the answers to its own. */
static yoke_status settle(struct claim own[], int own_count, bool lend)
{
    const int rank = world_rank(HOST_RANKS);
    for (int c = 0; c < own_count; c++) {
        own[c].rank = rank;
        own[c].needed = lend;
    }
    int count = own_count;
    struct claim *all = world_join_lists(HOST_RANKS, own, sizeof *own, &count);
    const bool dealt = all && deal(all, count, world_size(HOST_RANKS));
    for (int c = 0; dealt && c < count; c++)
        if (all[c].rank == rank)
            *own++ = all[c];
    free(all);
    REQUIRE_MEMORY(dealt);
    return YOKE_OK;
}

yoke_status share_cores(struct machine *machine)
{
    struct claim *claims = calloc((size_t)machine->core_count, sizeof *claims);
    REQUIRE_MEMORY(claims);
    for (int c = 0; c < machine->core_count; c++)
        claims[c].id[0] = (uint64_t)machine->cores[c].number;
    const yoke_status status = settle(claims, machine->core_count, true);

    const int ranks = world_size(HOST_RANKS);
    const int quota = machine->quota / ranks + (world_rank(HOST_RANKS) < machine->quota % ranks);
    int kept = 0;
    for (int c = 0; c < machine->core_count && kept < (quota ?: 1); c++)
        if (claims[c].holders)
            machine->cores[kept++] = machine->cores[c];
    free(claims);
    YOKE_TRY(status);
    machine->core_count = kept;
    machine->memory /= (uint64_t)ranks;
    machine_move_in(machine);
    return YOKE_OK;
}

yoke_status share_cards(const struct machine *machine, struct gpu_card cards[], int *count,
                        bool lend)
{
    struct claim claims[MOST_GPUS] = {};
    for (int g = 0; g < *count; g++) {
        memcpy(claims[g].id, cards[g].uuid, sizeof claims[g].id);
        cards[g].node = machine_node_near(machine, cards[g].bus);
        for (int c = 0; c < machine->core_count; c++)
            claims[g].near |= machine->cores[c].node == cards[g].node;
    }
    YOKE_TRY(settle(claims, *count, lend));
    int kept = 0;
    for (int g = 0; g < *count; g++)
        if (claims[g].holders) {
            cards[kept] = cards[g];
            cards[kept++].holders = claims[g].holders;
        }
    *count = kept;
    return YOKE_OK;
}
