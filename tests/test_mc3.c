/* yoke mc3 as a command: its scripts, files and restarts. */
#include "apps/phylo/example.h"
#include "tests/support/command.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define JOB "mc3 d.fa --model GTR+I+G --seed 3 --samplefreq 10"
#define SAME_AS_A(prefix)                                                                          \
    "for f in a.run*.[pt] a.mcmc a.con.tre; do cmp $f " prefix "${f#a} || exit; done"

static int begin(void **state)
{
    (void)state;
    shell("rm -rf ./*");
    write_file("d.fa", EXAMPLE_ALIGNMENT);
    return 0;
}

static void write_script(const char *commands)
{
    char text[2048];
    snprintf(text, sizeof text, "#NEXUS\nbegin mrbayes;\nexecute d.fa;\n%s\nend;\n", commands);
    write_file("s.nex", text);
}

TEST(a_seed_gives_the_same_samples_on_any_devices_and_ranks)
{
    run_app(JOB " --ngen 300 --nruns 3 --output a --sched cpu");
    for (int s = 0; main_setup(s); s++) {
        run_app(JOB " --ngen 300 --nruns 3 --output b --overwrite %s", main_setup(s));
        assert_int_equal(shell(SAME_AS_A("b")), 0);
    }
    static const char *const WAYS[] = {"", "--split cpu0=0.5,cpu1=0.5", "--sched static"};
    for (int i = 0; i < COUNT_OF(WAYS); i++) {
        run_ranks(i < 2 ? 2 : 5, JOB " --ngen 300 --nruns 3 --output b --overwrite %s", WAYS[i]);
        assert_int_equal(shell(SAME_AS_A("b")), 0);
    }
    const int64_t seed = parameter_of(run_app("mc3 d.fa --ngen 1 --output c"), "seed");
    assert_true(seed != parameter_of(run_app("mc3 d.fa --ngen 1 --output d"), "seed"));
}

TEST(devices_can_take_whole_runs_and_ranks_patterns)
{
    run_app(JOB " --ngen 300 --output a --sched cpu");
    const json_t *report = run_app(JOB " --ngen 300 --output b --divide runs %s",
                                   testing_gpu ? "--cpu-teams 1" : "--gpus 0 --cpu-teams 2");
    assert_int_equal(shell(SAME_AS_A("b")), 0);
    for (int d = 0; d < 2; d++)
        ASSERT_NEAR(device_value(report, d, "work_share"), 0.5, 1e-12);
    run_ranks(2, JOB " --ngen 300 --output c --divide patterns");
    assert_int_equal(shell(SAME_AS_A("c")), 0);
}

TEST(chains_swap_alike_across_devices_and_ranks)
{
    static const char *const SCRIPTS[] = {"nchains=3 nswaps=4", "nchains=5 swapfreq=3 data=no"};
    for (int s = 0; s < COUNT_OF(SCRIPTS); s++) {
        char commands[256];
        snprintf(commands, sizeof commands,
                 "set nowarn=yes; mcmc nruns=1 ngen=400 samplefreq=3 seed=4 temp=0.3 %s;",
                 SCRIPTS[s]);
        write_script(commands);
        const double swaps =
            result_of(run_app("mc3 s.nex --output a --sched cpu --cpus 1"), "swap_acceptance");
        assert_true(swaps > 0.1 && swaps < 0.99);
        for (int ranks = 1; ranks <= 4 - 2 * s; ranks += ranks) {
            const json_t *report =
                ranks > 1 ? run_ranks(ranks, "mc3 s.nex --output b")
                          : run_app("mc3 s.nex --output b --divide chains %s",
                                    testing_gpu ? "--cpu-teams 1" : "--gpus 0 --cpu-teams 2");
            ASSERT_NEAR(result_of(report, "swap_acceptance"), swaps, 0);
            assert_true(device_value(report, 0, "work_share") < 0.9);
            assert_int_equal(shell("cmp a.p b.p && cmp a.t b.t"), 0);
        }
    }
}

