/* yoke lnl, and the files that the phylogenetic apps read. */
#include "tests/support/command.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MODEL "--rates 1,4,0.5,2,6,1 --freqs 0.1,0.2,0.3,0.4 --alpha 0.7 --pinvar 0.2"
#define FASTA ">ab_c\nACGTRACGTAAC\n>d\nACGT-ACTTGAC\n>e\nCCGTAACG?GAC\n>f\nCCATAACGTGAC\n"
#define NEWICK "((ab_c:0.1,d:0.2):0.05,e:0.3,f:0.4);"
#define DATA "#NEXUS\nbegin data;\ndimensions ntax=4 nchar=12;\n"

static double lnl_of(const char *alignment, const char *tree, const char *options)
{
    write_file("in", alignment);
    write_file("tree", tree);
    return result_of(run_app("lnl in --tree tree %s", options), "lnl");
}

/* Under JC69 a base stays the same over a branch with the chance 1/4 + 3/4 exp(-4t/3). */
TEST(three_taxa_are_as_worked_by_hand)
{
    const double same = 0.25 + 0.75 * exp(-0.4);
    const double other = (1 - same) / 3;
    const double constant = (pow(same, 3) + 3 * pow(other, 3)) / 4;
    const double all_different = (3 * same * other * other + pow(other, 3)) / 4;
    for (int s = 0; main_setup(s); s++)
        ASSERT_NEAR(lnl_of(">a\nAAA-\n>b\nAACN\n>c\nAAU?\n", "(a:0.3,b:0.3,c:0.3);", main_setup(s)),
                    2 * log(constant) + log(all_different), 1e-7);
}

TEST(every_scheduler_and_instruction_set_agrees)
{
    const double expected = result_of(run_app("lnl " MODEL " --sched cpu"), "lnl");
    for (int s = 0; every_scheduler(s); s++)
        ASSERT_NEAR(result_of(run_app("lnl " MODEL " %s", every_scheduler(s)), "lnl"), expected,
                    1e-6);
    ASSERT_NEAR(result_of(run_ranks(2, "lnl " MODEL " --sched static"), "lnl"), expected, 1e-6);
    for (int i = 0; i < 2; i++) {
        setenv("YOKE_SIMD", i ? "avx2" : "plain", 1);
        ASSERT_NEAR(result_of(run_app("lnl " MODEL " --sched cpu"), "lnl"), expected, 1e-6);
    }
    unsetenv("YOKE_SIMD");
}

/* Over endless branches the taxa are independent. */
TEST(the_deepest_tree_of_the_most_taxa_is_scaled)
{
    enum { TAXA = 10000 };
    FILE *alignment = fopen("in", "we");
    FILE *tree = fopen("tree", "we");
    assert_non_null(alignment);
    assert_non_null(tree);
    for (int t = 1; t < TAXA; t++)
        fputc('(', tree);
    for (int t = 0; t < TAXA; t++) {
        fprintf(alignment, ">t%d\nA%c\n", t, "CT"[t % 2]);
        fprintf(tree, t ? ",t%d:1e4):1" : "t%d:1e4", t);
    }
    fclose(alignment);
    fclose(tree);
    ASSERT_NEAR(
        result_of(run_app("lnl in --tree tree --freqs 0.1,0.2,0.3,0.4 --alpha 5 %s", main_setup(0)),
                  "lnl"),
        TAXA * (log(0.1) + log(0.2 * 0.4) / 2), 1e-6);
}

TEST(a_line_may_be_millions_of_sites_long)
{
    shell(
        "for t in a b c; do echo \">$t\"; head -c 3000000 /dev/zero | tr '\\0' G; echo; done >in");
    write_file("tree", "(a:0,b:0,c:0);");
    ASSERT_NEAR(result_of(run_app("lnl in --tree tree"), "lnl"), 3e6 * log(0.25), 1e-6);
}

