#include "apps/phylo/likelihood.h"

#include <stdlib.h>
#include <string.h>

size_t forest_plan_bytes(const struct forest *forest)
{
    const struct pruning_args *args = &forest->args;
    return (size_t)args->trees * (size_t)args->partitions * pruning_plan_bytes(args);
}

struct pruning_plan *forest_plan(const struct forest *forest, void *plans, int tree, int partition)
{
    const size_t number = (size_t)tree * (size_t)forest->args.partitions + (size_t)partition;
    return (void *)((char *)plans + number * pruning_plan_bytes(&forest->args));
}

/* The patterns from `first` on that share an item. */
static int block_length(const struct patterns *patterns, int64_t first)
{
    int length = 1;
    while (length < PRUNING_BLOCK && first + length < patterns->count &&
           patterns->at[first + length].partition == patterns->at[first].partition)
        length++;
    return length;
}

static void fill_block(struct pruning_sites *sites, const struct patterns *patterns, int64_t first)
{
    const struct alignment *alignment = patterns->alignment;
    const struct pattern *block = &patterns->at[first];
    const int length = block_length(patterns, first);
    sites->partition = block->partition;
    memset(sites->constant, 0xff, sizeof sites->constant);
    for (int lane = 0; lane < length; lane++)
        sites->weights[lane] = block[lane].weight;
    for (int t = 0; t < alignment->count; t++)
        for (int state = 0; state < PRUNING_STATES; state++) {
            unsigned bits = 0xffU << length;
            for (int lane = 0; lane < length; lane++)
                bits |= ((unsigned)alignment->taxa[t].states[block[lane].site] >> state & 1)
                        << lane;
            sites->tips[t][state] = (uint8_t)bits;
            sites->constant[state] &= (uint8_t)bits;
        }
}

static yoke_status upload(yoke_array *sites, const struct patterns *patterns, int64_t items,
                          size_t size)
{
    char *blocks = calloc((size_t)items, size);
    REQUIRE_ROOM(blocks);
    char *next = blocks;
    for (int64_t first = 0; first < patterns->count;
         first += block_length(patterns, first), next += size)
        fill_block((void *)next, patterns, first);
    const yoke_status status = yoke_array_write(sites, 0, items, blocks);
    free(blocks);
    return status;
}

static yoke_status create_whole_arrays(struct forest *forest, yoke_runtime *runtime)
{
    yoke_domain *whole = nullptr;
    YOKE_TRY(yoke_domain_create(runtime, &(yoke_domain_spec){.count = 1, .whole = true}, &whole));
    YOKE_TRY(yoke_array_create(whole, forest_plan_bytes(forest), &forest->plans));
    return yoke_scalar_create(runtime, forest->args.trees, &forest->results);
}

yoke_status likelihood_create(struct likelihood *likelihood, yoke_runtime *runtime,
                              const struct patterns *patterns, struct forest forests[], int count)
{
    int64_t items = 1;
    for (int64_t first = block_length(patterns, 0); first < patterns->count;
         first += block_length(patterns, first))
        items++;
    const struct pruning_args common = {.taxa = patterns->alignment->count};
    yoke_array *sites = nullptr;
    const yoke_domain_spec spec = {items, .group = likelihood->group, .groups = likelihood->groups};
    YOKE_TRY(yoke_domain_create(runtime, &spec, &likelihood->domain));
    YOKE_TRY(yoke_array_create(likelihood->domain, pruning_sites_bytes(&common), &sites));
    likelihood->bytes = (size_t)items * pruning_sites_bytes(&common);

    for (struct forest *forest = forests; forest < forests + count; forest++) {
        struct pruning_args *args = &forest->args;
        args->taxa = common.taxa;
        args->partitions = patterns->partitions;
        const size_t size = (size_t)args->trees * pruning_tree_values(args) * sizeof(double);
        yoke_array *messages = nullptr;
        YOKE_TRY(yoke_array_create(likelihood->domain, size, &messages));
        if (!forest->results)
            YOKE_TRY(create_whole_arrays(forest, runtime));
        forest->task =
            (yoke_task){&pruning_double, {sites, messages, forest->plans, forest->results}, args};
        likelihood->bytes += (size_t)items * size;
    }
    return upload(sites, patterns, items, pruning_sites_bytes(&common));
}
