/* Random programs of every kind of access must give exactly what a serial model gives, on any
 * number of ranks. */
#include "tests/support/codelets.h"
#include "tests/support/testing.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_ITEMS = 211,
    ARRAYS = 3,
    GATHERED = ARRAYS,
    WHOLE,
    ALL_ARRAYS,
    ELEMENTS = TEST_START(MOST_ITEMS),
    TABLE = 5,
    LOOP_TASKS = 3
};

struct program {
    uint64_t seed;
    yoke_domain_spec spec;
    double item_seconds;
    const yoke_codelet *codelets;
    yoke_array *arrays[ALL_ARRAYS], *ragged, *table, *sum, *largest, *least;
    /* The model. */
    uint64_t items[ALL_ARRAYS][MOST_ITEMS], elements[ELEMENTS];
    uint64_t table_items[TABLE];
    double sums[2], extremes[2];
};

struct step {
    struct test_args args;
    int a, b, c; /* which arrays; all differ */
};

static uint64_t item_at(const struct program *program, int array, int64_t index)
{
    const int64_t count = program->spec.count;
    if (program->spec.periodic)
        return program->items[array][(index + count) % count];
    return index >= 0 && index < count ? program->items[array][index] : 0;
}

static void model_item(struct program *program, const struct step *step, int64_t i)
{
    uint64_t *a = program->items[step->a];
    uint64_t *b = program->items[step->b];
    uint64_t *c = program->items[step->c];
    const uint64_t salt = step->args.salt;
    if (step->args.kind == NUMBER)
        a[i] = (uint64_t)i * salt;
    if (step->args.kind == MIX)
        a[i] = 3 * a[i] + b[i] + salt;
    if (step->args.kind == LOOK_UP)
        a[i] += program->table_items[a[i] % TABLE] + (uint64_t)program->sums[0];
    if (step->args.kind == SHIFT)
        b[i] = a[i] + salt;
    for (int k = 0; (step->args.kind == PICK || step->args.kind == PICK_WHOLE) && k < TEST_PICKS;
         k++)
        b[i] += a[TEST_PICK(i, k, program->spec.count)];
    for (int64_t e = TEST_START(i); step->args.kind == RAGGED && e < TEST_START(i + 1); e++) {
        program->elements[e] += b[i];
        b[i] ^= 3 * program->elements[e];
    }
    if (step->args.kind == SMEAR) {
        b[i] = 0;
        for (int k = -step->args.halo; k <= step->args.halo; k++)
            b[i] += ((uint64_t)k + salt) * item_at(program, step->a, i + k);
    }
    if (step->args.kind == MEET) {
        c[i] = 0;
        for (int64_t j = 0; j < program->spec.count; j++)
            c[i] += (a[i] ^ (uint64_t)j) * b[j];
    }
    if (step->args.kind == MEASURE) {
        const uint64_t around = item_at(program, step->a, i - 1) + item_at(program, step->a, i + 1);
        const double value = (double)((around + a[i]) % 1000);
        program->sums[0] = value + (i ? program->sums[0] : 0);
        program->sums[1] = (double)i + 1;
        program->extremes[0] = i ? fmax(program->extremes[0], value) : value;
        program->extremes[1] = i ? fmin(program->extremes[1], value) : value;
    }
}

static void model_step(struct program *program, const struct step *step)
{
    if (step->args.kind == HALVE)
        program->sums[0] = floor(program->sums[0] / 2);
    for (int64_t i = 0; i < program->spec.count; i++)
        model_item(program, step, i);
}

