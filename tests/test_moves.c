/* With no data, each move must give back the prior. Also the sampler's other arithmetic. */
#include "apps/mc3/prior.h"
#include "apps/mc3/script.h"
#include "apps/mc3/statistics.h"
#include "apps/mc3/swap.h"
#include "apps/phylo/gamma.h"
#include "tests/support/testing.h"

#include <string.h>

enum { TAXA = 6, TOPOLOGIES = 105, SAMPLES = 20000, MOST_VALUES = 24 };

static struct pool pool;
static struct script script;
static struct recipe recipe;
static struct walker walkers[MOST_CHAINS];
static struct post post;
static struct parsimony parsimony;
static double samples[MOST_VALUES][SAMPLES];

static int finish(void **state)
{
    (void)state;
    yoke_stop(&post.runtime);
    alignment_close(&script.alignment);
    pool_free(&pool);
    return 0;
}

/* `moves` names those to use, each between commas. */
static void start(const char *commands, const char *moves)
{
    finish(nullptr);
    script = (struct script){.pool = &pool};
    ASSERT_OK(script_read(&script, "test",
                          pool_format(&pool,
                                      "#NEXUS begin data; dimensions ntax=6 nchar=10; matrix\n a "
                                      "AAAACCGTAC\n b AAAACCGTTC\n c AACCCGGTTA\n"
                                      "d CCCCAGGTTA\n e CCCAAGTAAA\n f CCAAACTAAC\n; end; begin "
                                      "mrbayes; mcmcp data=no nchains=1 seed=5; %s end;",
                                      commands)));
    struct patterns patterns;
    ASSERT_OK(patterns_find(&patterns, &pool, &script.alignment, nullptr, 1));
    ASSERT_OK(parsimony_create(&parsimony, &pool, &patterns));
    ASSERT_OK(recipe_create(&recipe, &pool, &script.actions->settings, &script.alignment));
    recipe.all_weights = 0;
    for (struct move *move = recipe.moves; move < recipe.moves + recipe.move_count; move++)
        recipe.all_weights += move->weight =
            strstr(moves, pool_format(&pool, ",%s,", move->name)) != nullptr;
    const int chains = (int)recipe.model.settings->chains;
    for (int w = 0; w < chains; w++)
        ASSERT_OK(walker_create(&walkers[w], &pool, &recipe, w));
    post = (struct post){nullptr, {chains, 1, 1}, pool_new(&pool, 1, offer_bytes(&recipe))};
    if (chains > 1)
        ASSERT_OK(yoke_start(&(yoke_options){"cpu", .cpus = 1}, &post.runtime));
}

/* Returns the cold chain. */
static const struct chain *advance(int generations)
{
    const int chains = post.ranks.count;
    for (int g = 0; g < generations; g++) {
        for (int w = 0; w < chains; w++) {
            walker_propose(&walkers[w], &parsimony);
            walker_decide(&walkers[w], 0);
        }
        for (int w = 0; w < 2 * chains; w++)
            swap_advance(&walkers[w % chains], &post, 0);
    }
    const struct walker *cold = walkers;
    while (cold->chain.heat > 0)
        cold++;
    return &cold->chain;
}

/* The mean must be within 4.5 standard errors, and those must be small. */
static void assert_mean(const char *what, const double values[], double mean)
{
    double sum = 0;
    double squares = 0;
    for (int s = 0; s < SAMPLES; s++) {
        sum += values[s];
        squares += pow(values[s] - mean, 2);
    }
    const double size = effective_size(values, SAMPLES);
    if (!(size > SAMPLES / 40.0 &&
          fabs(sum / SAMPLES - mean) < 4.5 * sqrt(squares / SAMPLES / size)))
        FAIL("%s: the mean is %g rather than %g, from %g effective samples", what, sum / SAMPLES,
             mean, size);
}

static void assert_moments(const char *what, double values[], double mean, double variance)
{
    assert_mean(what, values, mean);
    for (int s = 0; s < SAMPLES; s++)
        values[s] = pow(values[s] - mean, 2);
    assert_mean(what, values, variance);
}

static void assert_beta(const char *what, double values[], double weight, double all_weights)
{
    const double mean = weight / all_weights;
    assert_moments(what, values, mean, mean * (1 - mean) / (all_weights + 1));
}

/* A bit for each of a tree's splits, by the taxa on the side without the first. */
static uint32_t topology_of(const struct shape *shape)
{
    unsigned below[2 * TAXA] = {};
    uint32_t splits = 0;
    for (int i = tree_branches(TAXA) - 1; i >= 0; i--) {
        const int node = shape->order[i];
        const int *kids = shape->nodes[node].kids;
        below[node] = node < TAXA ? 1U << node : below[kids[0]] | below[kids[1]];
        splits |= UINT32_C(1) << ((below[node] & 1 ? ~below[node] : below[node]) >> 1 & 31);
    }
    return splits;
}

