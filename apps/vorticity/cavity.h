/* The cavity's arrays, and the tasks of one step. */
#ifndef VORTICITY_CAVITY_H
#define VORTICITY_CAVITY_H

#include "apps/common/field.h"
#include "codelets/flow/flow.h"

enum poisson { JACOBI, REDBLACK, MULTIGRID };

enum {
    MOST_NODES = (1 << 17) + 1,
    MOST_GRIDS = 13,
    MOST_SWEEPS = 4000,
    MOST_CYCLES = 32,
    MOST_STEP_TASKS = 1024
};

struct recipe {
    int64_t nodes; /**< on a side, with the walls */
    double reynolds;
    enum poisson poisson;
    int64_t sweeps; /**< in a step; or V-cycles */
    bool steady;    /**< each node takes its own longest step, which only a steady state survives */
    bool derived;   /**< omega, u and v will be wanted */
};

struct level {
    struct flow_args args;
    bool whole;
    yoke_array *f, *psi;
};

/** Its loop points into it, so it must stay in place. */
struct cavity {
    struct level levels[MOST_GRIDS]; /**< from the finest */
    int level_count;
    yoke_array *next_f, *next_psi, *measures;
    yoke_array *omega, *u, *v;
    double time_step;      /**< unless it is steady */
    struct flow_args last; /**< for the last of the tasks that sweep */
    yoke_task tasks[MOST_STEP_TASKS];
    yoke_loop step;
};

/** With the fluid at rest. */
yoke_status cavity_create(struct cavity *cavity, yoke_runtime *runtime,
                          const struct recipe *recipe);

yoke_status cavity_measure(const struct cavity *cavity, struct flow_measures *out);

/** Set omega, u and v. */
yoke_status cavity_derive(const struct cavity *cavity);

/** One of the finest grid's arrays, whose planes are its rows. */
struct field cavity_field(const struct cavity *cavity, const char *name, yoke_array *array);

#endif
