#include "runtime/lower.h"

#include "runtime/collect.h"
#include "runtime/exchange.h"
#include "runtime/gather.h"
#include "runtime/ghosts.h"
#include "runtime/record.h"
#include "runtime/reduce.h"
#include "runtime/ring.h"

#include <string.h>

/* A task on one of its pieces. */
struct piece {
    const yoke_task *task;
    const yoke_access *access;
    int array_count;
    yoke_domain *domain;
    int part;
    struct tally *tally;
};

/* The items that a call meets, for pairs. */
struct visitor {
    int number; /* of the visit */
    int part;   /* or OTHER_RANK */
    int segment;
    struct range items;
};

int task_array_count(const yoke_task *task)
{
    int count = 0;
    while (count < YOKE_MAX_ARRAYS && task->codelet->access[count])
        count++;
    return count;
}

yoke_domain *task_domain(const yoke_task *task)
{
    for (int a = 0; a < task_array_count(task); a++)
        if (!task->arrays[a]->domain->spec.whole)
            return task->arrays[a]->domain;
    return task->arrays[0]->domain;
}

bool task_collects(const yoke_task *task, int a)
{
    return task->codelet->access[a] == YOKE_WRITE && task->arrays[a]->domain->spec.whole &&
           !task_domain(task)->spec.whole;
}

bool task_uses(const yoke_task *task, yoke_access access)
{
    for (int a = 0; a < task_array_count(task); a++)
        if (task->codelet->access[a] == access)
            return true;
    return false;
}

static enum starpu_data_access_mode mode_of(yoke_access access)
{
    return overwrites(access) ? STARPU_W : access == YOKE_UPDATE ? STARPU_RW : STARPU_R;
}

/* ---- The operations of a piece ---- */

static void add_prologue(const struct piece *piece)
{
    for (int a = 0; a < piece->array_count; a++) {
        yoke_array *array = piece->task->arrays[a];
        if (piece->access[a] == YOKE_HALO)
            exchange_unpack_halos(array, piece->part);
        else if (piece->access[a] == YOKE_GATHER)
            gather_unpack(array, piece->part);
        else if (is_reduction(piece->access[a]))
            reduce_begin(piece->domain, piece->part, array, piece->access[a]);
    }
}

static struct visitor itself(const struct piece *piece)
{
    return (struct visitor){.part = piece->part, .items = piece->domain->cut[piece->part]};
}

struct op *lower_call(const yoke_task *task, struct range items, int visit)
{
    const yoke_domain *domain = task_domain(task);
    struct op *op = job_add(domain->runtime, OP_CALL);
    op->call.codelet = task->codelet;
    op->call.first = items.first;
    op->call.count = items.count;
    op->call.total = domain->spec.count;
    op->call.visit = visit;
    op->split = !domain->spec.whole;
    op->grain = domain->spec.grain;
    op->ruler = domain->ruler;
    if (task->codelet->args_size)
        memcpy(op->args, task->args, task->codelet->args_size);
    return op;
}

/* Call the codelet on some of the piece's items. */
static void add_call(const struct piece *piece, struct range items, enum zone zone,
                     struct visitor visitor)
{
    const yoke_domain *domain = piece->domain;
    const yoke_codelet *codelet = piece->task->codelet;
    struct op *op = lower_call(piece->task, items, visitor.number);
    op->view_count = piece->array_count;
    double work = domain_weigh(domain, items);
    /* Only the piece's first job, which has reset the partials, declares no reading of them. */
    const enum starpu_data_access_mode partial =
        visitor.number == 0 && zone != ZONE_INTERIOR ? STARPU_W : STARPU_RW;
    for (int a = 0; a < piece->array_count; a++) {
        yoke_array *array = piece->task->arrays[a];
        const yoke_access access = piece->access[a];
        struct range seen = {0, array->domain->spec.count};
        if (is_reduction(access)) {
            op->places[a] = reduce_use(domain, piece->part, array, partial);
        } else if (task_collects(piece->task, a)) {
            seen = items;
            op->places[a] = collect_use(domain, piece->part, array, items.first, partial);
            op->follows |= 1U << a;
        } else if (access == YOKE_GATHER) {
            seen = gather_window(array, piece->part);
            op->places[a] = gather_use(array, piece->part);
        } else if (array->domain->spec.whole) {
            op->places[a] = array_use(array, 0, 0, ZONE_ALL, mode_of(access));
        } else if (access == YOKE_PAIRS) {
            seen = visitor.items;
            op->places[a] =
                visitor.part == OTHER_RANK
                    ? ring_use(array)
                    : exchange_visitor(array, piece->part, visitor.part, visitor.segment);
            work = domain_weigh(domain, items) * (double)seen.count;
        } else {
            seen = range_elements(array->starts, items);
            op->starts[a] = array->starts;
            /* A later visit, which may be another job, adds to what the first wrote. */
            const bool adds = access == YOKE_WRITE && visitor.number > 0;
            op->places[a] =
                array_use(array, piece->part, items.first, access == YOKE_HALO ? ZONE_ALL : zone,
                          adds ? STARPU_RW : mode_of(access));
            op->follows |= 1U << a;
        }
        op->call.views[a].first = seen.first;
        op->call.views[a].count = seen.count;
        op->call.item_sizes[a] = array->item_size;
    }
    if (!codelet->host) {
        op->work = work;
        op->account = record_account(domain->runtime, codelet)->items;
    }
}

