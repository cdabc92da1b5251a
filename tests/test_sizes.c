/* Input past the limits is refused, and input within them costs no more than it must. */
#include "apps/common/vtk.h"
#include "apps/mc3/splits.h"
#include "tests/support/command.h"

#include <stdlib.h>
#include <sys/stat.h>

/* 2 GB of addresses, which are too few for the sanitizers. The seconds are of the processor, and
 * some tens of times what any of these takes. */
#ifdef __SANITIZE_ADDRESS__
#define CAPPED ""
#else
#define CAPPED "ulimit -v 2000000; ulimit -t 20; "
#endif

#define MARKET "echo '%%MatrixMarket matrix coordinate real general'; "
#define BOX "printf '0 9 %slo %shi\\n' x x y y z z; "
#define SCRIPT "echo '#NEXUS begin mrbayes; execute four.fa;'; "
#define ENDLESS_LINE "yes | tr -d '\\n'"
#define MASK(shape)                                                                                \
    "printf \"\\223NUMPY\\1\\0\\100\\0%-64s\" \"{'descr': '|u1', 'shape': (" shape ")}\" >m.npy; " \
    "echo '{\"mask\": \"'$PWD'/m.npy\"}'"

static const char FOUR[] = ">a\nAC\n>b\nAG\n>c\nCT\n>d\nTT\n";

TEST(input_past_the_limits_is_refused_in_little_time_and_memory)
{
    /* What writes the input, the command that reads it, and the cause. */
    static const char *const CASES[][3] = {
        {"", "stencil --size 2000", "choose a smaller size"},
        {"", "nbody --bodies 67108865", "--bodies takes"},
        {"", "lj --atoms 134217729", "--atoms takes"},
        {"", "vorticity --size 131073", "choose a smaller size"},
        {"", "cg --npb 1e9,255,1,1", "choose a smaller size"},
        {"", "cg --class D --sched cpu", "there is room for"},
        {"", "calcium --dx 0.3", "over the limit of 2^31"},
        {"", "cardiac --duration 1e9 --output a.csv", "over the limit of 2^27"},
        {"", "mc3 large", "large is over the limit of 16 GiB"},
        {"", "report large", "large is over the limit of 64 MiB"},
        {"yes ' '", "calcium /dev/stdin", "over the limit of 16 MiB"},
        {ENDLESS_LINE, "cg /dev/stdin", "a line of over 1 MiB"},
        {ENDLESS_LINE " | gzip -1", "lj /dev/stdin", "a line of over 1 MiB"},
        {"yes", "cg /dev/stdin", "not a Matrix Market file"},
        {MARKET "echo 2e9 2e9 2e9", "cg /dev/stdin", "the limit is 2^30"},
        {MARKET "echo 1e9 1e9 1e17; echo 1 1 1", "cg /dev/stdin", "ends after 1 of its"},
        {MARKET "echo 1 1 1; yes 1 1 1", "cg /dev/stdin", "more entries than the 1"},
        {"echo; echo 2e8 atoms", "lj /dev/stdin", "from 1 to 134217728"},
        {"echo; echo 1e8 atoms; " BOX "echo Atoms", "lj /dev/stdin", "ends after 0 of its"},
        {MASK("2000, 2000, 2000"), "cardiac /dev/stdin", "over the limit of 2^31"},
        {MASK("9000, 9000, 9000"), "cardiac /dev/stdin", "1 to 2^33 values"},
        {"seq 10001 | sed 's/.*/>&\\nA/'", "mc3 /dev/stdin", "more than 10000 taxa"},
        {"echo '#NEXUS begin data; dimensions nchar=2e9;'", "mc3 /dev/stdin", "nchar must be"},
        {SCRIPT "echo 'partition p = 1001: 1;'", "mc3 /dev/stdin", "from 1 to 1000"},
        {"", "mc3 self.nex", "more than 64 files"}};
    write_file("four.fa", FOUR);
    write_file("self.nex", "#NEXUS begin mrbayes; execute self.nex;");
    assert_int_equal(shell("truncate -s 17G large"), 0);
    for (int i = 0; i < COUNT_OF(CASES); i++) {
        const int status =
            shell("(:; %s) 2>&- | (" CAPPED "$YOKE %s --quiet)", CASES[i][0], CASES[i][1]);
        assert_one_line(CASES[i][2]);
        assert_int_equal(status, 2);
    }
}

