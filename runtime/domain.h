/* Domains and their arrays.
 *
 * Each rank holds a span of a domain, which has parts. Under Yoke's cutting schedulers there is one
 * for each device, possibly empty, and its items lie in slabs. Otherwise the parts are tiles, which
 * StarPU stores and moves. */
#ifndef YOKE_DOMAIN_H
#define YOKE_DOMAIN_H

#include "partition/ruler.h"
#include "runtime/parcel.h"
#include "runtime/slab.h"
#include "runtime/spread.h"

/** What lies beside a part, if not another. */
enum { NO_NEIGHBOUR = -1, OTHER_RANK = -2 };

/** The items of a piece that a job touches. Edges border other pieces and are a halo wide. */
enum zone { ZONE_EDGES = 1, ZONE_INTERIOR = 2, ZONE_ALL = 3 };

/** One array in one part. */
struct part {
    struct slab slab;
    char *pinned; /**< a whole array that a GPU has no room for, which all devices use in place */
    /** A tile with room for its halos; or an empty handle that orders the jobs on a team's slab, or
     * on `pinned`. */
    starpu_data_handle_t data;
    starpu_data_handle_t edges;    /**< orders jobs on a slab's edges apart from the rest */
    starpu_data_handle_t faces[2]; /**< copies of the edges, for the neighbours */
    struct parcel blocks[2];       /**< copies of the piece, for pairs, used in turn */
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
    int block;                  /**< which of the two is current */
    struct export_state ghosts; /**< the same on every rank, unlike the two above */
    struct parcel outgoing[2],
        incoming[2]; /**< the span's edges, and those of the ranks beside it */
};

struct yoke_array {
    yoke_domain *domain;
    yoke_array *next;
    size_t item_size; /**< or that of a ragged array's elements */
    int64_t *starts;  /**< nullptr unless it is ragged */
    struct gather *gather;
    double mean_bytes;  /**< of an item */
    double spare_bytes; /**< that a piece may take beyond its grains' mean */
    struct store store;
    struct parcel partials; /**< a whole array's, for each part that reduces into it or writes it */
    struct parcel summands; /**< and for each rank that sends it one */
    int64_t partials_cut;   /**< the `cut_number` that those were sized for */
    struct parcel departures, arrivals; /**< its segments in the ring of ranks */
    int next_arrival;
};

struct yoke_domain {
    yoke_runtime *runtime;
    yoke_domain *next;
    yoke_domain_spec spec; /**< `grain` is raised to cover the halo */
    struct ruler
        *ruler; /**< if items have weights; a "grain" of the cut is then its unit of length */
    yoke_array *arrays;
    bool tiled;
    bool settled;        /**< all its arrays have memory */
    bool pairs;          /**< it has had a task with pairs */
    enum kinds occupied; /**< of the devices with pieces; with several ranks, that may have any */
    int64_t segment;     /**< the most items that visit at once, for pairs */
    double whole_bytes;  /**< the most of whole arrays that one of its tasks has taken */
    struct spread spread;
    struct range span;  /**< this rank's items */
    int64_t version;    /**< changes with this rank's cut; 0 before the first */
    int64_t cut_number; /**< likewise, but no two cuts of any domains have the same */
    int part_count;
    int pieces;  /**< parts that are not empty */
    int slivers; /**< small tiles at the start, one for each team */
    struct range *cut;
    struct line *lines; /**< for each part; a GPU's orders the jobs on its slabs */
    int64_t *grains;    /**< the cut, as the balancer counts */
    struct trip trip;   /**< of a GPU that has it all and must spill; else of depth 0 */
    struct pacer *pacer;
};

/** Grains in the whole domain. */
int64_t domain_grains(const yoke_domain *domain);

/** Multiples of the spec's `grain`, which are the same unless items have weights. */
static inline int64_t domain_item_grains(const yoke_domain *domain)
{
    return cut_grains(domain->spec.count, domain->spec.grain);
}

/** The items in a grain, on average. */
double domain_grain_items(const yoke_domain *domain);

/** The work of some items, with 1 for an average one. */
double domain_weigh(const yoke_domain *domain, struct range items);

/** The grains to ask for, so as to have at most `grains` once they are rounded. */
int64_t domain_safe_grains(const yoke_domain *domain, int64_t grains);

/** Whether a device is of `kinds`, and in the domain's group. */
bool domain_admits(const yoke_domain *domain, int part, enum kinds kinds);

/** Whether one piece on this rank is the whole domain. */
bool domain_is_lone(const yoke_domain *domain);

/** The part that holds such a domain. */
int domain_only_piece(const yoke_domain *domain);

/** Lay grains end to end over a span. Where items have weights, they are rounded first. */
void domain_lay_out(const yoke_domain *domain, struct range span, int count, int64_t grains[],
                    struct range out[]);

/** Likewise for the spread's proposal. */
void domain_lay_out_ranks(yoke_domain *domain);

/** The piece on one side of a part, which may be itself; or NO_NEIGHBOUR or OTHER_RANK. */
int domain_neighbour(const yoke_domain *domain, int part, enum side side);

/** The first item of a piece's edge, and of the halo beyond it. */
int64_t domain_edge(const yoke_domain *domain, int part, enum side side);
int64_t domain_halo(const yoke_domain *domain, int part, enum side side);

/** Begin a job on a part: on its owner, or for a tile wherever the scheduler likes. */
void domain_begin_job(const yoke_domain *domain, int part, const yoke_codelet *codelet, size_t size,
                      struct tally *tally);

/** Count bytes that pass between two parts, if StarPU will not because they share a memory. */
void domain_count_bytes(const yoke_domain *domain, int from, int to, size_t bytes);

/** The most by which a piece's bytes can exceed their share by its grains, even once rounded. */
double array_unevenness(const yoke_array *array);

/** Free the newest array of a domain. */
void array_drop(yoke_domain *domain);

/** Where some items would lie in all of an array, with no halos. */
struct range array_bytes(const yoke_array *array, struct range items);

/** Declare the draft job's access to a zone of a part, and return the place of an item there. */
struct place array_use(yoke_array *array, int part, int64_t item, enum zone zone,
                       enum starpu_data_access_mode mode);

/** For array_use(), in a job that has declared its access already. */
#define DECLARED ((enum starpu_data_access_mode)0)

/** Where some items, with their halos, lie in a slab. */
struct range array_slab_bytes(const yoke_array *array, struct range items);

/** The size of a tile, halos included. */
size_t array_tile_bytes(const yoke_array *array, int part);

#endif