static void add_epilogue(const struct piece *piece)
{
    for (int a = 0; a < piece->array_count; a++)
        if (writes(piece->access[a]))
            exchange_pack(piece->task->arrays[a], piece->part);
}

/* ---- The jobs of a piece ---- */

static void begin(const struct piece *piece)
{
    size_t bytes = 0;
    for (int a = 0; a < piece->array_count; a++)
        bytes += piece->task->arrays[a]->starts ? 0 : piece->task->arrays[a]->item_size;
    domain_begin_job(piece->domain, piece->part, piece->task->codelet,
                     (bytes ?: 1) *
                         (size_t)ceil(domain_weigh(piece->domain, piece->domain->cut[piece->part])),
                     piece->tally);
}

static void submit(const struct piece *piece)
{
    job_submit(piece->domain->runtime, 1);
}

/* The piece meets itself first, while the other blocks travel. An owner takes each of their
 * segments as a job of its own; a tile has too many for that. Returns the number of visits. */
static int lower_whole_piece(const struct piece *piece, bool ends)
{
    const yoke_domain *domain = piece->domain;
    const int others = task_uses(piece->task, YOKE_PAIRS) ? domain->part_count - 1 : 0;
    struct visitor visitor = itself(piece);
    begin(piece);
    add_prologue(piece);
    add_call(piece, domain->cut[piece->part], ZONE_ALL, visitor);
    for (int other = 1; other <= others; other++) {
        visitor.part = (piece->part + other) % domain->part_count;
        for (visitor.segment = 0;
             (visitor.items = exchange_segment(domain, visitor.part, visitor.segment)).count > 0;
             visitor.segment++) {
            if (!domain->tiled) {
                submit(piece);
                begin(piece);
            }
            visitor.number++;
            add_call(piece, domain->cut[piece->part], ZONE_ALL, visitor);
        }
    }
    if (ends)
        add_epilogue(piece);
    submit(piece);
    return visitor.number + 1;
}

/* The other ranks' items come round the ring while this rank's pieces meet each other. */
static void lower_round_ring(struct piece *piece)
{
    const yoke_domain *domain = piece->domain;
    struct tour tour = ring_depart(piece->task, domain);
    int visits[MOST_TILES + MOST_DEVICES];
    for (piece->part = domain->part_count - 1; piece->part >= 0; piece->part--)
        visits[piece->part] = domain->cut[piece->part].count ? lower_whole_piece(piece, false) : 0;
    while (ring_advance(&tour))
        for (piece->part = domain->part_count - 1; piece->part >= 0; piece->part--) {
            if (domain->cut[piece->part].count == 0)
                continue;
            begin(piece);
            for (int a = 0; a < piece->array_count; a++)
                if (piece->access[a] == YOKE_HALO && domain->tiled)
                    exchange_unpack_halos(piece->task->arrays[a], piece->part);
            add_call(piece, domain->cut[piece->part], ZONE_ALL,
                     (struct visitor){visits[piece->part]++, OTHER_RANK, 0, tour.items});
            if (tour.last)
                add_epilogue(piece);
            submit(piece);
        }
}

