#include "tests/support/command.h"

#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* Open MPI leaks, in plugins that are unloaded before a suppression could name them. */
#define MPIRUN "env LSAN_OPTIONS=detect_leaks=0 mpirun --oversubscribe --allow-run-as-root"

enum { LINE_BYTES = 2048 };

static char wrapper[LINE_BYTES / 4];

void command_wrap(const char *words)
{
    snprintf(wrapper, sizeof wrapper, "%s", words);
}

int shell(const char *format, ...)
{
    char line[LINE_BYTES];
    va_list args;
    va_start(args, format);
    vsnprintf(line, sizeof line, format, args);
    va_end(args);

    char self[PATH_MAX];
    assert_non_null(realpath("/proc/self/exe", self));
    setenv("TESTS", dirname(self), 1);
    char script[2 * LINE_BYTES];
    snprintf(script, sizeof script,
             "YOKE=\"$TESTS/../yoke\"; MPIRUN='timeout -k 5 100 " MPIRUN "'; (%s) >out 2>err",
             line);
    const int status = system(script);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

[[gnu::format(printf, 2, 0)]] static const json_t *run_under(const char *launcher,
                                                             const char *format, va_list args)
{
    static json_t *report;
    char arguments[LINE_BYTES];
    vsnprintf(arguments, sizeof arguments, format, args);
    const int status =
        shell("%s %s \"$YOKE\" %s --quiet --report report.json", launcher, wrapper, arguments);
    if (status != 0 || read_file("out")[0] || read_file("err")[0])
        FAIL("yoke %s: status %d: %s", arguments, status, read_file("err"));
    json_decref(report);
    report = json_load_file("report.json", 0, nullptr);
    assert_non_null(report);
    return report;
}

const json_t *run_app(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const json_t *report = run_under("timeout 120", format, args);
    va_end(args);
    return report;
}

const json_t *run_ranks(int ranks, const char *format, ...)
{
    char launcher[32];
    snprintf(launcher, sizeof launcher, "$MPIRUN -n %d", ranks);
    va_list args;
    va_start(args, format);
    const json_t *report = run_under(launcher, format, args);
    va_end(args);
    return report;
}

void assert_one_line(const char *part)
{
    assert_string_equal(read_file("out"), "");
    const char *text = read_file("err");
    assert_contains(text, part);
    if (strncmp(text, "yoke: ", 6) != 0 || strchr(text, '\n') != text + strlen(text) - 1)
        FAIL("not one line of the command's: '%s'", text);
}

static double number_of(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    if (!json_is_number(value))
        FAIL("the report has no number '%s'", key);
    return json_number_value(value);
}

double result_of(const json_t *report, const char *key)
{
    return number_of(json_object_get(report, "result"), key);
}

double result_at(const json_t *report, const char *key, int index)
{
    const json_t *value =
        json_array_get(json_object_get(json_object_get(report, "result"), key), (size_t)index);
    assert_non_null(value);
    return json_is_null(value) ? NAN : json_number_value(value);
}

int64_t parameter_of(const json_t *report, const char *key)
{
    return (int64_t)number_of(json_object_get(report, "parameters"), key);
}

double device_value(const json_t *report, int device, const char *key)
{
    return number_of(json_array_get(json_object_get(report, "devices"), (size_t)device), key);
}

const char *main_setup(int index)
{
    static const char *const CPU[] = {"--sched cpu",
                                      "--gpus 0 --cpu-teams 3 --split cpu0=0.2,cpu1=0.5,cpu2=0.3",
                                      "--gpus 0 --cpu-teams 4",
                                      "--gpus 0 --sched dynamic --cpu-teams 2",
                                      "--gpus 0 --sched dmdar",
                                      nullptr};
    static const char *const GPU[] = {"--sched gpu", "--split cpu0=0.4,gpu0=0.6",
                                      "--cpu-teams 2 --sched static", "--sched dynamic", nullptr};
    return (testing_gpu ? GPU : CPU)[index];
}

const char *every_scheduler(int index)
{
    static char options[128];
    const char *unused = testing_gpu ? "cpu" : "gpu";
    const char *name = nullptr;
#ifdef __SANITIZE_ADDRESS__
    if (index > 5) /* StarPU's other policies reach no more of Yoke's code. */
        return nullptr;
#endif
    for (int i = 0; index >= 0 && (name = yoke_scheduler_name(i, nullptr)); i++)
        index -= strcmp(name, unused) != 0;
    if (!name)
        return nullptr;
    snprintf(options, sizeof options, "--sched %s --gpus %d", name, testing_gpu);
    return options;
}

int read_rows(const char *path, int columns, int most_rows, double *values)
{
    FILE *file = fopen(path, "re");
    char line[LINE_BYTES];
    if (!file || !fgets(line, sizeof line, file))
        FAIL("cannot read %s", path);
    int rows = 0;
    for (; fgets(line, sizeof line, file); rows++) {
        assert_true(rows < most_rows);
        char *at = line;
        for (int c = 0; c < columns; c++) {
            *values++ = strtod(at, &at);
            assert_int_equal(*at++, c + 1 < columns ? ',' : '\n');
        }
    }
    fclose(file);
    return rows;
}

const char *reference_folder(const char *name)
{
    static char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", getenv("YOKE_REFERENCE_DATA") ?: "", name);
    if (access(path, R_OK) != 0)
        skip();
    return path;
}
