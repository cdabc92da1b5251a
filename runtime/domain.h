/* Domains and their arrays.
 *
 * A domain has parts. Under Yoke's cutting schedulers there is one for each device, possibly empty,
 * and its items lie in slabs. Otherwise the parts are tiles, which StarPU stores and moves. */
#ifndef YOKE_DOMAIN_H
#define YOKE_DOMAIN_H

#include "runtime/slab.h"

enum side { LOW, HIGH };

/** The items of a piece that a job touches. Edges border other pieces and are a halo wide. */
enum zone { ZONE_EDGES = 1, ZONE_INTERIOR = 2, ZONE_ALL = 3 };

/** One array in one part. */
struct part {
    struct slab slab;
    /** A tile with room for its halos; or, for a slab, an empty handle that orders its jobs. */
    starpu_data_handle_t data;
    starpu_data_handle_t edges;     /**< orders jobs on a slab's edges apart from the rest */
    starpu_data_handle_t faces[2];  /**< copies of the edges, for the neighbours */
    starpu_data_handle_t blocks[2]; /**< copies of the piece, for pairs, used in turn */
};

/** The state of one kind of copy that other pieces read. */
struct export_state {
    bool fresh;
    bool read; /**< since the array was last written; if so, its next writer makes them at once */
};

/** The contents of an array, which a swap exchanges. */
struct store {
    struct part *parts;
    size_t skew; /**< unused bytes at a slab's start, so that arrays fall in different cache sets */
    bool placed; /**< it has memory */
    struct export_state faces, blocks;
    int block; /**< which of the two is current */
};

struct yoke_array {
    yoke_domain *domain;
    yoke_array *next;
    size_t item_size;
    struct store store;
    starpu_data_handle_t *partials; /**< a scalar's, for each part of the domain reduced over */
};

struct yoke_domain {
    yoke_runtime *runtime;
    yoke_domain *next;
    yoke_domain_spec spec; /**< `grain` is raised to cover the halo */
    yoke_array *arrays;
    bool tiled;
    bool settled; /**< all its arrays have memory */
    int part_count;
    int pieces; /**< parts that are not empty */
    struct range *cut;
    int64_t *grains; /**< the cut, as the balancer counts */
    struct pacer *pacer;
};

/** Whether an access writes an array's own items. */
static inline bool writes(yoke_access access)
{
    return access == YOKE_WRITE || access == YOKE_UPDATE;
}

/** The part that holds a domain which is all in one piece. */
int domain_only_piece(const yoke_domain *domain);

/** The piece on one side of a part, which may be itself; or -1 at the end of the domain. */
int domain_neighbour(const yoke_domain *domain, int part, enum side side);

/** Begin a job on a part: on its owner, or for a tile wherever the scheduler likes. */
void domain_begin_job(const yoke_domain *domain, int part, const yoke_codelet *codelet, size_t size,
                      struct tally *tally);

/** Count bytes that pass between two parts, if StarPU will not because they share a memory. */
void domain_count_bytes(const yoke_domain *domain, int from, int to, size_t bytes);

/** Declare the draft job's access to a zone of a part, and return the place of an item there. */
struct place array_use(yoke_array *array, int part, int64_t item, enum zone zone,
                       enum starpu_data_access_mode mode);

/** Where some items, with their halos, lie in a slab. */
struct range array_slab_bytes(const yoke_array *array, struct range items);

/** The size of a tile, halos included. */
size_t array_tile_bytes(const yoke_array *array, int part);

/** The buffer for one part's contribution to a scalar. */
starpu_data_handle_t array_partial(yoke_array *scalar, int part);

#endif