/* The edges go first, so that the faces travel while the interior is computed. */
static void lower_edges_first(const struct piece *piece)
{
    const yoke_domain *domain = piece->domain;
    const int64_t halo = domain->spec.halo;
    struct range interior = domain->cut[piece->part];
    begin(piece);
    add_prologue(piece);
    for (enum side side = LOW; side <= HIGH; side++) {
        if (domain_neighbour(domain, piece->part, side) == NO_NEIGHBOUR)
            continue;
        interior.count -= halo;
        const int64_t first = side == LOW ? interior.first : interior.first + interior.count;
        interior.first += side == LOW ? halo : 0;
        add_call(piece, (struct range){first, halo}, ZONE_EDGES, itself(piece));
    }
    add_epilogue(piece);
    submit(piece);

    begin(piece);
    add_call(piece, interior, ZONE_INTERIOR, itself(piece));
    submit(piece);
}

/* It is enough that one side of a cut sends its face early: it then has a whole task's time to
 * answer the other's. A team does that, because a second job costs a GPU more. */
static bool is_among_teams(const struct piece *piece)
{
    const struct device *devices = piece->domain->runtime->devices;
    bool among = devices[piece->part].info.gpu;
    for (enum side side = LOW; side <= HIGH; side++) {
        const int other = domain_neighbour(piece->domain, piece->part, side);
        among &= other == NO_NEIGHBOUR || (other >= 0 && !devices[other].info.gpu);
    }
    return among;
}

static bool gains_from_edges(const struct piece *piece)
{
    const yoke_domain *domain = piece->domain;
    if (domain->tiled || domain_is_lone(domain) || task_uses(piece->task, YOKE_PAIRS) ||
        task_uses(piece->task, YOKE_GATHER) ||
        domain->cut[piece->part].count <= 2 * domain->spec.halo || is_among_teams(piece))
        return false;
    bool faces = task_uses(piece->task, YOKE_HALO);
    for (int a = 0; a < piece->array_count; a++) {
        const struct store *store = &piece->task->arrays[a]->store;
        if (writes(piece->access[a]) &&
            (store->blocks.fresh || gather_packs(piece->task->arrays[a])))
            return false;
        faces |= writes(piece->access[a]) && (store->faces.fresh || store->ghosts.fresh);
    }
    return faces;
}

static struct piece describe(const yoke_task *task, struct tally *tally)
{
    return (struct piece){.task = task,
                          .access = task->codelet->access,
                          .array_count = task_array_count(task),
                          .domain = task_domain(task),
                          .tally = tally};
}

static void lower_pieces(struct piece *piece)
{
    const yoke_domain *domain = piece->domain;
    /* From the last, because the GPUs are there and have the most to do. */
    for (piece->part = domain->part_count - 1; piece->part >= 0; piece->part--) {
        if (domain->cut[piece->part].count == 0)
            continue;
        if (gains_from_edges(piece))
            lower_edges_first(piece);
        else
            lower_whole_piece(piece, true);
    }
}

void lower_task(const yoke_task *task, struct tally *tally)
{
    struct piece piece = describe(task, tally);
    const yoke_domain *domain = piece.domain;
    for (int a = 0; a < piece.array_count; a++)
        exchange_prepare(task->arrays[a], piece.access[a], tally);
    if (task_uses(task, YOKE_PAIRS) && domain->pieces > 0 && domain->spread.owners > 1)
        lower_round_ring(&piece);
    else
        lower_pieces(&piece);
    for (int a = 0; a < piece.array_count; a++) {
        if (is_reduction(piece.access[a]))
            reduce_finish(domain, task->arrays[a], piece.access[a]);
        else if (task_collects(task, a))
            collect_finish(domain, task->arrays[a]);
        else if (writes(piece.access[a]) && task->arrays[a]->store.ghosts.fresh)
            ghosts_trade(task->arrays[a]);
    }
}

void lower_into_draft(const yoke_task *task)
{
    struct piece piece = describe(task, nullptr);
    piece.part = domain_only_piece(piece.domain);
    add_prologue(&piece);
    add_call(&piece, piece.domain->cut[piece.part], ZONE_ALL, itself(&piece));
}

void lower_windows_into_draft(const yoke_domain *domain)
{
    const int part = domain_only_piece(domain);
    domain->runtime->draft.trip = domain->trip;
    for (yoke_array *array = domain->arrays; array; array = array->next) {
        const struct slab *slab = &array->store.parts[part].slab;
        const struct place items = array_use(array, part, 0, ZONE_ALL, STARPU_RW);
        struct op *op = job_add(domain->runtime, OP_WINDOW);
        op->view_count = 2;
        op->places[0] = items;
        op->places[1] = (struct place){.slab = slab->window};
        op->call.item_sizes[0] = array->item_size;
        op->bytes = slab->window_bytes;
    }
}
