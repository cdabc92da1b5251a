/* yoke cg: its options. */
#include "apps/cg/npb.h"
#include "apps/cg/solve.h"
#include "apps/commands.h"
#include "apps/common/options.h"
#include "apps/common/restart.h"

#include <errno.h>
#include <stdio.h>

static const double USUAL_TOLERANCE = 1e-10, LEAST_TOLERANCE = 1e-100;

struct cg {
    struct npb npb;
    int64_t steps;
    struct request request;
};

enum {
    KEY_CLASS = 0x100,
    KEY_NPB,
    KEY_STEPS,
    KEY_RHS,
    KEY_TOLERANCE,
    KEY_MAX_ITERATIONS,
    KEY_OUTPUT
};

static const struct argp_option OPTIONS[] = {
    {"class", KEY_CLASS, "NAME", 0, "Run the NAS benchmark of class S, W, A, B, C or D (A)", 0},
    {"npb", KEY_NPB, "NA,NONZER,NITER,SHIFT", 0, "Run it at another size", 0},
    {"steps", KEY_STEPS, "N", 0, "Run it for another NITER", 0},
    {"rhs", KEY_RHS, "FILE", 0, "The right-hand side (ones)", 0},
    {"tolerance", KEY_TOLERANCE, "T", 0, "The relative residual to stop at (1e-10)", 0},
    {"max-iterations", KEY_MAX_ITERATIONS, "N", 0,
     "Give up after so many (1000, and 10 for each row)", 0},
    {"output", KEY_OUTPUT, "FILE", 0, "Write the solution, as Matrix Market", 0},
    {0}};

static error_t parse_npb(const char *text, struct npb *npb)
{
    char words[4][32];
    int used = 0;
    if (sscanf(text, "%31[^,],%31[^,],%31[^,],%31[^,]%n", words[0], words[1], words[2], words[3],
               &used) != 4 ||
        text[used])
        return OPTION_ERROR("--npb takes NA,NONZER,NITER,SHIFT, not '%s'", text);
    if (option_integer("--npb's NA", words[0], 1, MOST_ROWS, &npb->rows))
        return EINVAL;
    const int64_t most_nonzer = npb->rows < MOST_NONZER ? npb->rows : MOST_NONZER;
    if (option_integer("--npb's NONZER", words[1], 1, most_nonzer, &npb->nonzer) ||
        option_integer("--npb's NITER", words[2], 1, MOST_STEPS, &npb->iterations))
        return EINVAL;
    return option_number("--npb's SHIFT", words[3], -1e100, &npb->shift);
}

static error_t parse(int key, char *text, struct argp_state *state)
{
    struct cg *cg = state->input;
    struct request *request = &cg->request;
    switch (key) {
    case KEY_CLASS:
        return npb_class(text, &cg->npb)
                   ? 0
                   : OPTION_ERROR("--class is S, W, A, B, C or D, not '%s'", text);
    case KEY_NPB:
        return parse_npb(text, &cg->npb);
    case KEY_STEPS:
        return option_integer("--steps", text, 1, MOST_STEPS, &cg->steps);
    case KEY_RHS:
        request->rhs = text;
        return 0;
    case KEY_TOLERANCE:
        if (option_number("--tolerance", text, LEAST_TOLERANCE, &request->tolerance))
            return EINVAL;
        return request->tolerance < 1 ? 0
                                      : OPTION_ERROR("--tolerance must be under 1, not %s", text);
    case KEY_MAX_ITERATIONS:
        return option_integer("--max-iterations", text, 1, MOST_STEPS, &request->most_iterations);
    case KEY_OUTPUT:
        request->output = text;
        return 0;
    case ARGP_KEY_ARG:
        return option_file(text, &request->matrix);
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static yoke_status check(struct run *run, struct cg *cg)
{
    struct request *request = &cg->request;
    YOKE_REQUIRE(!request->matrix || !(cg->npb.rows || cg->steps), YOKE_ERR_INPUT,
                 "give either a matrix, or the benchmark's --class, --npb or --steps");
    YOKE_REQUIRE(request->matrix ||
                     !(request->rhs || request->tolerance > 0 || request->most_iterations ||
                       request->output || run->restart.path),
                 YOKE_ERR_INPUT,
                 "--rhs, --tolerance, --max-iterations, --output and --checkpoint need a matrix "
                 "from a file");
    if (!cg->npb.rows)
        npb_class("A", &cg->npb);
    cg->npb.iterations = cg->steps ?: cg->npb.iterations;
    request->tolerance = request->tolerance > 0 ? request->tolerance : USUAL_TOLERANCE;
    YOKE_TRY(restart_check(run));
    YOKE_TRY(run_claim(run, "--output", request->output));
    YOKE_TRY(run_protect(run, request->matrix));
    return run_protect(run, request->rhs);
}

yoke_status cg_main(struct run *run, int argc, char **argv)
{
    struct cg cg = {};
    const struct argp argp = {
        .options = OPTIONS,
        .parser = parse,
        .args_doc = "[FILE]",
        .doc = "Solves a symmetric positive definite system from a Matrix Market FILE by "
               "conjugate gradients, or runs the NAS CG benchmark."};
    YOKE_TRY(options_parse(run, &argp, &cg, &RESTART_ARGP, argc, argv));
    if (run->helped)
        return YOKE_OK;
    YOKE_TRY(check(run, &cg));
    YOKE_TRY(run_start(run));
    YOKE_TRY(cg.request.matrix ? solve_run(run, &cg.request) : npb_run(run, &cg.npb));
    return run_finish(run);
}