/* If waits were stretched too, each would be longer than the last, and the run would never end. */
TEST(slowed_devices_still_swap)
{
    run_app(JOB " --ngen 100 --nruns 1 --output a --sched cpu");
    run_ranks(2, JOB " --ngen 100 --nruns 1 --output b %s",
              testing_gpu ? "--sched gpu --slow gpu0=4 --slow gpu1=4"
                          : "--sched cpu --slow cpu0=4 --slow cpu1=4");
    assert_int_equal(shell("cmp a.p b.p && cmp a.t b.t"), 0);
}

TEST(every_scheduler_gives_the_same_samples)
{
    run_app(JOB " --ngen 40 --output a --sched cpu");
    for (int s = 0; every_scheduler(s); s++) {
        run_app(JOB " --ngen 40 --output b --overwrite %s", every_scheduler(s));
        assert_int_equal(shell(SAME_AS_A("b")), 0);
    }
}

TEST(commands_may_be_abbreviated_and_link_as_in_mrbayes)
{
    write_script(
        "LOG START FILE=my.log; CharSet 1st = 1-.\\3; charset rest = 2-60\\3 3-30\\3;\n"
        "part p = 3: 1st, rest, 33 - . \\ 3; set part=p nowarn=y usebeagle=no; outg elm; excl 2 "
        "4-6; inc 5;\n"
        "ls app=(1) nst=mix ra=g; ls app=(2) nst=2 ra=invg; ls app=(3) nst=6 ra=gam ngammac=5;\n"
        "unl stat=(3); pr ratep=var; showmodel; mcmcp ng=200 nch=2 savebr=yes;\n"
        "mcmc seed=1 sample=50 nr=1 file=o; sumt cont=allc conf=simple; quit; nonsense;");
    const json_t *report = run_app("mc3 s.nex");
    assert_int_equal(parameter_of(report, "partitions"), 3);
    assert_contains(
        read_file("o.p"),
        "Gen\tLnL\tLnPr\tTL{all}\tkappa{2}\tr(A<->C){1}\tr(A<->G){1}\tr(A<->T){1}\tr(C<->G){1}\t"
        "r(C<->T){1}\tr(G<->T){1}\tgtrsubmodel{1}\tk_revmat{1}\tr(A<->C){3}\t");
    assert_contains(read_file("o.p"), "pi(T){1,2}\tpi(A){3}\tpi(C){3}\tpi(G){3}\tpi(T){3}\talpha{1,"
                                      "2}\talpha{3}\tpinvar{2}\tm{1}\tm{2}\tm{3}\n0\t");
    assert_contains(read_file("my.log"), "The consensus tree is in o.con.tre");
    shell("grep -c 'tree gen.*,5:[^,]*);' o.t; grep con_all_compat o.con.tre | tr -cd '('");
    assert_string_equal(read_file("out"), "5\n((((");
}

TEST(what_is_not_supported_is_refused_by_name_before_anything_runs)
{
    static const char *const CASES[][2] = {
        {"lset nucmodel=codon;", "s.nex:5: nucmodel=codon is not supported"},
        {"lset rates=adgamma;", "rates=adgamma is not"},
        {"prset brlenspr=clock:uniform;", "brlenspr=clock is not"},
        {"prset topologypr=constraints(a);", "topologypr=constraints is not"},
        {"prset aamodelpr=mixed;", "prset aamodelpr is not"},
        {"unlink brlens=(all);", "unlink brlens is not"},
        {"delete ash;", "the command delete is not"},
        {"mcmc s=5;", "mcmc s is ambiguous"},
        {"mcmc ngen=many;", "ngen must be a number"},
        {"prset shapepr=uniform(3,1);", "out of range"},
        {"prset statefreqpr=fixed(0.5,0.5);", "takes 4 numbers"},
        {"lset applyto=(2) nst=6;", "from 1 to 1"},
        {"charset c=1-61;", "from 1 to 60"},
        {"partition p=2:1-30,30-.; set partition=p;", "site 30 is in parts 1 and 2"},
        {"partition p=2:1-30,32-.; set partition=p;", "site 31 is in no part"},
        {"partition p=2:1-30,gene;", "'gene' is not a site or a charset"},
        {"exclude all; mcmc file=o;", "every site of part 1 is excluded"},
        {"outgroup oak;", "'oak' is not a taxon"},
        {"execute none.nex;", "cannot read none.nex"},
        {"execute s.nex;", "a second alignment"},
        {"mcmc;", "a second mcmc would replace"},
        {"mcmc file=o nruns=1 stoprule=yes;", "needs two runs"},
        {"sumt relburnin=no burnin=1000;", "it counts samples"}};
    for (int i = 0; i < COUNT_OF(CASES); i++) {
        char commands[256];
        snprintf(commands, sizeof commands, "mcmc ngen=10;\n%s", CASES[i][0]);
        write_script(commands);
        assert_int_equal(shell("$YOKE mc3 s.nex"), 2);
        assert_one_line(CASES[i][1]);
        assert_null(read_file("d.fa.run1.p"));
    }
}

