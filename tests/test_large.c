/* Arrays that take many messages and chunks, on any number of ranks and GPUs. */
#include "tests/support/codelets.h"
#include "tests/support/testing.h"

#include <stdlib.h>
#include <string.h>

static yoke_runtime *runtime;
static yoke_domain *domain;
static yoke_domain_spec spec;
static yoke_array *arrays[3];
static uint64_t *model[3];

static int stop(void **state)
{
    (void)state;
    yoke_stop(&runtime);
    for (int a = 0; a < COUNT_OF(model); a++) {
        free(model[a]);
        model[a] = nullptr;
    }
    return 0;
}

/* A stretch for each rank, which is not the one that it owns. */
static void own_items(int64_t *first, int64_t *count)
{
    const int turn = yoke_ranks() - 1 - yoke_rank();
    *first = spec.count * turn / yoke_ranks();
    *count = spec.count * (turn + 1) / yoke_ranks() - *first;
}

static void start(yoke_options options, yoke_domain_spec wanted)
{
    stop(nullptr);
    spec = wanted;
    options.gpus = testing_gpu ? options.gpus : YOKE_NONE;
    ASSERT_OK(yoke_start(&options, &runtime));
    ASSERT_OK(yoke_domain_create(runtime, &spec, &domain));
    for (int a = 0; a < COUNT_OF(model); a++)
        ASSERT_OK(yoke_array_create(domain, sizeof(uint64_t), &arrays[a]));
    uint64_t seed = 1;
    int64_t first = 0;
    int64_t count = 0;
    own_items(&first, &count);
    for (int a = 0; a < COUNT_OF(model); a++) {
        model[a] = calloc((size_t)spec.count, sizeof(uint64_t));
        for (int64_t i = 0; i < spec.count; i++)
            model[a][i] = random_bits(&seed);
        ASSERT_OK(yoke_array_write(arrays[a], first, count, model[a] + first));
    }
}

static yoke_run_info compare(void)
{
    int64_t first = 0;
    int64_t count = 0;
    own_items(&first, &count);
    uint64_t *items = test_malloc((size_t)count * sizeof *items);
    for (int a = 0; a < COUNT_OF(model); a++) {
        ASSERT_OK(yoke_array_read(arrays[a], first, count, items));
        for (int64_t i = 0; i < count; i++)
            if (items[i] != model[a][first + i])
                FAIL("item %ld of array %d is wrong", (long)(first + i), a);
    }
    test_free(items);
    yoke_run_info info;
    ASSERT_OK(yoke_describe(runtime, &info));
    return info;
}

static uint64_t item_at(const uint64_t *items, int64_t index)
{
    if (spec.periodic)
        return items[(index + spec.count) % spec.count];
    return index >= 0 && index < spec.count ? items[index] : 0;
}

/* Smear a into b, mix b into c, and swap a and b. */
static void step(int64_t iterations, int reach)
{
    const yoke_task tasks[] = {
        {&test_codelets[SMEAR], {arrays[0], arrays[1]}, &(struct test_args){SMEAR, reach, 5, 0}},
        {&test_codelets[MIX], {arrays[2], arrays[1]}, &(struct test_args){MIX, 0, 9, 0}}};
    ASSERT_OK(yoke_repeat(
        &(yoke_loop){tasks, 2, {{arrays[0], arrays[1]}}, .iterations = iterations}, nullptr));
    for (int64_t done = 0; done < iterations; done++) {
        uint64_t *smeared = model[1];
        for (int64_t i = 0; i < spec.count; i++) {
            smeared[i] = 0;
            for (int k = -reach; k <= reach; k++)
                smeared[i] += (uint64_t)(k + 5) * item_at(model[0], i + k);
            model[2][i] = 3 * model[2][i] + smeared[i] + 9;
        }
        model[1] = model[0];
        model[0] = smeared;
    }
}

/* The first device sheds most of its piece, which drags the next ones out of their addresses. */
TEST(items_survive_a_long_migration)
{
    start((yoke_options){"static", .slow = "cpu0=40", .cpu_teams = yoke_ranks() > 1 ? 1 : 2},
          (yoke_domain_spec){.count = 6000011, .halo = 2});
    step(6, 2);
    const yoke_run_info info = compare();
    assert_true(info.moves > 0 && info.devices[0].final_share < 0.1);
}

static void copy_far_neighbours(const yoke_call *call)
{
    const int64_t reach = *(const int64_t *)call->args;
    const uint64_t *in = call->views[0].data;
    for (int64_t i = 0; i < call->count; i++)
        ((uint64_t *)call->views[1].data)[i] = in[i - reach] + 3 * in[i + reach];
}

TEST(halos_of_several_messages_arrive_whole)
{
    static const yoke_codelet far = {"far", copy_far_neighbours, .args_size = sizeof(int64_t),
                                     .access = {YOKE_HALO, YOKE_WRITE}};
    const int64_t reach = 600011;
    start((yoke_options){"static", .gpus = YOKE_NONE},
          (yoke_domain_spec){.count = 5 * reach + 7, .halo = reach, .periodic = true});
    for (int a = 0; a < 4; a++) {
        ASSERT_OK(yoke_submit(&(yoke_task){&far, {arrays[a % 2], arrays[!(a % 2)]}, &reach}));
        for (int64_t i = 0; i < spec.count; i++)
            model[!(a % 2)][i] =
                item_at(model[a % 2], i - reach) + 3 * item_at(model[a % 2], i + reach);
    }
    compare();
}