static yoke_task random_task(struct program *program, struct step *step)
{
    uint64_t *seed = &program->seed;
    enum test_kind kind = (enum test_kind)random_between(seed, NUMBER, HALVE);
    /* A domain has either a halo or a ragged array. */
    if (program->ragged ? kind == SMEAR || kind == MEASURE : kind == RAGGED)
        kind = program->ragged ? RAGGED : SMEAR;
    step->args = (struct test_args){kind, (int)program->spec.halo, random_bits(seed) | 1,
                                    program->item_seconds};
    step->a = (int)random_between(seed, 0, 2);
    step->b = (step->a + (int)random_between(seed, 1, 2)) % ARRAYS;
    step->c = ARRAYS - step->a - step->b;

    if (kind == SHIFT)
        step->b = (int)random_between(seed, GATHERED, WHOLE);
    if (kind == PICK || kind == PICK_WHOLE)
        step->a = kind == PICK ? GATHERED : WHOLE;

    yoke_array *a = program->arrays[step->a];
    yoke_array *b = program->arrays[step->b];
    const yoke_task tasks[] = {
        [NUMBER] = {.arrays = {a}},
        [MIX] = {.arrays = {a, b}},
        [SMEAR] = {.arrays = {a, b}},
        [MEET] = {.arrays = {a, b, program->arrays[step->c]}},
        [MEASURE] = {.arrays = {a, program->sum, program->largest, program->least}},
        [LOOK_UP] = {.arrays = {a, program->table, program->sum}},
        [SHIFT] = {.arrays = {a, b}},
        [PICK] = {.arrays = {a, b}},
        [PICK_WHOLE] = {.arrays = {a, b}},
        [RAGGED] = {.arrays = {program->ragged, b}},
        [HALVE] = {.arrays = {program->sum}}};
    yoke_task task = tasks[kind];
    task.codelet = &program->codelets[kind];
    task.args = &step->args;
    return task;
}

static void random_loop(struct program *program)
{
    struct step steps[LOOP_TASKS] = {};
    yoke_task tasks[LOOP_TASKS];
    yoke_loop loop = {.tasks = tasks,
                      .task_count = (int)random_between(&program->seed, 1, LOOP_TASKS),
                      .iterations = random_between(&program->seed, 0, 24)};
    for (int t = 0; t < loop.task_count; t++)
        tasks[t] = random_task(program, &steps[t]);
    const bool swaps =
        random_bits(&program->seed) & 1 && steps[0].a < ARRAYS && steps[0].b < ARRAYS;
    if (swaps) {
        loop.swaps[0][0] = program->arrays[steps[0].a];
        loop.swaps[0][1] = program->arrays[steps[0].b];
    }
    int64_t done = -1;
    ASSERT_OK(yoke_repeat(&loop, &done));
    assert_int_equal(done, loop.iterations);

    for (int64_t i = 0; i < loop.iterations; i++) {
        for (int t = 0; t < loop.task_count; t++)
            model_step(program, &steps[t]);
        for (int64_t j = 0; swaps && j < program->spec.count; j++) {
            const uint64_t first = program->items[steps[0].a][j];
            program->items[steps[0].a][j] = program->items[steps[0].b][j];
            program->items[steps[0].b][j] = first;
        }
    }
}

static void random_write(struct program *program)
{
    const int array = (int)random_between(&program->seed, 0, GATHERED);
    const int64_t first = random_between(&program->seed, 0, program->spec.count - 1);
    const int64_t count = random_between(&program->seed, 0, program->spec.count - first);
    for (int64_t i = first; i < first + count; i++)
        program->items[array][i] = random_bits(&program->seed);
    /* All ranks give the items, or one does. */
    const int64_t giver = random_between(&program->seed, -1, yoke_ranks() - 1);
    ASSERT_OK(yoke_array_write(program->arrays[array], first,
                               giver < 0 || giver == yoke_rank() ? count : 0,
                               program->items[array] + first));
    for (int64_t e = TEST_START(first); program->ragged && e < TEST_START(first + count); e++)
        program->elements[e] = random_bits(&program->seed);
    if (program->ragged)
        ASSERT_OK(yoke_array_write(program->ragged, first,
                                   giver <= 0 || giver == yoke_rank() ? count : 0,
                                   program->elements + TEST_START(first)));
    program->table_items[array] = random_bits(&program->seed);
    ASSERT_OK(yoke_array_write(program->table, array, 1, program->table_items + array));
}

