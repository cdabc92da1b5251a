#include "apps/mc3/splits.h"

#include <math.h>
#include <string.h>

enum { MOST_SPLITS = 1 << 28 };

static int *bucket_of(const struct splits *splits, uint64_t key)
{
    uint64_t at = key;
    for (;; at++) {
        int *bucket = &splits->table[at & (uint64_t)(splits->buckets - 1)];
        if (!*bucket || splits->at[*bucket - 1].key == key)
            return bucket;
    }
}

static yoke_status make_room(struct splits *splits)
{
    YOKE_REQUIRE(splits->count < MOST_SPLITS, YOKE_ERR_MEMORY,
                 "the trees have more than 2^28 splits; sample less often");
    splits->buckets = splits->buckets ? 2 * splits->buckets : 64;
    POOL_GROW(splits->pool, splits->table, splits->buckets);
    POOL_GROW(splits->pool, splits->at, splits->buckets / 2);
    POOL_GROW(splits->pool, splits->watched, splits->buckets / 2);
    for (int r = 0; r < splits->run_count; r++)
        POOL_GROW(splits->pool, splits->runs[r].counts, splits->buckets / 2);
    memset(splits->table, 0, (size_t)splits->buckets * sizeof *splits->table);
    for (int s = 0; s < splits->count; s++)
        *bucket_of(splits, splits->at[s].key) = s + 1;
    return YOKE_OK;
}

/* A key is the exclusive or of a random word for each taxon. */
static yoke_status find_split(struct splits *splits, struct split split, int *number)
{
    if (splits->count == splits->buckets / 2)
        YOKE_TRY(make_room(splits));
    int *bucket = bucket_of(splits, split.key);
    if (!*bucket) {
        splits->at[splits->count] = split;
        *bucket = ++splits->count;
    }
    *number = *bucket - 1;
    return YOKE_OK;
}

yoke_status splits_create(struct splits *splits, struct pool *pool, int taxa, int root, int runs)
{
    *splits = (struct splits){.pool = pool, .taxa = taxa, .root = root, .run_count = runs};
    POOL_NEW(pool, splits->runs, runs);
    POOL_NEW(pool, splits->of_node, tree_nodes(taxa));
    YOKE_TRY(tree_create(&splits->tree, pool, taxa));
    YOKE_TRY(shape_create(&splits->shape, pool, taxa));
    struct draws draws = draws_for(0, 0, 0);
    for (int tip = 0; tip < taxa; tip++)
        YOKE_TRY(find_split(splits, (struct split){draw_bits(&draws), .tips = 1},
                            &splits->of_node[tip]));
    return YOKE_OK;
}

/* The branch to the root counts as the root's own split. */
static yoke_status add_tree(struct splits *splits, struct split_run *run)
{
    const struct shape *shape = &splits->shape;
    const int branches = tree_branches(splits->taxa);
    tree_hang(&splits->tree, splits->root, &splits->shape);
    POOL_GROW(splits->pool, run->sightings, (run->trees + 1) * branches);
    struct sighting *sightings = run->sightings + run->trees++ * branches;
    for (int i = branches - 1; i >= 0; i--) {
        const int node = shape->order[i];
        const struct hanging *hanging = &shape->nodes[node];
        if (i > 0 && node >= splits->taxa) {
            const int a = splits->of_node[hanging->kids[0]];
            const int b = splits->of_node[hanging->kids[1]];
            YOKE_TRY(find_split(splits,
                                (struct split){splits->at[a].key ^ splits->at[b].key,
                                               {a, b},
                                               .tips = hanging->tips},
                                &splits->of_node[node]));
        }
        sightings[i] =
            (struct sighting){i > 0 ? splits->of_node[node] : splits->root, (float)hanging->length};
    }
    return YOKE_OK;
}

yoke_status splits_read(struct splits *splits, int run, struct tree_reader *reader)
{
    yoke_status status = YOKE_OK;
    for (bool found = true; found && status == YOKE_OK;) {
        status = tree_reader_next(reader, &splits->tree, &found);
        if (found && status == YOKE_OK)
            status = add_tree(splits, &splits->runs[run]);
    }
    tree_reader_close(reader);
    return status;
}

static void watch(struct splits *splits, int split)
{
    if (split >= splits->taxa && !splits->at[split].watched)
        splits->watched[splits->watched_count++] = split;
    splits->at[split].watched = true;
}

void splits_count(struct splits *splits, int64_t first, int64_t end)
{
    const int branches = tree_branches(splits->taxa);
    for (struct split_run *run = splits->runs; run < splits->runs + splits->run_count; run++) {
        for (int64_t i = run->end * branches; i < end * branches; i++) {
            run->counts[run->sightings[i].split]++;
            watch(splits, run->sightings[i].split);
        }
        for (int64_t i = run->first * branches; i < first * branches; i++)
            run->counts[run->sightings[i].split]--;
        run->first = first;
        run->end = end;
    }
}

struct support splits_support(const struct splits *splits, int split)
{
    const struct split_run *runs = splits->runs;
    const double trees = (double)(runs->end - runs->first);
    struct support support = {.least = 1};
    for (int r = 0; r < splits->run_count; r++) {
        support.count += runs[r].counts[split];
        support.runs += runs[r].counts[split] > 0;
    }
    support.mean = (double)support.count / trees / splits->run_count;
    double squares = 0;
    for (int r = 0; r < splits->run_count; r++) {
        const double frequency = runs[r].counts[split] / trees;
        squares += pow(frequency - support.mean, 2);
        support.least = fmin(support.least, frequency);
        support.most = fmax(support.most, frequency);
    }
    support.deviation = sqrt(squares / fmax(1, splits->run_count - 1));
    return support;
}

/* A rare split cannot become frequent until it is counted again. Most are seen only once or twice,
 * so looking at them all would make each diagnosis take longer than the last. */
double splits_asdsf(struct splits *splits, double least)
{
    double sum = 0;
    int count = 0;
    for (int w = 0; w < splits->watched_count; w++) {
        const int split = splits->watched[w];
        const struct support support = splits_support(splits, split);
        splits->at[split].watched = support.count > 0 && support.most >= least;
        if (splits->at[split].watched) {
            sum += support.deviation;
            splits->watched[count++] = split;
        }
    }
    splits->watched_count = count;
    return count ? sum / count : NAN;
}

/* NOLINTNEXTLINE(misc-no-recursion): into the smaller part, so at most log2 of the taxa deep */
void splits_members(const struct splits *splits, int split, uint64_t bits[])
{
    for (; split >= splits->taxa; split = splits->at[split].parts[0])
        splits_members(splits, splits->at[split].parts[1], bits);
    bits[split / 64] |= UINT64_C(1) << split % 64;
}