TEST(an_earlier_analysis_is_replaced_only_when_asked)
{
    run_app("mc3 d.fa --ngen 100");
    assert_int_equal(shell("mkdir kept; cp d.fa.* kept; $YOKE mc3 d.fa"), 2);
    assert_one_line("exists; add --resume");
    assert_int_equal(shell("$YOKE mc3 d.fa --resume --model GTR"), 2);
    assert_one_line("is of another problem: its model_checksum");
    assert_int_equal(shell("sed -i 3d d.fa.run2.p; $YOKE mc3 d.fa --resume"), 2);
    assert_one_line("d.fa.run2.p is missing, or has changed");
    assert_int_equal(shell("cp kept/*2.p .; rm d.fa.ckp.h5; $YOKE mc3 d.fa --resume --overwrite"),
                     2);
    assert_one_line("there is no checkpoint");
    assert_int_equal(shell("for f in d.fa.*; do cmp $f kept/$f || exit; done"), 0);
    write_script("set nowarn=yes; mcmc ngen=10 samplefreq=5;");
    run_app("mc3 s.nex");
    assert_int_equal(shell("cut -f1 d.fa.run1.p | tail -n +2"), 0);
    assert_string_equal(read_file("out"), "Gen\n0\n5\n10\n");
}

TEST(a_second_run_on_one_prefix_is_refused_and_a_signal_saves)
{
    assert_int_equal(shell("$YOKE mc3 d.fa --ngen 1e12 --quiet 2>first & for i in $(seq 600); do "
                           "test -s d.fa.run2.t && break; "
                           "sleep 0.05; done; $YOKE mc3 d.fa --overwrite; kill $!; wait $!"),
                     143);
    assert_one_line("another analysis is running on d.fa");
    assert_contains(read_file("first"), "--resume goes on from d.fa.ckp.h5");
}

TEST(kills_lose_and_repeat_no_sample)
{
    uint64_t seed = 23;
    for (int kill = 0; kill < 12; kill++)
        assert_int_equal(shell("rm -f old; ln b.ckp.h5 old; $YOKE " JOB
                               " --output b --ngen 1e9 --resume --checkpoint-every 0.01 %s & "
                               "for i in $(seq 6000); do test -e b.ckp.h5 && ! test b.ckp.h5 -ef "
                               "old && break; sleep 0.005; done; "
                               "sleep %.4f; kill -KILL $!; wait $!",
                               main_setup(kill % 2), kill ? 0.06 * random_fraction(&seed) : 0),
                         128 + SIGKILL);
    shell("tail -n 2 b.run1.p | head -n 1");
    const long generations = strtol(read_file("out"), nullptr, 10) + 5011;
    const json_t *report = run_ranks(2, JOB " --output b --ngen %ld --resume", generations);
    assert_true(json_integer_value(json_object_get(report, "first_step")) > 0);
    run_app(JOB " --output a --ngen %ld --sched cpu", generations);
    assert_int_equal(shell(SAME_AS_A("b")), 0);
}

