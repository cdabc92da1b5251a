/* The finer grids of multigrid share one domain, in which a band has half as many rows on each. So
 * they have the same cut. The coarser ones are whole, and any one device solves them. */
#include "apps/vorticity/cavity.h"

#include <math.h>

enum { LARGEST_WHOLE = 511, MOST_SPLIT = 4, ROW_ALIGNMENT = 8 };

static int pitch_of(int last)
{
    return (last + 2 + ROW_ALIGNMENT - 1) / ROW_ALIGNMENT * ROW_ALIGNMENT;
}

static yoke_status create_sheet(yoke_domain *domain, const struct flow_grid *grid, yoke_array **out)
{
    return yoke_array_create(domain, (size_t)grid->band * (size_t)grid->pitch * sizeof(double),
                             out);
}

/* Each split grid doubles the band, and so the halo. */
static int split_grids(int last)
{
    int count = 1;
    while (count < MOST_SPLIT && last >> count > LARGEST_WHOLE)
        count++;
    return count;
}

static yoke_status add_coarse_grids(struct cavity *cavity, yoke_runtime *runtime,
                                    yoke_domain *domain, int64_t bands, int split)
{
    for (struct level *fine = cavity->levels; !fine->whole || fine->args.grid.last > FLOW_BOTTOM;
         fine++) {
        struct level *coarse = &cavity->levels[cavity->level_count];
        struct flow_grid *grid = &coarse->args.grid;
        *grid = flow_coarsen(&fine->args.grid);
        grid->pitch = pitch_of(grid->last);
        /* The first whole grid is written by a split task, and so has its bands. */
        grid->band = fine->whole ? (grid->last + 3) / 2 * 2 : fine->args.grid.band / 2;
        fine->args.coarse = *grid;
        coarse->whole = cavity->level_count++ >= split;
        if (coarse->whole)
            YOKE_TRY(yoke_domain_create(
                runtime, &(yoke_domain_spec){fine->whole ? 1 : bands, .whole = true}, &domain));
        YOKE_TRY(create_sheet(domain, grid, &coarse->f));
        YOKE_TRY(create_sheet(domain, grid, &coarse->psi));
    }
    return YOKE_OK;
}

static void add_task(struct cavity *cavity, yoke_task task)
{
    cavity->tasks[cavity->step.task_count++] = task;
}

static void add_cycle(struct cavity *cavity, yoke_array *psi, yoke_array *next)
{
    const struct level *top = cavity->levels;
    const struct level *bottom = &cavity->levels[cavity->level_count - 1];
    add_task(
        cavity,
        (yoke_task){&flow_double.down[FLOW_FINEST], {cavity->next_f, top[1].f, psi}, &top->args});
    for (const struct level *level = top + 1; level < bottom; level++)
        add_task(cavity, (yoke_task){&flow_double.down[FLOW_SPLIT + level->whole],
                                     {level->f, level[1].f},
                                     &level->args});
    add_task(cavity, (yoke_task){&flow_double.bottom, {bottom->f, bottom->psi}, &bottom->args});
    for (const struct level *level = bottom - 1; level > top; level--)
        add_task(cavity, (yoke_task){&flow_double.up[FLOW_SPLIT + level->whole][level[1].whole],
                                     {level->f, level[1].psi, level->psi},
                                     &level->args});
    add_task(cavity, (yoke_task){&flow_double.up[FLOW_FINEST][top[1].whole],
                                 {cavity->next_f, top[1].psi, next, psi},
                                 &top->args});
}