/* Searching a list for each of these names would take minutes. */
TEST(names_are_found_among_many)
{
    write_file("four.fa", FOUR);
    assert_int_equal(shell("(%s seq 200000 | sed 's/.*/charset Gene& = 1;/'; echo exclude; seq -f "
                           "gene%%g 200000; echo '; mcmc ngen=1;') >s.nex",
                           SCRIPT),
                     0);
    assert_int_equal(shell(CAPPED "$YOKE mc3 s.nex"), 0);
    assert_contains(read_file("out"), "4 taxa, 1 patterns");

    assert_int_equal(shell("seq 10000 | sed 's/.*/>Taxon&\\nA/' >many.fa; (echo translate; yes "
                           "'x taxon10000,' | head -n 1000000; echo \"; ($(seq -s, -f taxon%%g:1 "
                           "9999),x:1);\") >tree"),
                     0);
    assert_int_equal(shell(CAPPED "$YOKE lnl many.fa --tree tree"), 0);
}

static void add_random_tree(struct splits *splits, int run, struct draws *draws)
{
    char text[4096] = "";
    FILE *file = fmemopen(text, sizeof text, "w");
    assert_non_null(file);
    tree_randomize(&splits->tree, draws, 1);
    tree_hang(&splits->tree, 0, &splits->shape);
    shape_print(file, &splits->shape);
    fclose(file);
    struct scanner scanner;
    ASSERT_OK(scanner_open(&scanner, splits->pool, "a tree", text));
    const struct alignment alignment = {.count = splits->taxa};
    ASSERT_OK(
        splits_read(splits, run, &(struct tree_reader){&scanner, &alignment, .numbered = true}));
}

static double asdsf_of_all(const struct splits *splits, double least)
{
    double sum = 0;
    int count = 0;
    for (int split = splits->taxa; split < splits->count; split++) {
        const struct support support = splits_support(splits, split);
        sum += support.most >= least ? support.deviation : 0;
        count += support.most >= least;
    }
    return sum / count;
}

/* A pair of 12 taxa is in one random tree of 19, so pairs keep crossing this threshold. */
TEST(a_diagnosis_looks_only_at_splits_that_may_be_frequent)
{
    const double least = 0.05;
    struct pool pool = {};
    struct splits splits;
    struct draws draws = draws_for(1, 0, 0);
    ASSERT_OK(splits_create(&splits, &pool, 12, 0, 2));
    for (int trees = 1; trees <= 600; trees++) {
        add_random_tree(&splits, 0, &draws);
        add_random_tree(&splits, 1, &draws);
        splits_count(&splits, trees / 4, trees);
        ASSERT_NEAR(splits_asdsf(&splits, least), asdsf_of_all(&splits, least), 1e-14);
    }
    assert_true(splits.count > 1000 && splits.watched_count < 100);
    pool_free(&pool);
}

static ino_t list_up_to(const char *path, int64_t number)
{
    struct stat status;
    ASSERT_OK(vtk_list_snapshots(&(struct snapshot){path, ".vti", number, .interval = 0.5}));
    assert_int_equal(stat(path, &status), 0);
    return status.st_ino;
}

/* Writing it afresh makes a new file. A resumed run goes back, and must do that. */
TEST(the_list_of_snapshots_is_added_to)
{
    assert_int_equal(mkdir("whole", 0777), 0);
    const ino_t first = list_up_to("s&t.pvd", 0);
    for (int number = 1; number <= 11; number++)
        assert_int_equal(list_up_to("s&t.pvd", number), first);
    for (int number = 12; number > 0; number -= 7) {
        list_up_to("s&t.pvd", number);
        list_up_to("whole/s&t.pvd", number);
        assert_int_equal(shell("cmp *.pvd whole/*.pvd && grep -c DataSet *.pvd && rm whole/*"), 0);
        assert_int_equal(strtol(read_file("out"), nullptr, 10), number + 1);
    }
}

TEST_MAIN(cmocka_unit_test(input_past_the_limits_is_refused_in_little_time_and_memory),
          cmocka_unit_test(names_are_found_among_many),
          cmocka_unit_test(a_diagnosis_looks_only_at_splits_that_may_be_frequent),
          cmocka_unit_test(the_list_of_snapshots_is_added_to))