static void compare(const struct program *program)
{
    uint64_t items[ELEMENTS];
    if (program->ragged) {
        ASSERT_OK(yoke_array_read(program->ragged, 0, program->spec.count, items));
        assert_memory_equal(items, program->elements,
                            (size_t)TEST_START(program->spec.count) * sizeof *items);
    }
    for (int a = 0; a < ALL_ARRAYS; a++) {
        ASSERT_OK(yoke_array_read(program->arrays[a], 0, program->spec.count, items));
        assert_memory_equal(items, program->items[a], (size_t)program->spec.count * sizeof *items);
    }
    double sums[2];
    double extremes[2];
    ASSERT_OK(yoke_array_read(program->sum, 0, 1, sums));
    ASSERT_OK(yoke_array_read(program->largest, 0, 1, &extremes[0]));
    ASSERT_OK(yoke_array_read(program->least, 0, 1, &extremes[1]));
    for (int i = 0; i < 2; i++) {
        ASSERT_NEAR(sums[i], program->sums[i], 0);
        ASSERT_NEAR(extremes[i], program->extremes[i], 0);
    }
}

static void create_irregular_arrays(struct program *program, yoke_domain *domain)
{
    const int64_t count = program->spec.count;
    int64_t starts[MOST_ITEMS + 1] = {};
    yoke_stretch stretches[MOST_ITEMS * TEST_PICKS] = {};
    for (int64_t i = 0; i <= count; i++)
        starts[i] = TEST_PICKS * i;
    for (int64_t s = 0; s < starts[count]; s++)
        stretches[s] = (yoke_stretch){8 * TEST_PICK(s / TEST_PICKS, s % TEST_PICKS, count), 8};
    ASSERT_OK(yoke_gathered_create(domain, 8, starts, stretches, &program->arrays[GATHERED]));
    for (int64_t i = 0; i <= count; i++)
        starts[i] = TEST_START(i);
    if (program->spec.halo == 0)
        ASSERT_OK(yoke_ragged_create(domain, 8, starts, &program->ragged));
}

static void random_weights(uint64_t *seed, int64_t count, double weights[])
{
    for (int64_t i = 0; i < count; i++)
        weights[i] = floor(pow(4 * random_fraction(seed), 3));
}

static void run_program(yoke_runtime *runtime, struct program *program, int actions)
{
    yoke_domain *domain = nullptr;
    yoke_domain *table = nullptr;
    ASSERT_OK(yoke_domain_create(runtime, &program->spec, &domain));
    for (int a = 0; a < ARRAYS; a++)
        ASSERT_OK(yoke_array_create(domain, sizeof(uint64_t), &program->arrays[a]));
    ASSERT_OK(yoke_domain_create(runtime, &(yoke_domain_spec){TABLE, .whole = true}, &table));
    ASSERT_OK(yoke_array_create(table, sizeof(uint64_t), &program->table));
    create_irregular_arrays(program, domain);
    yoke_domain *whole = nullptr;
    ASSERT_OK(yoke_domain_create(runtime, &(yoke_domain_spec){program->spec.count, .whole = true},
                                 &whole));
    ASSERT_OK(yoke_array_create(whole, sizeof(uint64_t), &program->arrays[WHOLE]));
    ASSERT_OK(yoke_scalar_create(runtime, 2, &program->sum));
    ASSERT_OK(yoke_scalar_create(runtime, 1, &program->largest));
    ASSERT_OK(yoke_scalar_create(runtime, 1, &program->least));

    for (int action = 0; action < actions; action++) {
        const int64_t choice = random_between(&program->seed, 0, 9);
        if (choice < 6) {
            struct step step;
            const yoke_task task = random_task(program, &step);
            ASSERT_OK(yoke_submit(&task));
            model_step(program, &step);
        } else if (choice < 8) {
            random_loop(program);
        } else if (choice == 8) {
            random_write(program);
        } else if (program->spec.weights && random_bits(&program->seed) & 1) {
            double weights[MOST_ITEMS];
            random_weights(&program->seed, program->spec.count, weights);
            ASSERT_OK(yoke_domain_reweigh(domain, weights));
        } else {
            compare(program);
        }
    }
    compare(program);
    yoke_domain_destroy(&domain);
    yoke_domain_destroy(&table);
    yoke_domain_destroy(&whole);
}

static yoke_runtime *runtime;

