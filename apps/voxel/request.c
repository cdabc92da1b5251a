#include "apps/voxel/request.h"

#include "apps/common/options.h"
#include "apps/common/restart.h"

#include <math.h>

error_t request_parse(struct request *request, int key, const char *text)
{
    switch (key) {
    case KEY_CASE:
        request->has_case = true;
        return option_choice("--case", text, request->case_names, &request->chosen);
    case KEY_DX:
        return option_number("--dx", text, 1e-6, &request->dx);
    case KEY_DT:
        return option_number("--dt", text, 1e-9, &request->dt);
    case KEY_DURATION:
        return option_number("--duration", text, 1e-9, &request->duration);
    case KEY_STEPS:
        return option_integer("--steps", text, 1, MOST_STEPS, &request->steps);
    case KEY_SAMPLE:
        return option_number("--sample", text, 1e-9, &request->sample);
    case KEY_OUTPUT:
        return field_output_option(&request->output, text, &request->table, request->snapshots);
    case ARGP_KEY_ARG:
        return option_file(text, &request->file);
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

yoke_status request_open(const struct request *request, struct run *run, struct pool *pool,
                         struct document *document)
{
    YOKE_REQUIRE(!request->file || !request->has_case, YOKE_ERR_INPUT,
                 "give either a file or a --case");
    YOKE_REQUIRE(!request->steps || request->duration == 0, YOKE_ERR_INPUT,
                 "give either --steps or --duration");
    YOKE_TRY(restart_check(run));
    YOKE_TRY(field_output_claim(&request->output, run));
    YOKE_TRY(run_claim(run, "--output", request->table));
    YOKE_TRY(run_protect(run, request->file));
    if (request->file)
        return document_open(document, pool, request->file, nullptr);
    return document_open(document, pool, request->case_names[request->chosen],
                         request->case_texts[request->chosen]);
}

int64_t steps_for(double time, double step)
{
    return (int64_t)fmax(1, fmin((double)MOST_STEPS, ceil(time / step * (1 - 1e-12))));
}
