#include "apps/phylo/patterns.h"

#include <stdlib.h>

static bool same_column(const struct alignment *alignment, int64_t a, int64_t b)
{
    for (const struct taxon *taxon = alignment->taxa; taxon < alignment->taxa + alignment->count;
         taxon++)
        if (taxon->states[a] != taxon->states[b])
            return false;
    return true;
}

static int by_partition(const void *left, const void *right)
{
    const struct pattern *a = left;
    const struct pattern *b = right;
    return a->partition != b->partition ? a->partition - b->partition : a->site - b->site;
}

static yoke_status collect(struct patterns *patterns, struct pool *pool, struct pool *scratch,
                           const int *partition_of)
{
    const struct alignment *alignment = patterns->alignment;
    const uint64_t buckets = 2 * (uint64_t)alignment->sites;
    uint64_t *hashes = nullptr;
    int32_t *table = nullptr; /* patterns, counted from 1 */
    POOL_NEW(scratch, hashes, alignment->sites);
    POOL_NEW(scratch, table, buckets);
    for (const struct taxon *taxon = alignment->taxa; taxon < alignment->taxa + alignment->count;
         taxon++)
        for (int64_t site = 0; site < alignment->sites; site++)
            hashes[site] = (hashes[site] ^ hashes[site] >> 29 ^ taxon->states[site]) *
                           UINT64_C(0x9e3779b97f4a7c15);

    for (int32_t site = 0; site < alignment->sites; site++) {
        const int partition = partition_of ? partition_of[site] : 0;
        if (partition < 0)
            continue;
        uint64_t bucket = ((hashes[site] >> 20) + 7919 * (uint64_t)partition) % buckets;
        for (; table[bucket]; bucket = (bucket + 1) % buckets) {
            const struct pattern *known = &patterns->at[table[bucket] - 1];
            if (known->partition == partition && hashes[known->site] == hashes[site] &&
                same_column(alignment, known->site, site))
                break;
        }
        if (!table[bucket]) {
            POOL_GROW(pool, patterns->at, patterns->count + 1);
            patterns->at[patterns->count++] = (struct pattern){site, 0, partition};
            table[bucket] = (int32_t)patterns->count;
        }
        patterns->at[table[bucket] - 1].weight++;
    }
    return YOKE_OK;
}

yoke_status patterns_find(struct patterns *patterns, struct pool *pool,
                          const struct alignment *alignment, const int *partition_of,
                          int partitions)
{
    *patterns = (struct patterns){.alignment = alignment, .partitions = partitions};
    struct pool scratch = {};
    const yoke_status status = collect(patterns, pool, &scratch, partition_of);
    pool_free(&scratch);
    if (status == YOKE_OK && patterns->count > 0)
        qsort(patterns->at, (size_t)patterns->count, sizeof *patterns->at, by_partition);
    return status;
}
