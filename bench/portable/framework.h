/* What a framework gives the drivers: memory on its device, and the loops. */
#ifndef PORTABLE_FRAMEWORK_H
#define PORTABLE_FRAMEWORK_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/** One way to launch the loops. The driver tries each, and times the fastest. */
struct shape {
    int x, y, z; /**< a tile of cells; on a plane it is x by y * z */
    int lanes;   /**< threads that share an atom, of the TEAM in a team */
    int threads; /**< OpenMP's limit for a team: an index into its table */
};

enum { TEAM = 128 };

/* The pointers in these are to the device's memory. arithmetic.h has the layouts. */

struct heat {
    int nx, ny, nz;
    double *modes, *u, *next;
};

struct atoms {
    int count;
    double cutoff2, kick, drift;
    double *box, *places, *next, *velocities;
};

struct flow {
    int n;
    double spacing, viscosity, step;
    double *f, *psi, *next;
};

/** A matrix in compressed rows, and the vectors of the NAS benchmark's specification. */
struct krylov {
    int rows;
    int *starts, *columns;
    double *values;
    double *x, *z, *r, *p, *q;
};

struct cg_loops {
    /** x = scale z, z = 0, r = p = x. Returns r.r. */
    double (*restart)(struct krylov, double scale, struct shape);
    /** q = A p. Returns p.q. */
    double (*multiply)(struct krylov, struct shape);
    /** z += alpha p, r -= alpha q. Returns r.r. */
    double (*descend)(struct krylov, double alpha, struct shape);
    /** p = r + beta p. */
    void (*turn)(struct krylov, double beta, struct shape);
    /** Returns |p - q|^2, for the driver to call with x as p. */
    double (*distance)(struct krylov, struct shape);
    /** Returns p.q, likewise with other vectors. */
    double (*dot)(struct krylov, struct shape);
};

/** Loops run in order, and may return before they are done. Any failure ends the program. */
struct framework {
    const char *name;
    bool gpu;
    /** Returns the device's name. With `gpu`, fails rather than use the host. */
    const char *(*open)(void);
    void (*close)(void);
    void (*wait)(void);

    /** The memory lasts as long as the device is open. */
    void *(*allocate)(size_t bytes);
    void (*write)(void *array, const void *from, size_t bytes);
    void (*read)(void *to, const void *array, size_t offset, size_t bytes);

    /* Those of a problem that the program lacks are nullptr. */
    void (*heat_start)(struct heat, struct shape);
    void (*heat_update)(struct heat, struct shape);
    /** Sum each atom's force, and move it. */
    void (*lj_step)(struct atoms, struct shape);
    void (*flow_transport)(struct flow, struct shape);
    void (*flow_relax)(struct flow, struct shape);
    const struct cg_loops *cg;
};

/** Each program defines one. */
extern const struct framework FRAMEWORK;

[[noreturn, gnu::format(printf, 1, 2)]] void fail(const char *format, ...);

#ifdef __cplusplus
}
#endif

#endif
