/* The splits of the trees that several runs have sampled, and how far the runs agree on them. */
#ifndef MC3_SPLITS_H
#define MC3_SPLITS_H

#include "apps/phylo/newick.h"

/** The taxa on the side of a branch that is away from the root. The first are the single taxa. */
struct split {
    uint64_t key;
    int parts[2]; /**< that it was first seen to join */
    int tips;
    bool watched;
};

struct sighting {
    int split;
    float length;
};

struct split_run {
    struct sighting *sightings; /**< for each tree and branch */
    int64_t trees;
    int64_t first, end; /**< the trees that are counted */
    int *counts;        /**< for each split */
};

struct splits {
    struct pool *pool;
    int taxa, root, run_count;
    struct split_run *runs;
    struct split *at;
    int count;
    int *table; /**< of splits counted from 1, by key */
    int buckets;
    int *watched; /**< the splits that were frequent at the last diagnosis, or counted since */
    int watched_count;
    struct tree tree;
    struct shape shape;
    int *of_node;
};

yoke_status splits_create(struct splits *splits, struct pool *pool, int taxa, int root, int runs);

/** Add all the reader's trees to a run, and close the reader. */
yoke_status splits_read(struct splits *splits, int run, struct tree_reader *reader);

/** Count trees [first, end) of every run. Neither, nor their number, may be less than the last
 * time. */
void splits_count(struct splits *splits, int64_t first, int64_t end);

/** A split's frequency in the runs. */
struct support {
    int64_t count;
    double mean, deviation, least, most;
    int runs; /**< that have it */
};

struct support splits_support(const struct splits *splits, int split);

/** The average standard deviation of the splits, of two taxa or more, that reach `least` in some
 * run; NaN if none does. `least` must be the same each time. */
double splits_asdsf(struct splits *splits, double least);

/** Set a bit for each of a split's taxa. */
void splits_members(const struct splits *splits, int split, uint64_t bits[]);

#endif
