/* A chain's running likelihood against a plain one, computed afresh from its state. */
#include "apps/mc3/sampler.h"
#include "apps/mc3/script.h"
#include "apps/phylo/gamma.h"
#include "tests/support/testing.h"

#include <string.h>

enum { STATES = PRUNING_STATES, MOST_NODES = 2400 };

typedef long double matrix[STATES][STATES];

static struct pool pool;
static struct script script;
static struct recipe recipe;
static struct sampler sampler;
static yoke_runtime *runtime;

static int finish(void **state)
{
    (void)state;
    sampler_close(&sampler);
    sampler = (struct sampler){};
    yoke_stop(&runtime);
    alignment_close(&script.alignment);
    pool_free(&pool);
    return 0;
}

/* Every fourth site is constant but for its unknowns. */
static void start(yoke_options options, int taxa, int sites, const char *commands)
{
    finish(nullptr);
    FILE *file = fopen("in.nex", "we");
    assert_non_null(file);
    uint64_t seed = 3;
    fprintf(file, "#NEXUS\nbegin data; dimensions ntax=%d nchar=%d; matrix\n", taxa, sites);
    for (int t = 0; t < taxa; t++) {
        fprintf(file, "t%d ", t);
        for (int s = 0; s < sites; s++)
            fputc(s % 4 ? "ACGTACGTAACCRY-B"[random_bits(&seed) % 16]
                        : "GGG?"[random_bits(&seed) % 4],
                  file);
        fputc('\n', file);
    }
    fprintf(file, "; end; begin mrbayes; mcmcp seed=1 swapseed=2; %s end;", commands);
    fclose(file);

    script = (struct script){.pool = &pool};
    ASSERT_OK(script_read(&script, "in.nex", nullptr));
    const struct settings *settings = &script.actions->settings;
    static struct patterns patterns;
    ASSERT_OK(patterns_find(&patterns, &pool, &script.alignment, settings->division_of,
                            settings->division_count));
    ASSERT_OK(recipe_create(&recipe, &pool, settings, &script.alignment));
    options.host_tasks = true;
    options.gpus = testing_gpu ? 0 : YOKE_NONE;
    ASSERT_OK(yoke_start(&options, &runtime));
    ASSERT_OK(sampler_open(&sampler, &pool, runtime, &recipe, &patterns,
                           (struct deal){(int)(settings->runs * settings->chains), 1, 1}, 0));
}

static void multiply(matrix out, matrix a, matrix b)
{
    matrix product = {};
    for (int i = 0; i < STATES * STATES * STATES; i++)
        product[i / 16][i % 4] += a[i / 16][i / 4 % 4] * b[i / 4 % 4][i % 4];
    memcpy(out, product, sizeof product);
}

/* By a short series and repeated squaring, with no eigenvalues. */
static void transitions(const struct substitution_values *values, long double time, matrix out)
{
    matrix step = {};
    long double mean = 0;
    for (int i = 0, pair = 0; i < STATES; i++)
        for (int j = i + 1; j < STATES; j++, pair++) {
            step[i][i] -= step[i][j] =
                (long double)values->exchanges[pair] * values->frequencies[j];
            step[j][j] -= step[j][i] =
                (long double)values->exchanges[pair] * values->frequencies[i];
            mean += 2 * step[i][j] * values->frequencies[i];
        }
    for (int i = 0; i < STATES * STATES; i++)
        step[i / 4][i % 4] *= time / mean * 0x1p-20L;
    memset(out, 0, sizeof(matrix));
    for (int term = 5; term >= 0; term--) {
        multiply(out, step, out);
        for (int i = 0; i < STATES * STATES; i++)
            out[i / 4][i % 4] = out[i / 4][i % 4] / (term + 1) + (i % 5 == 0);
    }
    for (int squaring = 0; squaring < 20; squaring++)
        multiply(out, out, out);
}

/* A long double has the range that a thousand taxa need. */
static long double site_likelihood(const struct shape *shape, matrix branches[],
                                   const double frequencies[], int64_t site)
{
    static long double above[MOST_NODES][STATES];
    for (int n = tree_branches(shape->taxa) - 1; n >= 0; n--) {
        const int node = shape->order[n];
        const int *kids = shape->nodes[node].kids;
        memset(above[node], 0, sizeof *above);
        for (int i = 0; i < STATES * STATES; i++)
            above[node][i / 4] +=
                branches[node][i / 4][i % 4] *
                (node < shape->taxa ? script.alignment.taxa[node].states[site] >> i % 4 & 1
                                    : above[kids[0]][i % 4] * above[kids[1]][i % 4]);
    }
    long double sum = 0;
    for (int i = 0; i < STATES; i++)
        sum += (script.alignment.taxa[0].states[site] >> i & 1) * frequencies[i] *
               above[shape->order[0]][i];
    return sum;
}