/* Inner branches have half the weight of outer ones, so a move must carry lengths rightly too. */
static void assert_tree_prior(const char *moves, int chains)
{
    uint32_t topologies[TOPOLOGIES + 1] = {};
    int counts[TOPOLOGIES + 1] = {};
    start(chains > 1 ? "prset brlenspr=uncons:gammadir(3,2,2,0.5); mcmcp nchains=3 temp=0.3;"
                     : "prset brlenspr=uncons:gammadir(3,2,2,0.5);",
          moves);
    advance(5000);
    for (int s = 0; s < SAMPLES; s++) {
        const struct chain *chain = advance(chains > 1 ? 30 : 60);
        const uint32_t topology = topology_of(&chain->shapes[0]);
        int t = 0;
        while (topologies[t] && topologies[t] != topology)
            t++;
        assert_true(t < TOPOLOGIES);
        topologies[t] = topology;
        counts[t]++;
        samples[0][s] = shape_length(&chain->shapes[0]);
        samples[1][s] = chain->trees[0].nodes[3].lengths[0] / samples[0][s];
        samples[2][s] = 0; /* Trees with three cherries have no split of three against three. */
        for (unsigned split = 0; split < 32; split++)
            samples[2][s] += topology >> split & 1 && __builtin_popcount(split) == 3;
    }
    assert_moments(moves, samples[0], 1.5, 0.75);
    assert_beta(moves, samples[1], 2, 15);
    assert_mean(moves, samples[2], 90.0 / TOPOLOGIES);
    double chi_square = 0;
    for (int t = 0; t < TOPOLOGIES; t++)
        chi_square += pow(counts[t] - (double)SAMPLES / TOPOLOGIES, 2) * TOPOLOGIES / SAMPLES;
    if (chi_square > 200)
        FAIL("%s: chi-square is %g on 104 degrees of freedom", moves, chi_square);
}

TEST(each_tree_move_gives_the_prior)
{
    static const char *const MOVES[] = {",NNI,branch,",
                                        ",extending SPR,branch,",
                                        ",extending TBR,branch,",
                                        ",parsimony SPR,branch,",
                                        ",NNI,node,",
                                        ",NNI,node,tree length,"};
    for (int m = 0; m < COUNT_OF(MOVES); m++)
        assert_tree_prior(MOVES[m], 1);
}

TEST(swaps_leave_the_cold_chain_its_prior)
{
    assert_tree_prior(",NNI,branch,", 3);
}

TEST(other_priors_on_lengths_hold)
{
    for (int uniform = 0; uniform < 2; uniform++) {
        start(uniform ? "prset brlenspr=uncons:uniform(1,3);" : "prset brlenspr=uncons:exp(10);",
              ",branch,");
        for (int s = 0; s < SAMPLES; s++)
            samples[0][s] = advance(30)->trees[0].nodes[1].lengths[0];
        assert_moments("a branch", samples[0], uniform ? 2 : 0.1, uniform ? 1.0 / 3 : 0.01);
    }
}

static void sample_values(const char *commands, const char *moves)
{
    start(commands, moves);
    assert_true(recipe.model.value_count <= MOST_VALUES);
    advance(5000);
    for (int s = 0; s < SAMPLES; s++) {
        const double *values = advance(25)->values[0];
        for (int v = 0; v < recipe.model.value_count; v++)
            samples[v][s] = values[v];
    }
}

TEST(each_move_on_shares_gives_the_prior)
{
    /* Transitions, exchanges, bases, and the two parts' rates. */
    static const double WEIGHTS[][2] = {{3, 5},  {2, 5},  {1, 21}, {2, 21}, {3, 21},
                                        {4, 21}, {5, 21}, {6, 21}, {2, 14}, {3, 14},
                                        {4, 14}, {5, 14}, {1, 2},  {1, 2}};
    for (int m = 0; m < 2; m++) {
        const char *move = m ? ",two shares," : ",all shares,";
        sample_values(
            "partition p=2:1-3,4-.; set partition=p; lset applyto=(1) nst=2 applyto=(2) nst=6; "
            "prset "
            "tratiopr=beta(3,2) revmatpr=dir(1,2,3,4,5,6) statefreqpr=dir(2,3,4,5) ratepr=var;",
            move);
        assert_int_equal(recipe.model.value_count, COUNT_OF(WEIGHTS));
        for (int v = 0; v < COUNT_OF(WEIGHTS); v++)
            assert_beta(move, samples[v], WEIGHTS[v][0], WEIGHTS[v][1]);
    }
}

