/* Dynamics by cell and neighbour lists.
 *
 * An iteration takes a fixed number of steps, and then sorts the atoms and lists their neighbours.
 * So no step waits to learn whether the lists still hold. After a stretch of iterations the layers'
 * health shows whether they did, and whether everything had room. If so the state is saved, and if
 * not the stretch is taken again from the one before, with fewer steps to a list or with more room.
 */
#include "apps/lj/layers.h"

#include <math.h>
#include <string.h>

enum { MOST_STEPS_TO_A_LIST = 24, LISTING_STEPS = 3 /* that take as long as a sort and a list */ };
/* The scheduler tries devices and moves cuts between iterations, so the first few are short. */
enum { OPENING_STEPS = 6, OPENING_PERIOD = 2 };
static const double MARGIN = 1.08; /* for an atom that is faster than any so far */

struct cells {
    struct layout layout;
    yoke_array *sums;
    bool begun;
    int period;  /* steps to a list */
    double pace; /* the longest move in a step, lately */
    struct health layers[MOST_CELLS];
};

static void flip(yoke_array *pair[2])
{
    yoke_array *first = pair[0];
    pair[0] = pair[1];
    pair[1] = first;
}

/* These two tasks leave the atoms in the second of each pair. */
static void list_tasks(const struct layout *layout, yoke_array *const places[2], yoke_task out[2])
{
    out[0] = (yoke_task){&neighbours_single.sort,
                         {places[0], layout->motions[0], places[1], layout->motions[1],
                          layout->health, layout->scratch},
                         &layout->grid};
    out[1] = (yoke_task){
        &neighbours_single.list, {places[1], layout->lists, layout->health}, &layout->grid};
}

static yoke_status save(const struct layout *layout)
{
    return yoke_submit(&(yoke_task){&neighbours_single.copy,
                                    {layout->places[0], layout->motions[0], layout->saved_places,
                                     layout->saved_motions, layout->health},
                                    nullptr});
}

static yoke_status restore(struct layout *layout)
{
    YOKE_TRY(yoke_submit(&(yoke_task){&neighbours_single.copy,
                                      {layout->saved_places, layout->saved_motions,
                                       layout->places[0], layout->motions[0], layout->health},
                                      nullptr}));
    yoke_task tasks[2];
    list_tasks(layout, layout->places, tasks);
    flip(layout->places);
    flip(layout->motions);
    YOKE_TRY(yoke_submit(&tasks[0]));
    return yoke_submit(&tasks[1]);
}

static uint32_t greater(uint32_t a, uint32_t b)
{
    return a > b ? a : b;
}

static yoke_status examine(struct cells *cells, struct health *worst)
{
    const int32_t count = cells->layout.grid.cells[2];
    YOKE_TRY(yoke_array_read(cells->layout.health, 0, count, cells->layers));
    *worst = (struct health){};
    for (const struct health *layer = cells->layers; layer < cells->layers + count; layer++)
        *worst = (struct health){greater(worst->atoms, layer->atoms),
                                 greater(worst->packs, layer->packs),
                                 greater(worst->window, layer->window),
                                 greater(worst->travel, layer->travel),
                                 greater(worst->speed2, layer->speed2),
                                 .runaway = layer->runaway > worst->runaway ? layer->runaway
                                                                            : worst->runaway};
    return YOKE_OK;
}

