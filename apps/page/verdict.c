/* Reading a report's figures as a person would. */
#include "apps/page/sections.h"

#include <math.h>

static const double FULLY_BUSY = 0.8; /* of the run */
static const double NOTABLE = 0.05;
static const double SHORT_TASK = 100e-6; /* seconds; the hand-over takes a tenth of that or more */
enum { MOST_NAMED = 8 };

static void put_limit(FILE *page, const json_t *report, const json_t *busiest, double all_busy)
{
    const double compute = number_at(report, "seconds.compute");
    const double busy = ratio(number_at(busiest, "busy_seconds"), compute);
    const double task = ratio(all_busy, number_at(report, "tasks"));
    const double moving = ratio(number_at(report, "seconds.moving"), compute);
    const char *name = text_at(busiest, "name");
    double least = busy;
    EACH (device, member(report, "devices"))
        least = fmin(least, ratio(number_at(device, "busy_seconds"), compute));
    html(page, "<li><b>");
    if (least >= FULLY_BUSY && json_array_size(member(report, "devices")) > 1)
        html(page, "The devices' speed limited this run.</b> Each was busy for %s of it or more.",
             figure_percent(fmin(least, 1)).text);
    else if (busy >= FULLY_BUSY)
        html(page,
             "The speed of %s limited this run.</b> It was busy for %s of it, and did %s of the "
             "work.",
             name, figure_percent(fmin(busy, 1)).text,
             figure_percent(number_at(busiest, "work_share")).text);
    else if (moving > (1 - busy) / 2)
        html(page,
             "Moving the split limited this run.</b> A longer one would repay the moves better.");
    else if (task < SHORT_TASK)
        html(page,
             "The hand-over between tasks limited this run.</b> They lasted %s on average; a "
             "larger problem would hide the gaps.",
             figure_scaled(task, "s").text);
    else if (number_at(report, "ranks") > 1)
        html(page, "Waiting for other ranks limited this run.</b>");
    else
        html(page, "Waiting limited this run:</b> for copies, for tasks on other devices, or for "
                   "the program to submit more.");
    if (busy < FULLY_BUSY)
        html(page, " Even the busiest device, %s, worked for only %s of it.", name,
             figure_percent(busy).text);
    if (moving > NOTABLE)
        html(page, "<li>The split moved %.0f times, which took %s of the run.",
             number_at(report, "moves"), figure_percent(moving).text);
}

/* Returns whether there was anything to say. */
static bool put_device(FILE *page, const json_t *device, const json_t *busiest)
{
    const char *name = text_at(device, "name");
    const double busy =
        ratio(number_at(device, "busy_seconds"), number_at(busiest, "busy_seconds"));
    if (text_at(device, "idle")[0])
        html(page, "<li><b>%s ended idle:</b> %s.", name, text_at(device, "idle"));
    else if (number_at(device, "bytes_spilled") > 0)
        html(page, "<li>%s had no room for %s of its piece, and streamed that over the bus.", name,
             figure_scaled(number_at(device, "bytes_spilled"), "B").text);
    else if (busy < FULLY_BUSY)
        html(page,
             "<li>%s was busy for only %s as long as %s, so it had room for more of the work.",
             name, figure_percent(busy).text, text_at(busiest, "name"));
    else
        return false;
    return true;
}

void put_verdict(FILE *page, const json_t *report)
{
    const json_t *busiest = nullptr;
    double all_busy = 0;
    EACH (device, member(report, "devices")) {
        all_busy += number_at(device, "busy_seconds");
        if (number_at(device, "busy_seconds") > number_at(busiest, "busy_seconds"))
            busiest = device;
    }
    html(page, "<ul class=verdict>");
    if (busiest)
        put_limit(page, report, busiest, all_busy);
    else
        html(page, "<li>No device did any work.");
    const double setup = number_at(report, "seconds.setup");
    if (setup > number_at(report, "seconds.compute"))
        html(page, "<li>Starting took %s, which is longer than the computing.",
             figure_scaled(setup, "s").text);
    size_t named = 0;
    EACH (device, member(report, "devices"))
        named += busiest && named < MOST_NAMED && put_device(page, device, busiest);
    if (json_is_true(member(report, "recalled")))
        html(page, "<li>The run started from a split that an earlier one had learned.");
    if (json_is_true(member(report, "options.verify")))
        html(page, "<li>The figures include the checks of --verify.");
    if (text_at(report, "options.slow")[0])
        html(page, "<li>Speeds are emulated, with --slow %s.", text_at(report, "options.slow"));
    html(page, "</ul>\n");
}