/* Each item adds up the weighted visitors; one item of a call does the sum for all. */
static void weigh_visitors(const yoke_call *call)
{
    uint64_t sum = 0;
    for (int64_t j = 0; j < call->views[0].count; j++)
        sum += (uint64_t)(call->views[0].first + j) * ((const uint64_t *)call->views[0].data)[j] ^
               ((const uint64_t *)call->views[1].data)[j];
    uint64_t *out = call->views[2].data;
    for (int64_t i = 0; i < call->count; i++)
        out[i] = (call->visit ? out[i] : 0) + sum;
}

TEST(two_arrays_visit_together_in_many_segments)
{
    static const yoke_codelet weigh = {"weigh", weigh_visitors,
                                       .access = {YOKE_PAIRS, YOKE_PAIRS, YOKE_WRITE}};
    start((yoke_options){"static", .slow = "cpu0=3", .gpus = YOKE_NONE, .cpu_teams = 2},
          (yoke_domain_spec){.count = 3000017, .grain = 100000});
    for (int round = 0; round < 6; round++) {
        const int in = round % 2 * 2;
        ASSERT_OK(
            yoke_submit(&(yoke_task){&weigh, {arrays[in], arrays[1], arrays[2 - in]}, nullptr}));
        uint64_t sum = 0;
        for (int64_t j = 0; j < spec.count; j++)
            sum += (uint64_t)j * model[in][j] ^ model[1][j];
        for (int64_t i = 0; i < spec.count; i++)
            model[2 - in][i] = sum;
    }
    compare();
}

static uint64_t spilled_bytes(yoke_run_info info)
{
    uint64_t bytes = 0;
    for (int d = 0; d < info.device_count; d++)
        bytes += info.devices[d].spilled;
    return bytes;
}

/* The arrays take 96 MiB. A window for a grain of 20000 items is so narrow that trips are short. */
TEST(gpus_stream_what_they_cannot_hold)
{
    static const yoke_domain_spec SPECS[] = {
        {4194301, .halo = 3}, {4194301, 20000, .halo = 2}, {4194301, .halo = 1, .periodic = true}};
    if (!testing_gpu)
        skip();
    for (int s = 0; s < COUNT_OF(SPECS); s++) {
        start((yoke_options){"gpu", .gpus = 1, .gpu_memory = (40 << 20) / (uint64_t)yoke_ranks()},
              SPECS[s]);
        step(s ? 23 : 71, (int)spec.halo);
        step(1, 1);
        assert_true(spilled_bytes(compare()) >= 56 << 20);
    }
}

/* Each new array squeezes those before it out into main memory. */
TEST(a_new_array_keeps_the_others_contents)
{
    start((yoke_options){testing_gpu ? "gpu" : "cpu", .gpu_memory = 64 << 20},
          (yoke_domain_spec){.count = 2000003, .halo = 1});
    step(3, 1);
    yoke_array *more = nullptr;
    ASSERT_OK(yoke_array_create(domain, 20 * sizeof(uint64_t), &more));
    step(9, 1);
    assert_true(spilled_bytes(compare()) > 0 || !testing_gpu);
}

TEST(letters_arrive_whole_and_in_order_for_each_tag)
{
    enum { WORDS = 100000, LETTERS = 6 };
    static int64_t words[WORDS];
    const int next = (yoke_rank() + 1) % yoke_ranks();
    const int previous = (yoke_rank() + yoke_ranks() - 1) % yoke_ranks();
    ASSERT_OK(yoke_start(&(yoke_options){.gpus = YOKE_NONE}, &runtime));
    for (int letter = 0; letter < LETTERS; letter++) {
        words[0] = letter;
        words[WORDS - 1] = yoke_rank();
        yoke_send(runtime, next, INT64_MAX - letter % 2, words, sizeof words);
    }
    yoke_send(runtime, next, 7, words, sizeof words); /* It is never taken. */
    for (int taken = 0; taken < LETTERS; taken++) {
        const int letter = taken < LETTERS / 2 ? 2 * taken + 1 : 2 * taken - LETTERS;
        assert_true(yoke_receive(runtime, INT64_MAX - letter % 2, words, sizeof words, 60));
        assert_int_equal(words[0], letter);
        assert_int_equal(words[WORDS - 1], previous);
    }
    assert_false(yoke_receive(runtime, INT64_MAX, words, sizeof words, 0.01));
}

#define CASE(name) cmocka_unit_test_teardown(name, stop)

TEST_MAIN(CASE(items_survive_a_long_migration), CASE(halos_of_several_messages_arrive_whole),
          CASE(two_arrays_visit_together_in_many_segments), CASE(gpus_stream_what_they_cannot_hold),
          CASE(a_new_array_keeps_the_others_contents),
          CASE(letters_arrive_whole_and_in_order_for_each_tag))
