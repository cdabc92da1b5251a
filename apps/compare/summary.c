/* From the runs' reports to medians, ratios, and whether the answers agree. */
#include "apps/common/figures.h"
#include "apps/common/members.h"
#include "apps/common/report.h"
#include "apps/compare/comparison.h"

#include <math.h>
#include <stdlib.h>

static int by_member(const void *a, const void *b, void *path)
{
    const double x = number_at(*(json_t *const *)a, path);
    const double y = number_at(*(json_t *const *)b, path);
    return (x > y) - (x < y);
}

/* `middle` gets the run at the median, or just below it. */
static json_t *spread_of(const json_t *reports, const char *path, json_t **middle)
{
    json_t *sorted[MOST_ROUNDS];
    const size_t count = json_array_size(reports);
    EACH (report, reports)
        sorted[report_index] = report;
    qsort_r(sorted, count, sizeof(json_t *), by_member, (void *)path);
    *middle = sorted[(count - 1) / 2];
    return json_pack("{sf sf sf}", "median",
                     (number_at(*middle, path) + number_at(sorted[count / 2], path)) / 2, "least",
                     number_at(sorted[0], path), "most", number_at(sorted[count - 1], path));
}

/* What reaches main memory counts for a team, if there is one. */
static double bytes_moved(const json_t *report)
{
    double in = 0;
    double out = 0;
    bool teams = false;
    EACH (device, member(report, "devices")) {
        in += number_at(device, "bytes_in");
        out += number_at(device, "bytes_out");
        teams |= !is_gpu(device);
    }
    return teams ? in : in + out;
}

static json_t *entry_of(const struct contender *contender)
{
    json_t *typical = nullptr;
    json_t *seconds = spread_of(contender->reports, "seconds.compute", &typical);
    json_t *rate = spread_of(contender->reports, "rate.value", &typical);
    json_t *options = json_array();
    for (int i = 0; i < contender->options.count; i++)
        json_array_append_new(options, json_string(contender->options.at[i]));
    size_t index = 0;
    EACH (report, contender->reports) {
        index = report == typical ? report_index : index;
        if (report != typical || !isnan(contender->share))
            json_object_del(report, "timeline");
    }
    return json_pack("{so so so* so so so sI sI sO}", "name",
                     json_string(contender->name) ?: json_string("?"), "options", options, "share",
                     json_real(contender->share), "seconds", seconds, "rate", rate, "work_share",
                     work_shares(typical), "bytes_moved", (json_int_t)bytes_moved(typical),
                     "typical", (json_int_t)index, "reports", contender->reports);
}

/* ---- The answers ---- */

struct check {
    double tolerance;
    json_t *firsts; /* the first report of each problem, with its contender's name */
    int count;
    json_t *fault;
};

static void check_pair(struct check *check, const json_t *first, const char *name,
                       const json_t *report)
{
    const char *key = nullptr;
    json_t *value = nullptr;
    const json_t *other = member(first, "report");
    json_object_foreach (member(other, "result"), key, value) {
        const json_t *tolerances[] = {json_object_get(member(other, "tolerance"), key),
                                      json_object_get(member(report, "tolerance"), key)};
        if (!json_is_number(tolerances[0]) || !json_is_number(tolerances[1]))
            continue;
        const double a = json_number_value(value);
        const double b = json_number_value(json_object_get(member(report, "result"), key));
        const double allowed =
            fmax(fmax(json_number_value(tolerances[0]), json_number_value(tolerances[1])),
                 check->tolerance * fmax(fabs(a), fabs(b)));
        check->count++;
        if (fabs(a - b) > allowed && !check->fault)
            check->fault =
                json_sprintf("%s is %.15g under %s but %.15g under %s, and may differ by %.3g", key,
                             a, text_at(first, "name"), b, name, allowed);
    }
}

static void check_entries(struct check *check, const json_t *entries)
{
    EACH (entry, entries)
        EACH (report, member(entry, "reports")) {
            const json_t *like = nullptr;
            EACH (first, check->firsts)
                if (json_equal(member(first, "report.parameters"), member(report, "parameters")))
                    like = first;
            if (like)
                check_pair(check, like, text_at(entry, "name"), report);
            else
                json_array_append_new(
                    check->firsts,
                    json_pack("{sO sO}", "name", member(entry, "name"), "report", report));
        }
}

/* ---- The whole ---- */

static void add_ratios(json_t *summary, const json_t *runs, const json_t *sweep)
{
    const json_t *base = entry_named(runs, "cpu") ?: json_array_get(runs, 0);
    const json_t *lists[] = {runs, sweep};
    for (int i = 0; i < 2; i++)
        EACH (entry, lists[i])
            json_object_set_new(
                entry, "speedup",
                json_real(ratio(number_at(entry, "rate.median"), number_at(base, "rate.median"))));
    json_object_set(summary, "baseline", member(base, "name"));

    const double cores = number_at(entry_named(runs, "cpu"), "rate.median");
    const double gpus = number_at(entry_named(runs, "gpu"), "rate.median");
    const json_t *hybrid = entry_named(runs, "adaptive");
    if (!hybrid || cores == 0 || (has_gpu(typical_report(hybrid)) && gpus == 0))
        return;
    const double rate = number_at(hybrid, "rate.median");
    json_object_set_new(summary, "over_sum", json_real(rate / (cores + gpus)));
    json_object_set_new(summary, "over_best", json_real(rate / fmax(cores, gpus)));
}

json_t *summary_of(const struct comparison *comparison)
{
    json_t *runs = json_array();
    json_t *sweep = json_array();
    for (int c = 0; c < comparison->count; c++) {
        const struct contender *contender = &comparison->contenders[c];
        if (contender->reports)
            json_array_append_new(isnan(contender->share) ? runs : sweep, entry_of(contender));
    }
    struct check check = {comparison->tolerance, json_array(), 0, nullptr};
    check_entries(&check, runs);
    check_entries(&check, sweep);
    json_decref(check.firsts);

    const json_t *report = json_array_get(member(json_array_get(runs, 0), "reports"), 0);
    json_t *summary =
        json_pack("{si ss ss ss si sb so* ss*}", "format", REPORT_FORMAT, "version", YOKE_VERSION,
                  "app", text_at(report, "app"), "unit", text_at(report, "rate.unit"),
                  "answers_compared", check.count, "answers_agree", !check.fault, "disagreement",
                  check.fault, "best_policy", comparison->best_policy);
    add_ratios(summary, runs, sweep);
    if (comparison->swept) {
        const json_t *hybrid = entry_named(runs, "adaptive");
        const json_t *landed = hybrid ? typical_report(hybrid) : comparison->probe;
        json_object_set(summary, "swept", comparison->swept);
        json_object_set_new(summary, "adaptive_share", json_real(sweep_share(comparison, landed)));
    }
    json_object_set_new(summary, "runs", runs);
    json_object_set_new(summary, "sweep", sweep);
    return summary;
}
