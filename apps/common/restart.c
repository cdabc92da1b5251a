#include "apps/common/restart.h"

#include "apps/common/guard.h"
#include "apps/common/options.h"
#include "apps/common/output.h"

#include <inttypes.h>
#include <sys/stat.h>

static const double DEFAULT_EVERY = 600;

enum { KEY_CHECKPOINT = 0x2000, KEY_EVERY, KEY_RESUME };

static const struct argp_option OPTIONS[] = {
    {"checkpoint", KEY_CHECKPOINT, "FILE", 0,
     "Save the state now and then, on signals and at the end", 0},
    {"checkpoint-every", KEY_EVERY, "SECONDS", 0, "Time between checkpoints (600; 10 for mc3)", 0},
    {"resume", KEY_RESUME, nullptr, 0, "Go on from the checkpoint, if there is one", 0},
    {0}};

static error_t parse(int key, char *text, struct argp_state *state)
{
    struct restart *restart = &((struct run *)state->input)->restart;
    switch (key) {
    case KEY_CHECKPOINT:
        restart->path = text;
        return 0;
    case KEY_EVERY:
        return option_number("--checkpoint-every", text, 1e-3, &restart->every);
    case KEY_RESUME:
        restart->resume = true;
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

const struct argp RESTART_ARGP = {.options = OPTIONS, .parser = parse};

yoke_status restart_check(struct run *run)
{
    struct restart *restart = &run->restart;
    YOKE_REQUIRE(restart->path || (!restart->resume && restart->every == 0), YOKE_ERR_INPUT,
                 "%s needs --checkpoint FILE", restart->resume ? "--resume" : "--checkpoint-every");
    if (!restart->path)
        return YOKE_OK;
    restart->every = restart->every > 0 ? restart->every : DEFAULT_EVERY;
    YOKE_TRY(run_claim(run, "--checkpoint", restart->path));
    struct stat status;
    restart->exists = yoke_rank() == 0 && stat(restart->path, &status) == 0;
    YOKE_REQUIRE(!restart->exists || S_ISREG(status.st_mode), YOKE_ERR_INPUT,
                 "--checkpoint needs a regular file, and %s is not one", restart->path);
    YOKE_REQUIRE(!restart->exists || restart->resume || status.st_size == 0, YOKE_ERR_INPUT,
                 "%s exists; add --resume to go on from it, or remove it to start afresh",
                 restart->path);
    restart->exists &= restart->resume;
    yoke_broadcast(0, &restart->exists, sizeof restart->exists);
    return YOKE_OK;
}

yoke_status restart_load(struct run *run, const struct state *state, int64_t steps, int64_t *step)
{
    const struct restart *restart = &run->restart;
    *step = 0;
    if (!restart->resume)
        return YOKE_OK;
    if (restart->exists)
        YOKE_TRY(checkpoint_load(restart->path, state, steps, step));
    else
        run_note("there is no checkpoint in %s yet; starting afresh", restart->path);
    run->first_step = *step;
    return YOKE_OK;
}

bool restart_is_due(void *restart)
{
    return guard_has_request() || run_clock() >= ((const struct restart *)restart)->due;
}

yoke_status restart_save(struct run *run, const struct state *state, int64_t step)
{
    struct restart *restart = &run->restart;
    double stop = guard_take_request();
    yoke_combine(&stop, 1, YOKE_MAX);
    YOKE_TRY(checkpoint_save(restart->path, state, step));
    restart->due = run_clock() + restart->every;
    run->signal = (int)stop;
    YOKE_REQUIRE(!run->signal, YOKE_ERR_RUN,
                 "stopped at step %" PRId64 "; --resume goes on from %s", step, restart->path);
    return YOKE_OK;
}

static int64_t check_interval(int64_t step)
{
    int64_t interval = 32;
    while (interval < 1024 && 16 * interval <= step)
        interval *= 2;
    return interval;
}

static bool is_foreseen(struct ending ending, int64_t steps)
{
    return ending.every && steps < MOST_STEPS;
}

static yoke_status run_and_save(struct run *run, const struct state *state, yoke_loop *loop,
                                int64_t steps, struct ending ending)
{
    struct restart *restart = &run->restart;
    restart->due = run_clock() + restart->every;
    for (bool ended = false; !ended;) {
        const int64_t step = run->loop_step;
        const int64_t interval = ending.every ?: check_interval(step);
        const int64_t to_check = interval - step % interval;
        int64_t done = 0;
        loop->iterations = ending.check && to_check < steps - step ? to_check : steps - step;
        /* A loop with a goal is expected to go on for as long as it has. */
        loop->more = is_foreseen(ending, steps) ? steps - step - loop->iterations
                     : ending.check             ? step
                                                : 0;
        loop->iterations /= loop->steps ?: 1;
        loop->more /= loop->steps ?: 1;
        YOKE_TRY(yoke_repeat(loop, &done));
        done *= loop->steps ?: 1;
        run->loop_step += done;
        if (ending.check && done == to_check)
            YOKE_TRY(ending.check(ending.context, &ended));
        ended |= run->loop_step == steps;
        double due = restart->path && (ended || restart_is_due(restart));
        if (restart->path)
            yoke_combine(&due, 1, YOKE_MAX);
        if (due > 0)
            YOKE_TRY(restart_save(run, state, run->loop_step));
    }
    return YOKE_OK;
}

yoke_status restart_repeat_until(struct run *run, const struct state *state, yoke_loop loop,
                                 int64_t *step, int64_t steps, struct ending ending)
{
    run->loop_step = *step;
    run->last_step = ending.check && !is_foreseen(ending, steps) ? UNKNOWN_STEPS : steps;
    loop.interrupt = run->restart.path ? restart_is_due : nullptr;
    loop.interrupt_context = &run->restart;
    guard_defer_stops(run->restart.path != nullptr);
    const yoke_status status = run_and_save(run, state, &loop, steps, ending);
    guard_defer_stops(false);
    *step = run->loop_step;
    return status;
}

yoke_status restart_repeat(struct run *run, const struct state *state, yoke_loop loop, int64_t step,
                           int64_t steps)
{
    return restart_repeat_until(run, state, loop, &step, steps, (struct ending){});
}