TEST(the_shape_and_the_proportion_have_their_priors)
{
    sample_values("lset rates=invgamma; prset shapepr=exp(2);", ",shape,proportion,");
    assert_moments("alpha", samples[4], 0.5, 0.25);
    assert_beta("pinvar", samples[5], 1, 2);
    sample_values("lset rates=invgamma; prset shapepr=uniform(2,8) pinvarpr=uniform(0.3,0.9);",
                  ",shape,proportion,");
    assert_moments("alpha", samples[4], 5, 3);
    assert_moments("pinvar", samples[5], 0.6, 0.03);
}

TEST(jumps_visit_all_groupings_alike)
{
    static const double WITH_SO_MANY_GROUPS[] = {1, 31, 90, 65, 15, 1};
    start("lset nst=mixed; prset statefreqpr=fixed(equal);", ",grouping,two shares,");
    const struct parameter *mixed = recipe.model.parameters;
    for (int s = 0; s < SAMPLES; s++) {
        const double *values = advance(40)->values[0];
        for (int k = 0; k < EXCHANGES; k++)
            samples[k][s] = parameter_shares(mixed, values) == k + 1;
        samples[6][s] = values[EXCHANGES + 1] == values[EXCHANGES + 4];
        samples[7][s] = model_substitution(&recipe.model, values, 0).exchanges[2];
    }
    for (int k = 0; k < EXCHANGES; k++)
        assert_mean("groups", samples[k], WITH_SO_MANY_GROUPS[k] / 203);
    assert_mean("two exchanges together", samples[6], 52.0 / 203);
    assert_mean("an exchange", samples[7], 1.0 / 6);
}

TEST(gamma_rates_are_the_published_ones)
{
    static const double HALF[] = {0.03338775, 0.25191592, 0.82026848, 2.89442785};
    double rates[PRUNING_MOST_CATEGORIES];
    gamma_rates(0.5, 4, rates);
    for (int c = 0; c < 4; c++)
        ASSERT_NEAR(rates[c], HALF[c], 1e-8);
    /* The lower half of an exponential has the mean 1 - ln 2; far out, the gamma is a normal. */
    gamma_rates(1, 2, rates);
    ASSERT_NEAR(rates[0], 1 - M_LN2, 1e-12);
    gamma_rates(GAMMA_MOST_SHAPE, 2, rates);
    ASSERT_NEAR(rates[0], 1 - sqrt(2 / M_PI / GAMMA_MOST_SHAPE), 1e-8);
    for (int i = 0; i < 600; i++) {
        const int count = 2 + i % 15;
        double sum = 0;
        gamma_rates(GAMMA_LEAST_SHAPE * pow(GAMMA_MOST_SHAPE / GAMMA_LEAST_SHAPE, i / 599.0), count,
                    rates);
        for (int c = 0; c < count; sum += rates[c++])
            assert_true(rates[c] > 0 && (c == 0 || rates[c] >= rates[c - 1] - 1e-11));
        ASSERT_NEAR(sum, count, 1e-9);
    }
}

TEST(statistics_are_those_worked_by_hand)
{
    /* An autoregression with the factor f has (1 - f) / (1 + f) of its samples' worth. */
    uint64_t seed = 9;
    for (int s = 1; s < SAMPLES; s++)
        samples[0][s] = 0.8 * samples[0][s - 1] + random_fraction(&seed) - 0.5;
    samples[0][0] = 0;
    ASSERT_NEAR(effective_size(samples[0], SAMPLES), SAMPLES / 9.0, 300);
    const struct statistics out =
        statistics_of((double[]){1, 3, 2, 5, 4, 6}, (int64_t[]){3, 0, 3}, 3);
    ASSERT_NEAR(out.mean, 3.5, 1e-14);
    ASSERT_NEAR(out.variance, 3.5, 1e-14);
    ASSERT_NEAR(out.median, 3.5, 0);
    ASSERT_NEAR(out.psrf, sqrt(2.0 / 3 + 1.5 * 4.5), 1e-14);
    for (int s = 0; s < 100; s++)
        samples[0][s] = (99 - s) * (99 - s);
    const struct statistics skewed = statistics_of(samples[0], (int64_t[]){100}, 1);
    assert_true(skewed.lower == 0 && skewed.upper == 94 * 94 && isnan(skewed.psrf));
}

#define CASE(name) cmocka_unit_test_teardown(name, finish)

TEST_MAIN(CASE(each_tree_move_gives_the_prior), CASE(swaps_leave_the_cold_chain_its_prior),
          CASE(other_priors_on_lengths_hold), CASE(each_move_on_shares_gives_the_prior),
          CASE(the_shape_and_the_proportion_have_their_priors),
          CASE(jumps_visit_all_groupings_alike), CASE(gamma_rates_are_the_published_ones),
          CASE(statistics_are_those_worked_by_hand))