static long double division_lnl(const struct shape *shape, const struct substitution_values *values,
                                int division)
{
    static matrix branches[PRUNING_MOST_CATEGORIES][MOST_NODES];
    double rates[PRUNING_MOST_CATEGORIES];
    gamma_rates(values->shape, (int)values->categories, rates);
    for (int c = 0; c < values->categories; c++)
        for (int node = 1; node < tree_nodes(shape->taxa); node++)
            transitions(values,
                        shape->nodes[node].length * rates[c] * values->rate / (1 - values->pinvar),
                        branches[c][node]);
    long double lnl = 0;
    for (int64_t site = 0; site < script.alignment.sites; site++) {
        if (recipe.model.settings->division_of[site] != division)
            continue;
        long double sum = 0;
        for (int c = 0; c < values->categories; c++)
            sum += site_likelihood(shape, branches[c], values->frequencies, site) *
                   (1 - values->pinvar) / values->categories;
        unsigned common = ANY_STATE;
        for (int t = 0; t < shape->taxa; t++)
            common &= script.alignment.taxa[t].states[site];
        for (int i = 0; i < STATES; i++)
            sum += (common >> i & 1) * values->pinvar * values->frequencies[i];
        lnl += logl(sum);
    }
    return lnl;
}

static void advance_and_compare(int generations, const char *what)
{
    ASSERT_OK(sampler_advance(&sampler, generations, 0));
    const int chains = (int)recipe.model.settings->chains;
    for (int w = chains - 1; w < sampler.count; w += chains) {
        const struct chain *chain = &sampler.walkers[w].chain;
        tree_hang(&chain->trees[0], 0, &sampler.base.drawn);
        long double lnl = 0;
        for (int d = 0; d < recipe.model.settings->division_count; d++) {
            const struct substitution_values values =
                model_substitution(&recipe.model, chain->values[0], d);
            lnl += division_lnl(&sampler.base.drawn, &values, d);
        }
        if (!(fabsl(lnl - chain->lnl) < 1e-6))
            FAIL("after %s, the likelihood is %.9f rather than %.9Lf", what, chain->lnl, lnl);
    }
}

#define PARTITIONED                                                                                \
    "partition p=3:1-.\\3,2-.\\3,3-.\\3; set partition=p; exclude 5-9; lset applyto=(1) "          \
    "nst=mixed "                                                                                   \
    "rates=invgamma applyto=(2) nst=2 rates=propinv applyto=(3) nst=6 rates=gamma ngammacat=5; "   \
    "unlink statefreq=(3); prset ratepr=variable; mcmcp nruns=1 nchains=2;"

static yoke_options setup(int index)
{
    const yoke_options cpu[] = {{.scheduler = "cpu"},
                                {"static", "cpu0=0.3,cpu1=0.7", .cpu_teams = 2},
                                {"dynamic", .tiles = 3}};
    const yoke_options gpu[] = {{.scheduler = "gpu"},
                                {"static", .split = "cpu0=0.3,gpu0=0.7"},
                                {"gpu", .gpu_memory = 1 << 20}};
    return (testing_gpu ? gpu : cpu)[index];
}

TEST(it_is_right_after_every_kind_of_move)
{
    for (int s = 0; s < 3; s++) {
        start(setup(s), 23, 101, PARTITIONED);
        for (struct move *move = recipe.moves; move < recipe.moves + recipe.move_count; move++) {
            for (struct move *other = recipe.moves; other < recipe.moves + recipe.move_count;
                 other++)
                other->weight = other == move;
            recipe.all_weights = 1;
            for (int round = 0; round < 3; round++)
                advance_and_compare(1 + 4 * round, move->name);
        }
    }
}

TEST(it_is_right_after_a_mix_of_moves_in_several_batches)
{
    start(setup(1), 41, 67, "lset nst=6 rates=gamma; mcmcp nruns=5 nchains=11;");
    assert_int_equal(sampler.all.batch_count, 3);
    for (int round = 0; round < 3; round++)
        advance_and_compare(150, "a mix");
    start(setup(0), 4, 9, "mcmcp nchains=32;");
    advance_and_compare(100, "a mix on four taxa");
}

TEST(it_is_right_after_trials_of_dividing_the_chains)
{
    start((yoke_options){.cpu_teams = 2 - testing_gpu}, 9, 31, "mcmcp nruns=3 nchains=2;");
    for (int round = 0; round < 4; round++) {
        sampler.seconds[0] = sampler.seconds[1] = 1e-4;
        sampler.credit = 1;
        ASSERT_OK(sampler_advance(&sampler, 200, INT32_MAX));
        assert_true(sampler.credit < 1);
        assert_int_equal(sampler.walkers[5].generation, 205 * round + 200);
        advance_and_compare(5, "a trial");
    }
}

TEST(a_thousand_taxa_do_not_underflow)
{
    start(setup(1), 1101, 19, "lset nst=2 rates=invgamma; mcmcp nruns=1 nchains=1;");
    for (int round = 0; round < 3; round++)
        advance_and_compare(100, "a mix");
    assert_true(sampler.walkers->chain.lnl < -14 * 800);
}

#define CASE(name) cmocka_unit_test_teardown(name, finish)

TEST_MAIN(CASE(it_is_right_after_every_kind_of_move),
          CASE(it_is_right_after_a_mix_of_moves_in_several_batches),
          CASE(it_is_right_after_trials_of_dividing_the_chains),
          CASE(a_thousand_taxa_do_not_underflow))