TEST(every_form_of_an_alignment_reads_the_same)
{
    static const char *const FORMS[] = {
        "\xef\xbb\xbf>ab_c a title\r\nacgura\r\ncguaac\r\n\r\n>d\r\nACGT-A "
        "CTTGAC\r\n>e\r\nCCGTAACGNGAC\r\n>f\r\nCCATAACGTGAC",
        " 4 12\rab_c ACGTRACGTAAC\rd ACGT-ACTTGAC\re CCGTAACG?GAC\rf CCATAACGTGAC\r",
        "4 12 I\nab_c ACG TRA\nd ACG T-A\ne CCG TAA\nf CCA TAA\n\n CGTAAC\n CTTGAC\n CG?GAC\n "
        "CGTGAC\n",
        "4 12\nab_c ACGTRA\nCGTAAC\nd\nACGT-ACTTGAC\ne CCGTAA\nCG?GAC\nf CCATAA\nCGTGAC\n",
        "4 12\nab c      ACGTRACGTAAC\nd         ACGT-ACTTGAC\ne         CCGTAACG?GAC\nf         "
        "CCATAACGTGAC\n",
        DATA "format datatype=nucleotide interleave=no;matrix\n'ab c' ACGT{AG}A\nCGT[a [nested] "
             "one]AAC\n"
             "d\nACGT-ACTTGAC\ne CCGTAACG?GAC\nf CCATAACGTGAC;end;",
        "#nexus\nBEGIN TAXA; DIMENSIONS NTAX=4; TAXLABELS f e d ab_c; ENDBLOCK;\nbegin notes; "
        "text='end;'; end;\n"
        "BEGIN CHARACTERS; DIMENSIONS NCHAR = 12; FORMAT DATATYPE=RNA GAP=~ MISSING=* MATCHCHAR=. "
        "INTERLEAVE;\n"
        "MATRIX\nab_c ACGU(A,G)A [6]\nd ....~.\ne C...A.\nf C.A.A.\n\nab_c CGUAAC\nD .U.G..\ne "
        "..*G..\nf ...G..\n;\nEND;"};
    const double expected = lnl_of(FASTA, NEWICK, MODEL);
    shell("gzip <in >in.gz");
    ASSERT_NEAR(result_of(run_app("lnl in.gz --tree tree " MODEL), "lnl"), expected, 0);
    for (int i = 0; i < COUNT_OF(FORMS); i++)
        ASSERT_NEAR(lnl_of(FORMS[i], NEWICK, MODEL), expected, 1e-7);
}

TEST(every_form_of_a_tree_reads_the_same)
{
    static const char *const FORMS[] = {
        "[&R] (('ab c':1e-1,d:0.2)95/100:0.02,\n (e:0.3,f[&x=1]:0.4)node:0.03):0.7",
        "(f:0.1,(e:0.3,((d:0.2):0,ab_c:0.1):0.05):0.3);\n",
        ("#NEXUS\nbegin trees; translate 1 f, 2 e, 3 d, 4 'ab c';\ntree * one = [&U] "
         "(1:0.4,2:0.3,(3:0.2,4:0.1):0.05);\nend;")};
    const double expected = lnl_of(FASTA, NEWICK, MODEL);
    for (int i = 0; i < COUNT_OF(FORMS); i++)
        ASSERT_NEAR(lnl_of(FASTA, FORMS[i], MODEL), expected, 1e-7);
    ASSERT_NEAR(lnl_of(FASTA, "(ab_c:0.1,d:0.2,e:0.3,f:0.4);", MODEL),
                lnl_of(FASTA, "((ab_c:0.1,f:0.4):1e-12,e:0.3,d:0.2);", MODEL), 1e-6);
}