static double float_of(uint32_t bits)
{
    float value = 0;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static bool has_room(const struct grid *grid, const struct health *health)
{
    return (int32_t)health->atoms <= grid->capacity && (int32_t)health->packs <= grid->packs &&
           (int32_t)health->window <= grid->window;
}

/* A pair can be missed only once its atoms have travelled a skin between them. */
static bool lists_held(const struct cells *cells, const struct health *health)
{
    return float_of(health->travel) <= cells->layout.skin / 2;
}

static void revise_period(struct cells *cells, const struct dynamics *dynamics,
                          const struct health *health, int period)
{
    const double seen = fmax(sqrt(float_of(health->speed2)) * dynamics->mover.dt,
                             period > 1 ? float_of(health->travel) / (period - 1) : 0);
    cells->pace = fmax(seen, 0.7 * cells->pace + 0.3 * seen);
    const double moves = cells->layout.skin / 2 / (MARGIN * cells->pace + 1e-300);
    /* It rises only with room to spare, so that it does not go to and fro. */
    if (1 + moves < cells->period || 1 + moves / MARGIN >= cells->period + 1)
        cells->period = (int)fmin(MOST_STEPS_TO_A_LIST, 1 + moves);
}

static yoke_status enlarge(struct cells *cells, struct dynamics *dynamics,
                           const struct health *health)
{
    struct layout larger = cells->layout;
    bool again = false;
    YOKE_TRY(layers_enlarge(&larger, health, &again));
    if (again)
        YOKE_TRY(layers_download(&cells->layout, dynamics, false));
    cells->layout = larger;
    return again ? layers_upload(&cells->layout, dynamics) : YOKE_OK;
}

/* Make the saved state the current one, sorted and listed. */
static yoke_status go_back(struct cells *cells, struct dynamics *dynamics, struct health *health)
{
    for (;;) {
        YOKE_TRY(restore(&cells->layout));
        YOKE_TRY(examine(cells, health));
        dynamics->list_builds++;
        if (has_room(&cells->layout.grid, health))
            return save(&cells->layout);
        YOKE_TRY(enlarge(cells, dynamics, health));
    }
}

static yoke_status open_cells(struct dynamics *dynamics)
{
    struct cells *cells = nullptr;
    POOL_NEW(&dynamics->atoms->pool, cells, 1);
    dynamics->own = cells;
    layers_plan(&cells->layout, dynamics);
    YOKE_TRY(yoke_scalar_create(dynamics->run->runtime, sizeof(struct lj_sums) / sizeof(double),
                                &cells->sums));
    YOKE_TRY(layers_upload(&cells->layout, dynamics));
    struct health health;
    YOKE_TRY(go_back(cells, dynamics, &health));
    cells->period = MOST_STEPS_TO_A_LIST;
    revise_period(cells, dynamics, &health, 1);
    return YOKE_OK;
}

static yoke_status iterate(struct dynamics *dynamics, int period, int64_t iterations, int64_t *done)
{
    const struct layout *layout = &((struct cells *)dynamics->own)->layout;
    const struct lj_args args[] = {{layout->grid, dynamics->force, dynamics->mover, false},
                                   {layout->grid, dynamics->force, dynamics->mover, true}};
    yoke_task tasks[MOST_STEPS_TO_A_LIST + 2];
    yoke_array *places[] = {layout->places[0], layout->places[1]};
    for (int s = 0; s < period; s++, flip(places))
        tasks[s] = (yoke_task){&lj_double.step,
                               {places[0], layout->lists, layout->motions[0], places[1]},
                               &args[s + 1 < period]};
    list_tasks(layout, places, tasks + period);
    yoke_loop loop = {tasks,
                      period + 2,
                      {{layout->motions[0], layout->motions[1]}},
                      .iterations = iterations,
                      .effort = period + LISTING_STEPS,
                      .steps = period};
    if (period % 2 == 0)
        memcpy(loop.swaps[1], places, sizeof places);
    int64_t steps = 0;
    YOKE_TRY(dynamics_repeat(dynamics, loop, &steps));
    dynamics->list_builds += steps / period;
    *done += steps;
    return YOKE_OK;
}

static yoke_status advance(struct dynamics *dynamics, int64_t until)
{
    struct cells *cells = dynamics->own;
    const bool opening = !cells->begun && until - dynamics->step > OPENING_STEPS;
    cells->begun = true;
    const int64_t wanted = opening ? OPENING_STEPS : until - dynamics->step;
    const int period = (int)fmin(cells->period, opening ? OPENING_PERIOD : (double)wanted);
    const int rest = (int)(wanted % period);
    int64_t done = 0;
    YOKE_TRY(iterate(dynamics, period, wanted / period, &done));
    if (rest > 0 && done == wanted - rest)
        YOKE_TRY(iterate(dynamics, rest, 1, &done));
    struct health health;
    YOKE_TRY(examine(cells, &health));
    const bool roomy = has_room(&cells->layout.grid, &health);
    const bool held = lists_held(cells, &health) && !health.runaway;
    if (health.runaway && period == 1) {
        const uint32_t low_bits = ~(uint32_t)(health.runaway >> 32);
        /* Without room some pairs were left out, and they may be the cause. */
        if (roomy)
            return dynamics_runaway(dynamics, (uint32_t)health.runaway - 1,
                                    dynamics->step +
                                        (uint32_t)(low_bits - (uint32_t)dynamics->step));
    }
    if (roomy)
        revise_period(cells, dynamics, &health, period);
    if (roomy && held) {
        dynamics->step += done;
        return save(&cells->layout);
    }
    if (!held && period > 1)
        cells->period = health.runaway ? 1 : cells->period < period ? cells->period : period - 1;
    /* Atoms that have passed through each other say nothing of the room that is needed. */
    if (!roomy && (held || period == 1))
        YOKE_TRY(enlarge(cells, dynamics, &health));
    return go_back(cells, dynamics, &health);
}

static yoke_status measure(struct dynamics *dynamics, struct lj_sums *sums)
{
    const struct cells *cells = dynamics->own;
    const struct layout *layout = &cells->layout;
    const struct lj_args args = {layout->grid, dynamics->force, dynamics->mover, false};
    YOKE_TRY(yoke_submit(&(yoke_task){
        &lj_double.measure,
        {layout->places[0], layout->lists, layout->motions[0], layout->places[1], cells->sums},
        &args}));
    return yoke_array_read(cells->sums, 0, 1, sums);
}

static yoke_status fetch(struct dynamics *dynamics, bool forces)
{
    return layers_download(&((struct cells *)dynamics->own)->layout, dynamics, forces);
}

const struct method BY_CELLS = {open_cells, advance, measure, fetch};
