/* yoke mc3 against MrBayes: its recorded posteriors, and the program itself where it is installed.
 */
#include "tests/support/command.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXAMPLES "/usr/share/doc/mrbayes/examples"

enum { MOST_ROWS = 128, CELLS = 8 };

/* The lines of a table with tabs, by their first cells. */
struct table {
    int count;
    struct row {
        char name[64];
        double cells[CELLS];
    } rows[MOST_ROWS];
};

static void read_table(const char *path, struct table *table)
{
    FILE *file = fopen(path, "re");
    char line[4096];
    assert_non_null(file);
    for (table->count = 0; fgets(line, sizeof line, file);) {
        char *at = strchr(line, '\t');
        if (!at || !strchr("-0123456789", at[1]))
            continue;
        assert_true(table->count < MOST_ROWS);
        struct row *row = &table->rows[table->count++];
        snprintf(row->name, sizeof row->name, "%.*s", (int)(at - line), line);
        for (int c = 0; c < CELLS; c++)
            row->cells[c] = strtod(at, &at);
    }
    fclose(file);
}

static const double *find_row(const struct table *table, const char *name)
{
    static const double ABSENT[CELLS];
    for (int r = 0; r < table->count; r++)
        if (strcmp(table->rows[r].name, name) == 0)
            return table->rows[r].cells;
    return ABSENT;
}

static void read_splits(const char *prefix, struct table *table)
{
    shell("awk 'NR == FNR { name[$1] = $2; next } $1 > 0 && $3 + 0 > 0 { print name[$1] \"\\t\" $3 "
          "}' %s.parts "
          "%s.tstat",
          prefix, prefix);
    read_table("out", table);
}

static void assert_same_splits(const struct table *a, const struct table *b, double tolerance)
{
    assert_true(a->count > 0 && b->count > 0);
    for (int r = 0; r < a->count + b->count; r++) {
        const char *name = r < a->count ? a->rows[r].name : b->rows[r - a->count].name;
        ASSERT_NEAR(find_row(a, name)[0], find_row(b, name)[0], tolerance);
    }
}

/* A run that is `shorter` times shorter than the reference has wider errors. */
static void assert_reference(const char *name, int generations, int shorter)
{
    static struct table own;
    static struct table expected;
    const char *folder = reference_folder("phylo");
    char path[1024];
    run_app("mc3 %s/%s.mb.nex --ngen %d", folder, name, generations / shorter);
    snprintf(path, sizeof path, "%s.pstat", name);
    read_table(path, &own);
    snprintf(path, sizeof path, "%s/%s.params.tsv", folder, name);
    read_table(path, &expected);
    assert_true(expected.count >= 10);
    for (const struct row *row = expected.rows; row < expected.rows + expected.count; row++)
        assert_near(find_row(&own, row->name)[0], row->cells[0],
                    sqrt(shorter) * fmax(4 * row->cells[2], 0.1 * row->cells[1]), row->name, name,
                    0);
    read_splits(name, &own);
    snprintf(path, sizeof path, "%s/%s.splits.tsv", folder, name);
    read_table(path, &expected);
    assert_same_splits(&own, &expected, sqrt(shorter) * 0.04);
}

/* A host with a GPU has time for the full length. */
TEST(the_reference_posteriors_match)
{
    assert_reference("six_prior", 2000000, 1);
    assert_reference("primates_gtrg", 400000, testing_gpu ? 1 : 8);
    assert_reference("DS1_10_hkyig", 400000, testing_gpu ? 1 : 8);
}

static void need_mrbayes(void)
{
    if (shell("command -v mb && test -r " EXAMPLES "/primates.nex") != 0)
        skip();
}

static void write_partitioned(const char *path, const char *commands)
{
    char text[2048];
    snprintf(
        text, sizeof text,
        "#NEXUS\nbegin mrbayes;\nset autoclose=yes nowarn=yes seed=1 swapseed=2;\nexecute " EXAMPLES
        "/replicase.nex;\n"
        "charset a=1-720\\3;\ncharset b=2-720\\3;\ncharset c=3-720\\3;\npartition p=3:a,b,c;\nset "
        "partition=p;\n"
        "lset applyto=(1) nst=mixed rates=gamma;\nlset applyto=(2,3) nst=2 rates=propinv;\nunlink "
        "tratio=(all) statefreq=(3);\n"
        "prset applyto=(all) ratepr=variable brlenspr=unconstrained:exp(5);\n"
        "prset applyto=(3) statefreqpr=fixed(empirical);\n%s\nend;\n",
        commands);
    write_file(path, text);
}

