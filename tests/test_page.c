/* yoke report: what it says of a run, and the files that it takes. check_page.py looks at the page.
 */
#include "apps/common/members.h"
#include "tests/support/command.h"

#include <stdio.h>

/* A run of a second on two devices. `more` is members of the first. */
static const char *page_of(double busy, double other_busy, int tasks, double moving,
                           const char *more)
{
    char text[1024];
    snprintf(text, sizeof text,
             "{\"format\": 1, \"rate\": {\"value\": 5}, \"tasks\": %d, \"seconds\": {\"compute\": "
             "1, \"moving\": %g}, \"devices\": ["
             "{\"name\": \"cpu0\", \"busy_seconds\": %g %s}, {\"name\": \"gpu0\", "
             "\"busy_seconds\": %g}]}",
             tasks, moving, busy, more, other_busy);
    write_file("r.json", text);
    assert_int_equal(shell("$YOKE report r.json"), 0);
    return read_file("report.html");
}

TEST(the_limit_is_named)
{
    assert_contains(page_of(0.9, 0.95, 10, 0, ""), "The devices' speed limited this run");
    assert_contains(page_of(0.3, 0.95, 10, 0, ""), "The speed of gpu0 limited this run");
    assert_contains(page_of(0.3, 0.95, 10, 0, ""), "cpu0 was busy for only 31.6% as long as gpu0");
    assert_contains(page_of(0.3, 0.4, 10, 0.5, ""), "Moving the split limited");
    assert_contains(page_of(0.3, 0.4, 70000, 0, ""), "They lasted 10 µs on average");
    assert_contains(page_of(0.3, 0.4, 10, 0, ""), "Waiting limited");
    assert_contains(page_of(0, 1, 10, 0, ", \"idle\": \"it is <tired>\""),
                    "cpu0 ended idle:</b> it is &#60;tired&#62;.");
}

TEST(a_report_of_the_first_release_opens_however_it_was_saved)
{
    assert_int_equal(
        shell("cp $TESTS/stored/report-1.json r.json; $YOKE report r.json --output a.html"), 0);
    assert_contains(read_file("a.html"), "stencil under <b>adaptive</b>");
    assert_int_equal(
        shell("(printf '\\357\\273\\277'; sed 's/$/\\r/' $TESTS/stored/report-1.json) >r.json; "
              "$YOKE report r.json --output b.html && cmp a.html b.html"),
        0);
}

TEST(other_files_are_refused_and_harm_nothing)
{
    write_file("report.html", "kept");
    static const char *const CASES[][2] = {
        {"{\n\"format\": 1,\noops", "r.json:3: this is not JSON"},
        {"", "r.json:1: this is not JSON"},
        {"[1]", "not from --report"},
        {"{\"runs\": [{}]}", "not from --report"},
        {"{\"traceEvents\": []}", "is from --trace"},
        {"{\"format\": 2}", "needs a newer Yoke"}};
    for (int i = 0; i < COUNT_OF(CASES); i++) {
        write_file("r.json", CASES[i][0]);
        assert_int_equal(shell("$YOKE report r.json"), 2);
        assert_one_line(CASES[i][1]);
    }
    assert_int_equal(shell("$YOKE report ."), 2);
    assert_one_line("cannot read .");
    assert_int_equal(shell("$YOKE report r.json --output r.json"), 2);
    assert_one_line("would replace r.json");
    assert_int_equal(shell("yes '' | $YOKE report /dev/stdin"), 2);
    assert_one_line("over the limit of 64 MiB");
    assert_string_equal(read_file("report.html"), "kept");
}

/* Replace one value, somewhere down a random path, by an odd one. */
static void spoil(json_t *parent, uint64_t *seed)
{
    static const char *const ODD[] = {"null", "-1", "0",  "1e308", "-1e308",  "1e-320",
                                      "\"\"", "[]", "{}", "[[]]",  "\"é<x>\""};
    for (;;) {
        const int64_t size = (int64_t)(json_object_size(parent) + json_array_size(parent));
        const size_t index = (size_t)random_between(seed, 0, size - 1);
        void *entry = json_object_iter(parent);
        for (size_t i = 0; entry && i < index; i++)
            entry = json_object_iter_next(parent, entry);
        json_t *child = entry ? json_object_iter_value(entry) : json_array_get(parent, index);
        if (json_object_size(child) + json_array_size(child) > 0 && random_fraction(seed) < 0.95) {
            parent = child;
            continue;
        }
        json_t *odd =
            json_loads(ODD[random_between(seed, 0, COUNT_OF(ODD) - 1)], JSON_DECODE_ANY, nullptr);
        (void)(entry ? json_object_iter_set_new(parent, entry, odd)
                     : json_array_set_new(parent, index, odd));
        return;
    }
}

TEST(no_value_breaks_the_page)
{
    assert_int_equal(shell("$YOKE compare stencil --size 9 --steps 4 --gpus 0 --cpu-teams 2 "
                           "--sweep=2 --repeat 1 --schedulers adaptive --output c.json"),
                     0);
    uint64_t seed = 11;
    int drawn = 0;
    for (int round = 0; round < 40; round++) {
        json_t *summary = json_load_file("c.json", 0, nullptr);
        json_t *file = round % 2
                           ? summary
                           : (json_t *)typical_report(json_array_get(member(summary, "runs"), 0));
        for (int i = 0; i < 12; i++)
            spoil(file, &seed);
        json_dump_file(file, "r.json", 0);
        json_decref(summary);
        const int status = shell("timeout 20 $YOKE report r.json r.json --quiet");
        assert_true(status == 0 || status == 2);
        drawn += status == 0;
        assert_int_equal(shell("grep -q '<x>' report.html"), 1);
    }
    assert_true(drawn >= 15);
}

TEST_MAIN(cmocka_unit_test(the_limit_is_named),
          cmocka_unit_test(a_report_of_the_first_release_opens_however_it_was_saved),
          cmocka_unit_test(other_files_are_refused_and_harm_nothing),
          cmocka_unit_test(no_value_breaks_the_page))