static void make_step(struct cavity *cavity, const struct recipe *recipe)
{
    const struct level *top = cavity->levels;
    yoke_array *const psis[] = {top->psi, cavity->next_psi};
    const int sweeps = (int)recipe->sweeps * (recipe->poisson == REDBLACK ? 2 : 1);
    const int passes = recipe->poisson == MULTIGRID ? sweeps : (sweeps - 1) / FLOW_SWEEP_REACH + 1;
    cavity->last = top->args;
    cavity->last.sweeps = (sweeps - 1) % FLOW_SWEEP_REACH + 1;
    cavity->step = (yoke_loop){cavity->tasks, .swaps = {{top->f, cavity->next_f}}};
    add_task(cavity,
             (yoke_task){&flow_double.transport, {top->f, top->psi, cavity->next_f}, &top->args});
    for (int pass = 0; pass < passes; pass++)
        if (recipe->poisson == MULTIGRID)
            add_cycle(cavity, psis[pass % 2], psis[!(pass % 2)]);
        else
            add_task(cavity, (yoke_task){&flow_double.relax,
                                         {cavity->next_f, psis[pass % 2], psis[!(pass % 2)]},
                                         pass + 1 < passes ? &top->args : &cavity->last});
    for (int i = 0; passes % 2 && i < 2; i++)
        cavity->step.swaps[1][i] = psis[i];
}

yoke_status cavity_create(struct cavity *cavity, yoke_runtime *runtime, const struct recipe *recipe)
{
    *cavity = (struct cavity){.level_count = 1};
    struct level *top = cavity->levels;
    const double spacing = 1 / (double)(recipe->nodes - 1);
    const double viscosity = 1 / recipe->reynolds;
    const double step = FLOW_STEP(viscosity, spacing * spacing); /* Nothing outruns the lid. */
    top->args = (struct flow_args){.grid = flow_grid_of((int)recipe->nodes - 2, 1),
                                   .spacing = spacing,
                                   .viscosity = viscosity,
                                   .step = recipe->steady ? 0 : step,
                                   .sweeps = FLOW_SWEEP_REACH,
                                   .coloured = recipe->poisson == REDBLACK,
                                   .guessed = true};
    cavity->time_step = step * spacing * spacing;
    struct flow_grid *grid = &top->args.grid;
    const int split = split_grids(grid->last);
    grid->pitch = pitch_of(grid->last);
    grid->band = recipe->poisson == MULTIGRID ? FLOW_CYCLE_REACH << (split - 1) : FLOW_SWEEP_REACH;

    /* A coarse grid's far wall may be a row further than the finest one's. */
    const int64_t bands = (recipe->nodes + (1 << split) - 1) / grid->band + 1;
    yoke_domain *domain = nullptr;
    YOKE_TRY(yoke_domain_create(runtime, &(yoke_domain_spec){bands, .halo = 1}, &domain));
    yoke_array **const sheets[] = {&top->f,        &top->psi,  &cavity->next_f, &cavity->next_psi,
                                   &cavity->omega, &cavity->u, &cavity->v};
    for (int s = 0; s < (recipe->derived ? 7 : 4); s++)
        YOKE_TRY(create_sheet(domain, grid, sheets[s]));
    if (recipe->poisson == MULTIGRID)
        YOKE_TRY(add_coarse_grids(cavity, runtime, domain, bands, split));
    make_step(cavity, recipe);
    return yoke_scalar_create(runtime, sizeof(struct flow_measures) / sizeof(double),
                              &cavity->measures);
}

yoke_status cavity_measure(const struct cavity *cavity, struct flow_measures *out)
{
    const struct level *top = cavity->levels;
    YOKE_TRY(yoke_submit(
        &(yoke_task){&flow_double.measure, {top->f, top->psi, cavity->measures}, &top->args}));
    return yoke_array_read(cavity->measures, 0, 1, out);
}

yoke_status cavity_derive(const struct cavity *cavity)
{
    const struct level *top = cavity->levels;
    return yoke_submit(&(yoke_task){
        &flow_double.derive, {top->f, top->psi, cavity->omega, cavity->u, cavity->v}, &top->args});
}

struct field cavity_field(const struct cavity *cavity, const char *name, yoke_array *array)
{
    const struct flow_grid *grid = &cavity->levels->args.grid;
    return (struct field){name,           array,       grid->last + 2, 1,
                          grid->last + 2, grid->pitch, sizeof(double), .band = grid->band};
}