TEST(append_goes_on_from_a_checkpoint_of_format_1)
{
    write_script("lset nst=mixed rates=invgamma; mcmc ngen=40 nruns=1 nchains=2 samplefreq=10 "
                 "append=yes file=mc3-1;");
    const json_t *report =
        (shell("cp $TESTS/stored/mc3-1.* . && chmod u+w mc3-1.*"), run_app("mc3 s.nex"));
    assert_int_equal(json_integer_value(json_object_get(report, "first_step")), 20);
    shell("tail -n +3 mc3-1.p | cut -f 1 | xargs; grep -c 'end;' mc3-1.t");
    assert_string_equal(read_file("out"), "0 10 20 30 40\n1\n");
}

TEST(the_stop_rule_ends_at_the_first_diagnosis_that_passes)
{
    write_script(
        "mcmc ngen=1e9 samplefreq=5 diagnfreq=50 stoprule=yes stopval=0.002 seed=1 file=o;");
    const json_t *report = run_app("mc3 s.nex");
    assert_true(result_of(report, "asdsf") <= 0.002);
    shell("awk 'NR > 2 && $2 <= 0.002 { print $1 }' o.mcmc");
    assert_int_equal(strtol(read_file("out"), nullptr, 10), parameter_of(report, "steps"));
}

/* In the two runs, {dogwood, elm} is in 3 and 4 of the 4 trees that are kept; the one that replaces
 * it is in 1 and 0. */
TEST(summaries_of_given_samples_are_as_worked_by_hand)
{
    const char *usual = "tree t = (ash:1,beech:1,(cedar:1,(fir:1,(dogwood:1,elm:1):2):1):1);\n";
    const char *other = "tree t = (ash:1,beech:1,(cedar:1,(elm:1,(dogwood:1,fir:1):1):1):1);\n";
    char text[1024];
    for (int run = 0; run < 2; run++) {
        snprintf(text, sizeof text, "#NEXUS\nbegin trees;\n%s%s%s%s%send;\n", other,
                 run ? usual : other, usual, usual, usual);
        write_file(run ? "o.run2.t" : "o.run1.t", text);
        write_file(
            run ? "o.run2.p" : "o.run1.p",
            "[ID: 1]\nGen\tLnL\tLnPr\tTL\n0 -99 0 9\n1 -1 0 1\n2 -2 0 2\n3 -3 0 3\n4 -4 0 6\n");
    }
    write_script("sump file=o; sumt conformat=simple;");
    const json_t *report = run_app("mc3 s.nex");
    ASSERT_NEAR(result_of(report, "mean_lnl"), -2.5, 1e-15);
    ASSERT_NEAR(result_of(report, "mean_tree_length"), 3, 1e-15);
    ASSERT_NEAR(result_of(report, "asdsf"), 2 * sqrt(2 * 0.125 * 0.125) / 4, 1e-15);
    assert_contains(read_file("o.con.tre"), "(4:1.000000e+00,5:1.000000e+00)0.875:2.000000e+00");
    assert_contains(read_file("o.parts"), "\n9\t...**.\n10\t...*.*\n");
    assert_contains(read_file("o.tstat"), "\n9\t7\t8.750000e-01\t");
}

#define CASE(name) cmocka_unit_test_setup(name, begin)

TEST_MAIN(CASE(slowed_devices_still_swap),
          CASE(a_seed_gives_the_same_samples_on_any_devices_and_ranks),
          CASE(devices_can_take_whole_runs_and_ranks_patterns),
          CASE(chains_swap_alike_across_devices_and_ranks),
          CASE(every_scheduler_gives_the_same_samples),
          CASE(commands_may_be_abbreviated_and_link_as_in_mrbayes),
          CASE(what_is_not_supported_is_refused_by_name_before_anything_runs),
          CASE(an_earlier_analysis_is_replaced_only_when_asked),
          CASE(a_second_run_on_one_prefix_is_refused_and_a_signal_saves),
          CASE(kills_lose_and_repeat_no_sample), CASE(append_goes_on_from_a_checkpoint_of_format_1),
          CASE(the_stop_rule_ends_at_the_first_diagnosis_that_passes),
          CASE(summaries_of_given_samples_are_as_worked_by_hand))