/* Columns of a .pstat file. */
enum { MEAN, VARIANCE, MEAN_ESS = 6 };

TEST(a_partitioned_analysis_matches_and_mrbayes_reads_it)
{
    static struct table own;
    static struct table theirs;
    need_mrbayes();
    write_partitioned(
        "mb.nex",
        "mcmc ngen=100000 nchains=1 samplefreq=50 printfreq=100000 filename=mb;\nsump;\nsumt;");
    write_partitioned("yoke.nex", "mcmc ngen=200000 nchains=1 samplefreq=50 filename=yoke;");
    write_partitioned("read.nex", "sump filename=yoke;\nsumt filename=yoke;");
    assert_int_equal(shell("mb mb.nex </dev/null"), 0);
    const double asdsf = result_of(run_app("mc3 yoke.nex"), "asdsf");
    read_table("yoke.pstat", &own);
    read_table("mb.pstat", &theirs);
    assert_true(theirs.count > 15);
    for (const struct row *row = theirs.rows; row < theirs.rows + theirs.count; row++)
        assert_near(find_row(&own, row->name)[MEAN], row->cells[MEAN],
                    4 * sqrt(row->cells[VARIANCE] / row->cells[MEAN_ESS]), row->name, "mb.pstat",
                    0);
    static struct table own_splits;
    read_splits("yoke", &own_splits);
    read_splits("mb", &theirs);
    assert_same_splits(&own_splits, &theirs, 0.04);

    assert_int_equal(shell("mb read.nex </dev/null | sed -n 's/.*deviation of split frequencies = "
                           "//p' | head -n 1"),
                     0);
    ASSERT_NEAR(strtod(read_file("out"), nullptr), asdsf, 1e-6);
    read_table("yoke.pstat", &theirs);
    for (const struct row *row = theirs.rows; row < theirs.rows + theirs.count; row++) {
        ASSERT_NEAR(find_row(&own, row->name)[MEAN], row->cells[MEAN], 1e-5 * row->cells[MEAN]);
        ASSERT_NEAR(find_row(&own, row->name)[MEAN_ESS], row->cells[MEAN_ESS],
                    0.1 * row->cells[MEAN_ESS]);
    }
    read_splits("yoke", &theirs);
    assert_same_splits(&own_splits, &theirs, 1e-6);
}

TEST(the_examples_of_mrbayes_run_or_are_refused_by_name)
{
    static const char *const CASES[][2] = {
        {"primates", nullptr},           {"replicase", nullptr},
        {"sceloporus", nullptr},         {"avian_ovomucoids", "datatype=protein"},
        {"codon", "nucmodel=codon"},     {"cynmix", "datatype=mixed"},
        {"hymfossil", "datatype=mixed"}, {"finch", "speciespartition"}};
    need_mrbayes();
    for (int i = 0; i < COUNT_OF(CASES); i++) {
        const int status = shell("$YOKE mc3 " EXAMPLES "/%s.nex --ngen 200 --output %s --quiet",
                                 CASES[i][0], CASES[i][0]);
        assert_int_equal(status, CASES[i][1] ? 2 : 0);
        if (CASES[i][1])
            assert_one_line(CASES[i][1]);
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest anywhere[] = {cmocka_unit_test(the_reference_posteriors_match)};
    const struct CMUnitTest on_the_cores[] = {
        cmocka_unit_test(a_partitioned_analysis_matches_and_mrbayes_reads_it),
        cmocka_unit_test(the_examples_of_mrbayes_run_or_are_refused_by_name)};
    testing_begin(argc, argv);
    const int failed = cmocka_run_group_tests(anywhere, nullptr, nullptr);
    return failed + (testing_gpu ? 0 : cmocka_run_group_tests(on_the_cores, nullptr, nullptr)) != 0;
}