/* Returns how often a cut moved. */
static int64_t run_programs(yoke_options options, const yoke_codelet *codelets, int programs,
                            double item_seconds)
{
    static const int64_t COUNTS[] = {MOST_ITEMS, 1, 37, 2, 3, 101, 7};
    static uint64_t seed = 5;
    if (!testing_gpu)
        options.gpus = YOKE_NONE;
    yoke_stop(&runtime);
    ASSERT_OK(yoke_start(&options, &runtime));
    for (int p = 0; p < programs; p++) {
        const int64_t count = COUNTS[p % COUNT_OF(COUNTS)];
        double weights[MOST_ITEMS];
        random_weights(&seed, count, weights);
        struct program program = {.seed = random_bits(&seed),
                                  .spec = {.count = count,
                                           .grain = random_between(&seed, 0, 3),
                                           .halo = random_between(&seed, 0, count < 3 ? count : 3),
                                           .weights = random_bits(&seed) & 1 ? weights : nullptr,
                                           .periodic = random_bits(&seed) & 1},
                                  .item_seconds = item_seconds,
                                  .codelets = codelets};
        run_program(runtime, &program, 30);
    }
    yoke_run_info info;
    ASSERT_OK(yoke_describe(runtime, &info));
    yoke_stop(&runtime);
    return info.moves;
}

TEST(on_one_device)
{
    run_programs((yoke_options){.scheduler = testing_gpu ? "gpu" : "cpu"}, test_codelets, 21, 0);
}

TEST(under_a_split_by_hand)
{
    const char *split = testing_gpu ? "cpu0=0.2,cpu2=0.3,gpu0=0.5" : "cpu0=0.2,cpu1=0.5,cpu2=0.3";
    if (yoke_ranks() > 1) /* The second rank's teams are cpu3 to cpu5. */
        split = testing_gpu ? "cpu0=0.2,gpu0=0.4,cpu3=0.1,cpu5=0.3"
                            : "cpu0=0.2,cpu2=0.4,cpu3=0.1,cpu5=0.3";
    run_programs((yoke_options){.scheduler = "static", .split = split, .cpu_teams = 3},
                 test_codelets, 21, 0);
}

TEST(while_cuts_move)
{
    const yoke_options teams = {.slow = "cpu1=4@20", .gpus = YOKE_NONE, .cpu_teams = 2};
    assert_true(run_programs(teams, test_codelets, 7, 1e-5) > 0);
    const yoke_options all = {.scheduler = "static", .slow = "cpu1=4", .cpu_teams = 2};
    assert_true(run_programs(all, test_codelets, 7, 1e-5) > 0);
}

TEST(with_no_room_on_the_gpu)
{
    if (!testing_gpu)
        skip();
    run_programs((yoke_options){.scheduler = "gpu", .gpu_memory = 4096}, test_codelets, 7, 0);
}

TEST(on_tiles)
{
    static const char *const SCHEDULERS[] = {"dynamic", "dmdar", "dmdas", "lws", "eager"};
    /* StarPU's workers never give way, so ranks that share cores take milliseconds a message. */
    for (int s = 0; s < (yoke_ranks() > 1 ? 2 : COUNT_OF(SCHEDULERS)); s++)
        run_programs((yoke_options){.scheduler = SCHEDULERS[s], .tiles = 3 + 2 * s, .cpu_teams = 2},
                     test_codelets, s > 0 && yoke_ranks() > 1 ? 1 : 7, 0);
}

TEST(with_codelets_for_one_kind_of_device)
{
    static yoke_codelet codelets[KINDS];
    memcpy(codelets, test_codelets, sizeof codelets);
    codelets[MIX].cuda = codelets[HALVE].cuda = nullptr;
    if (testing_gpu)
        codelets[SMEAR].cpu = nullptr;
    assert_true(run_programs((yoke_options){.cpu_teams = 2}, codelets, 7, 0) > 0 || !testing_gpu);
    if (yoke_ranks() == 1 || !testing_gpu) /* Tiles cannot leave a rank that has no GPU. */
        run_programs((yoke_options){.scheduler = "dynamic", .tiles = 4}, codelets, 3, 0);
}

TEST_MAIN(cmocka_unit_test(on_one_device), cmocka_unit_test(under_a_split_by_hand),
          cmocka_unit_test(while_cuts_move), cmocka_unit_test(with_no_room_on_the_gpu),
          cmocka_unit_test(on_tiles), cmocka_unit_test(with_codelets_for_one_kind_of_device))
