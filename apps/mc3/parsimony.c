#include "apps/mc3/parsimony.h"

#include "codelets/pruning/pruning.h"

#include <string.h>

enum { WORDS = 4, VECTOR_SITES = 64 * WORDS, MOST_VECTORS = 6 };

typedef uint64_t site_bits __attribute__((vector_size(8 * WORDS), aligned(8)));

/* For each state, the sites that allow it. */
struct state_sets {
    site_bits of[PRUNING_STATES];
};

/* At least two states must each be certain in two taxa, or every tree has the same score. */
static bool is_informative(const struct alignment *alignment, int64_t site)
{
    unsigned once = 0;
    unsigned twice = 0;
    for (int t = 0; t < alignment->count; t++) {
        const unsigned states = alignment->taxa[t].states[site];
        const unsigned certain = states & (states - 1) ? 0 : states;
        twice |= once & certain;
        once |= certain;
    }
    return twice & (twice - 1);
}

static void put_site(struct parsimony *parsimony, const struct alignment *alignment, int64_t site,
                     int at)
{
    for (int t = 0; t < alignment->count; t++)
        for (int state = 0; state < PRUNING_STATES; state++)
            if (!(alignment->taxa[t].states[site] >> state & 1))
                parsimony->below[t * parsimony->vectors + at / VECTOR_SITES]
                    .of[state][at / 64 % WORDS] ^= UINT64_C(1) << at % 64;
}

yoke_status parsimony_create(struct parsimony *parsimony, struct pool *pool,
                             const struct patterns *patterns)
{
    const struct alignment *alignment = patterns->alignment;
    int64_t *weights = nullptr;
    int64_t sites = 0;
    POOL_NEW(pool, weights, patterns->count);
    for (int64_t p = 0; p < patterns->count; p++)
        sites += weights[p] =
            is_informative(alignment, patterns->at[p].site) ? patterns->at[p].weight : 0;
    const int64_t kept =
        sites < (int64_t)MOST_VECTORS * VECTOR_SITES ? sites : (int64_t)MOST_VECTORS * VECTOR_SITES;
    parsimony->vectors = (int)((kept + VECTOR_SITES - 1) / VECTOR_SITES);
    const size_t sets = (size_t)tree_nodes(alignment->count) * (size_t)parsimony->vectors;
    POOL_NEW(pool, parsimony->below, sets);
    POOL_NEW(pool, parsimony->above, sets);
    POOL_NEW(pool, parsimony->places, 2 * tree_nodes(alignment->count));
    memset(parsimony->below, 0xff, sets * sizeof *parsimony->below);

    int64_t passed = 0;
    for (int64_t p = 0, taken = 0; p < patterns->count; p++)
        for (passed += weights[p]; taken < kept && taken * sites < passed * kept; taken++)
            put_site(parsimony, alignment, patterns->at[p].site, (int)taken);
    return YOKE_OK;
}

#define INLINE static inline __attribute__((always_inline))

INLINE void combine(struct state_sets *out, const struct state_sets *a, const struct state_sets *b)
{
    site_bits common = {};
    for (int state = 0; state < PRUNING_STATES; state++)
        common |= a->of[state] & b->of[state];
    for (int state = 0; state < PRUNING_STATES; state++)
        out->of[state] = (a->of[state] & b->of[state]) | (~common & (a->of[state] | b->of[state]));
}

INLINE struct state_sets *sets_of(const struct parsimony *parsimony, struct state_sets *all,
                                  int node)
{
    return all + (ptrdiff_t)node * parsimony->vectors;
}

INLINE void combine_all(const struct parsimony *parsimony, struct state_sets *out,
                        const struct state_sets *a, const struct state_sets *b)
{
    for (int v = 0; v < parsimony->vectors; v++)
        combine(out + v, a + v, b + v);
}

/* The sites where a subtree has no state in common with a branch between `a` and `b`. */
INLINE int added_changes(const struct parsimony *parsimony, const struct state_sets *subtree,
                         const struct state_sets *a, const struct state_sets *b)
{
    int changes = 0;
    for (int v = 0; v < parsimony->vectors; v++) {
        struct state_sets branch;
        combine(&branch, a + v, b + v);
        site_bits common = {};
        for (int state = 0; state < PRUNING_STATES; state++)
            common |= branch.of[state] & subtree[v].of[state];
        for (int word = 0; word < WORDS; word++)
            changes += __builtin_popcountll(~common[word]);
    }
    return changes;
}

/* List the branches beyond those already listed, each after the one before it and in pairs, and
 * find the states beyond each. Returns their number. */
INLINE int spread_from(const struct parsimony *parsimony, const struct tree *tree,
                       struct place places[], int count)
{
    const int given = count;
    for (int i = 0; i < count; i++) {
        const int node = places[i].far;
        const int back = tree_port(tree, node, places[i].near);
        for (int k = 1; node >= tree->taxa && k <= 2; k++)
            places[count++] =
                (struct place){node, tree->nodes[node].next[(back + k) % 3], places[i].way, 0, 0};
    }
    for (int i = count - 2; i >= given; i -= 2)
        combine_all(parsimony, sets_of(parsimony, parsimony->below, places[i].near),
                    sets_of(parsimony, parsimony->below, places[i].far),
                    sets_of(parsimony, parsimony->below, places[i + 1].far));
    return count;
}

#ifdef __x86_64__
__attribute__((target_clones("arch=x86-64-v3", "default")))
#endif
int parsimony_score(struct parsimony *parsimony, const struct tree *tree, int node, int port,
                    struct place **places)
{
    const int *next = tree->nodes[node].next;
    struct place *list = parsimony->places;
    list[0] = (struct place){node, next[port], 0, 0, 0};
    spread_from(parsimony, tree, list, 1);
    const struct state_sets *subtree = sets_of(parsimony, parsimony->below, next[port]);

    /* Once the subtree is gone, the first two are one branch. */
    for (int way = 0; way < 2; way++)
        list[way] = (struct place){node, next[(port + 1 + way) % 3], way, 0, 0};
    const int count = spread_from(parsimony, tree, list, 2);
    for (int i = 0; i < count; i++) {
        const struct state_sets *sibling = sets_of(parsimony, parsimony->below, list[i ^ 1].far);
        struct state_sets *above = sets_of(parsimony, parsimony->above, list[i].far);
        combine_all(parsimony, above,
                    i < 2 ? sibling : sets_of(parsimony, parsimony->above, list[i].near), sibling);
        list[i].changes = added_changes(parsimony, subtree, above,
                                        sets_of(parsimony, parsimony->below, list[i].far));
    }
    *places = list + 1;
    return count - 1;
}
