/* Sharing out a host, on made-up machines. */
#include "partition/deal.h"
#include "tests/support/testing.h"

#include <string.h>

enum { MOST = 400 };

/* Each rank's wishes are a word, with a letter for each thing: '.' unseen, 'f' far or 'n' near. The
 * answer has the same shape, with the number of holders where the rank gets a thing. */
static void assert_dealt(const char *wishes, bool needed, const char *expected)
{
    struct claim claims[MOST];
    int places[MOST];
    int count = 0;
    int rank = 0;
    uint64_t thing = 0;
    char answer[MOST] = "";
    for (int at = 0; wishes[at]; at++, thing++) {
        answer[at] = wishes[at] == ' ' ? ' ' : '.';
        if (wishes[at] == ' ') {
            rank++;
            thing = UINT64_MAX;
        } else if (wishes[at] != '.') {
            places[count] = at;
            claims[count++] = (struct claim){{7, thing}, rank, wishes[at] == 'n', needed, -1};
        }
    }
    assert_true(deal(claims, count, rank + 1));
    for (int c = 0; c < count; c++)
        if (claims[c].holders)
            answer[places[c]] = (char)('0' + claims[c].holders);
    assert_string_equal(answer, expected);
}

TEST(ranks_that_see_the_same_get_unbroken_runs)
{
    assert_dealt("fffffff fffffff fffffff", true, "111.... ...11.. .....11");
}

TEST(ranks_that_were_given_their_own_keep_them)
{
    assert_dealt("f... .fff", true, "1... .111");
    assert_dealt("ff.. ..ff ff.. ..ff", true, "1... ..1. .1.. ...1");
    assert_dealt("ff f.", false, ".1 1.");
}

TEST(gpus_go_to_the_ranks_beside_them_unless_that_starves_another)
{
    assert_dealt("ffnn nnff", false, "..11 11..");
    assert_dealt("f n", false, ". 1");
    assert_dealt("nn ff", false, "1. .1");
}

TEST(only_a_rank_in_need_shares)
{
    assert_dealt("n n n", false, "1 . .");
    assert_dealt("ff ff ff ff", true, "2. .2 2. .2");
    assert_dealt(". n", true, ". 1");
}

TEST(nothing_is_dealt_twice_or_left_over)
{
    uint64_t seed = 3;
    for (int round = 0; round < 300; round++) {
        const int ranks = (int)random_between(&seed, 1, 9);
        const int things = (int)random_between(&seed, 1, 40);
        struct claim claims[MOST];
        int count = 0;
        for (int i = 0; i < ranks * things; i++)
            if (random_bits(&seed) % 3)
                claims[count++] = (struct claim){
                    {(uint64_t)(i % things)}, i / things, random_bits(&seed) & 1, false, -1};
        assert_true(deal(claims, count, ranks));
        int holders[MOST] = {};
        for (int c = 0; c < count; c++)
            holders[claims[c].id[0]] += claims[c].holders;
        for (int c = 0; c < count; c++)
            assert_int_equal(holders[claims[c].id[0]], 1);
    }
}

static void assert_seated(const int gpu_nodes[], int gpus, const int expected[6])
{
    struct core cores[6];
    for (int c = 0; c < 6; c++)
        cores[c] = (struct core){c, c / 3};
    seat_drivers(cores, 6, gpu_nodes, gpus);
    for (int c = 0; c < 6; c++)
        assert_int_equal(cores[c].number, expected[c]);
}

TEST(drivers_and_the_bordering_team_sit_beside_their_gpu)
{
    assert_seated((int[]){0, 1}, 2, (int[]){3, 4, 0, 1, 5, 2});
    assert_seated((int[]){1, 1}, 2, (int[]){0, 1, 2, 3, 4, 5});
    assert_seated((int[]){-1}, 1, (int[]){0, 1, 2, 3, 4, 5});
    assert_seated((int[]){0, 0, 0, 0, 0, 0, 0}, 7, (int[]){3, 4, 5, 0, 1, 2});
}

TEST_MAIN(cmocka_unit_test(ranks_that_see_the_same_get_unbroken_runs),
          cmocka_unit_test(ranks_that_were_given_their_own_keep_them),
          cmocka_unit_test(gpus_go_to_the_ranks_beside_them_unless_that_starves_another),
          cmocka_unit_test(only_a_rank_in_need_shares),
          cmocka_unit_test(nothing_is_dealt_twice_or_left_over),
          cmocka_unit_test(drivers_and_the_bordering_team_sit_beside_their_gpu))