TEST(bad_input_is_refused_with_its_line_and_cause)
{
    static const char *const CASES[][3] = {
        {"", NEWICK, "in:1: this is not NEXUS, FASTA or PHYLIP"},
        {">a\nAC\n>b\nACG\n>c\nAC\n", NEWICK, "b has 3 sites, where 2 were expected"},
        {">a\nAC\n>b\nAE\n", NEWICK, "in:4: site 2 of b is 'E'"},
        {">a x\nAC\n>a y\nAC\n", NEWICK, "in:3: two taxa are named 'a'"},
        {"3 900000000\na AC\nb AC\nc AC\n", NEWICK, "a has 2 sites, where 900000000"},
        {"99999 2\n", NEWICK, "the number of taxa must be a whole number from 3 to 10000"},
        {DATA "matrix\nab_c ACGT\nfour ACGT", NEWICK,
         "in:5: ab_c has 4 sites, where 12 were expected"},
        {DATA "format datatype=protein;", NEWICK, "in:4: datatype=protein is not supported"},
        {DATA "format transpose;", NEWICK, "format transpose is not supported"},
        {DATA "[ open\n", NEWICK, "in:4: a comment ([) is not closed"},
        {"#NEXUS\nbegin taxa; taxlabels 'a\n", NEWICK, "in:2: a quote (') is not closed"},
        {"#NEXUS\n", NEWICK, "there is no matrix"},
        {FASTA, "((ab_c:1,d:1):1,e:1,g:1);", "tree:1: 'g' is not a taxon"},
        {FASTA, "((ab_c:1,d:1):1,e:1);", "the tree lacks 'f'"},
        {FASTA, "((ab_c:1,d:1):1,e:1,e:1);", "the tree has 'e' twice"},
        {FASTA, "((ab_c,d),e,f);", "has no length"},
        {FASTA, "((ab_c:1,d:-1):1,e:1,f:1);", "out of range"},
        {FASTA, "((ab_c:1,d:1):1,e:1,f:1", "the file ends where ')' should come"},
        {FASTA, "((((((((((((((((((((", "nested too deeply"},
        {FASTA, "Best of 3\n" NEWICK NEWICK,
         "tree:1: 'Best' is not part of a tree; put a title in"},
        {FASTA, "Tree of life\n" NEWICK, "tree:2: a tree's name needs '='"},
        {FASTA, NEWICK NEWICK, "more than one tree"}};
    for (int i = 0; i < COUNT_OF(CASES); i++) {
        write_file("in", CASES[i][0]);
        write_file("tree", CASES[i][1]);
        assert_int_equal(shell("$YOKE lnl in --tree tree"), 2);
        assert_one_line(CASES[i][2]);
    }
    write_file("tree", "(ab_c:0,d:0,e:1,f:1);");
    assert_int_equal(shell("$YOKE lnl in --tree tree"), 1);
    assert_one_line("the likelihood is 0");
    assert_int_equal(shell("$YOKE lnl --freqs 1,1,1,1"), 2);
    assert_one_line("add up to 1");
}

TEST(the_reference_likelihoods_match)
{
    const char *folder = reference_folder("phylo");
    char line[1024];
    snprintf(line, sizeof line, "%s/expected.tsv", folder);
    FILE *table = fopen(line, "re");
    assert_non_null(table);
    assert_non_null(fgets(line, sizeof line, table));
    int rows = 0;
    for (; fgets(line, sizeof line, table); rows++) {
        const char *f[18];
        char *rest = line;
        for (int i = 0; i < COUNT_OF(f); i++)
            f[i] = strsep(&rest, "\t");
        const bool gamma = strcmp(f[15], "NA") != 0;
        for (int s = 0; s < 2; s++)
            ASSERT_NEAR(
                result_of(run_app("lnl %s/%s --tree %s/%s --rates %s,%s,%s,%s,%s,%s --freqs "
                                  "%s,%s,%s,%s --pinvar %s %s%s %s",
                                  folder, f[0], folder, f[1], f[4], f[5], f[6], f[7], f[8], f[9],
                                  f[10], f[11], f[12], f[13], f[16], gamma ? "--alpha " : "",
                                  gamma ? f[15] : "", main_setup(s)),
                          "lnl"),
                strtod(f[17], nullptr), 1e-3);
    }
    fclose(table);
    assert_int_equal(rows, 41);
}

TEST_MAIN(cmocka_unit_test(three_taxa_are_as_worked_by_hand),
          cmocka_unit_test(every_scheduler_and_instruction_set_agrees),
          cmocka_unit_test(the_deepest_tree_of_the_most_taxa_is_scaled),
          cmocka_unit_test(a_line_may_be_millions_of_sites_long),
          cmocka_unit_test(every_form_of_an_alignment_reads_the_same),
          cmocka_unit_test(every_form_of_a_tree_reads_the_same),
          cmocka_unit_test(bad_input_is_refused_with_its_line_and_cause),
          cmocka_unit_test(the_reference_likelihoods_match))
