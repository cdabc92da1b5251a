/* yoke_app.h: other programs in the command's frame. */
#include "yoke_app.h"

#include "apps/common/frame.h"
#include "apps/common/options.h"

#include <float.h>
#include <math.h>

enum { FIRST_KEY = 0x100 };

static const yoke_app *program;
static struct run *current;

static error_t parse(int key, char *text, struct argp_state *state)
{
    (void)state;
    if (key < FIRST_KEY || key >= FIRST_KEY + YOKE_MAX_PARAMETERS)
        return ARGP_ERR_UNKNOWN;
    const yoke_parameter *parameter = &program->parameters[key - FIRST_KEY];
    const double most = parameter->most != 0 ? parameter->most : DBL_MAX;
    char name[64];
    snprintf(name, sizeof name, "--%s", parameter->name);
    if (parameter->text) {
        *parameter->text = text;
        return 0;
    }
    if (parameter->integer)
        return option_integer(name, text, (int64_t)fmax(parameter->least, -0x1p62),
                              (int64_t)fmin(most, 0x1p62), parameter->integer);
    return option_range(name, text, parameter->least, most, parameter->number);
}

static json_t *value_of(const yoke_parameter *parameter)
{
    json_t *value = parameter->integer  ? json_integer(*parameter->integer)
                    : parameter->number ? json_real(*parameter->number)
                                        : json_string(*parameter->text);
    return value ?: json_null();
}

static yoke_status describe(const yoke_parameter *parameter, int key, char help[256],
                            struct argp_option *out)
{
    YOKE_REQUIRE(!!parameter->integer + !!parameter->number + !!parameter->text == 1,
                 YOKE_ERR_INPUT, "the parameter '%s' needs one of `integer`, `number` and `text`",
                 parameter->name);
    YOKE_REQUIRE(!option_is_shared(parameter->name), YOKE_ERR_INPUT,
                 "every app has --%s already; give the parameter another name", parameter->name);
    json_t *value = value_of(parameter);
    char shown[64] = "";
    json_dumpb(value, shown, sizeof shown - 1, JSON_ENCODE_ANY | JSON_REAL_PRECISION(12));
    snprintf(help, 256, json_is_null(value) ? "%s" : "%s (%s)", parameter->help ?: "", shown);
    json_decref(value);
    *out = (struct argp_option){parameter->name, key, parameter->text ? "TEXT" : "N", 0, help, 0};
    return YOKE_OK;
}

static yoke_status run_program(struct run *run, int argc, char **argv)
{
    YOKE_REQUIRE(program->name && program->run, YOKE_ERR_INPUT,
                 "an app needs a `name` and a `run`");
    run->app = program->name;
    snprintf(run->command, sizeof run->command, "%s", program->name);
    struct argp_option options[YOKE_MAX_PARAMETERS + 1] = {};
    char helps[YOKE_MAX_PARAMETERS][256];
    int count = 0;
    for (; count < YOKE_MAX_PARAMETERS && program->parameters[count].name; count++)
        YOKE_TRY(describe(&program->parameters[count], FIRST_KEY + count, helps[count],
                          &options[count]));
    const struct argp argp = {.options = options, .parser = parse, .doc = program->summary};
    run->options = program->options;
    run->options.scheduler = nullptr; /* --split implies one. */
    YOKE_TRY(options_parse(run, &argp, run, nullptr, argc, argv));
    if (run->helped)
        return YOKE_OK;

    run->parameters = json_object();
    for (const yoke_parameter *each = program->parameters; each < program->parameters + count;
         each++) {
        json_object_set_new(run->parameters, each->name, value_of(each));
        YOKE_TRY(run_protect(run, each->text ? *each->text : nullptr));
    }
    run->options.scheduler = run->options.scheduler ?: program->options.scheduler;
    YOKE_TRY(run_start(run));
    current = run;
    const yoke_status status = program->run(run->runtime);
    current = nullptr;
    return status == YOKE_OK ? run_finish(run) : status;
}

int yoke_main(const yoke_app *app, int argc, char **argv)
{
    program = app;
    return frame_main(app->name ?: "yoke", run_program, argc, argv);
}

yoke_status yoke_result(const char *key, double value, double tolerance)
{
    YOKE_REQUIRE(current, YOKE_ERR_INPUT, "yoke_result is for the `run` of yoke_main");
    return run_result(current, key, value, tolerance);
}

void yoke_rate(double work, const char *unit)
{
    if (current) {
        current->work = work;
        current->unit = unit;
    }
}
