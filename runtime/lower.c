#include "runtime/lower.h"

#include "runtime/exchange.h"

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

static bool uses(const struct piece *piece, yoke_access access)
{
    for (int a = 0; a < piece->array_count; a++)
        if (piece->access[a] == access)
            return true;
    return false;
}

static enum starpu_data_access_mode mode_of(yoke_access access)
{
    return access == YOKE_WRITE ? STARPU_W : access == YOKE_UPDATE ? STARPU_RW : STARPU_R;
}

/* ---- Reductions ---- */

/* A single piece reduces straight into the scalar. */
static struct place use_partial(const struct piece *piece, yoke_array *scalar,
                                enum starpu_data_access_mode mode)
{
    if (piece->domain->pieces == 1)
        return array_use(scalar, 0, 0, ZONE_ALL, mode);
    return job_use(piece->domain->runtime, array_partial(scalar, piece->part), mode);
}

static struct op *add_reduction(const yoke_array *scalar, enum op_kind kind, yoke_access reduction,
                                struct place into)
{
    struct op *op = job_add(scalar->domain->runtime, kind);
    op->bytes = scalar->item_size;
    op->reduction = reduction;
    op->view_count = 1;
    op->places[0] = into;
    return op;
}

static void combine_partials(const struct piece *piece, yoke_array *scalar, yoke_access reduction)
{
    const yoke_domain *domain = piece->domain;
    domain_begin_job(scalar->domain, 0, NULL, (size_t)domain->pieces, NULL);
    const struct place sum = array_use(scalar, 0, 0, ZONE_ALL, STARPU_W);
    add_reduction(scalar, OP_RESET, reduction, sum);
    for (int part = 0; part < domain->part_count; part++)
        if (domain->cut[part].count > 0) {
            const struct place partial =
                job_use(domain->runtime, array_partial(scalar, part), STARPU_R);
            struct op *op = add_reduction(scalar, OP_COMBINE, reduction, sum);
            op->places[op->view_count++] = partial;
        }
    job_submit(domain->runtime, 1);
}

/* ---- The operations of a piece ---- */

static void add_prologue(const struct piece *piece)
{
    for (int a = 0; a < piece->array_count; a++) {
        yoke_array *array = piece->task->arrays[a];
        if (piece->access[a] == YOKE_HALO)
            exchange_unpack_halos(array, piece->part);
        else if (is_reduction(piece->access[a]))
            add_reduction(array, OP_RESET, piece->access[a], use_partial(piece, array, STARPU_W));
    }
}

/* Call the codelet on some of the piece's items, with visit number `visit` from `visitor`. */
static void add_call(const struct piece *piece, struct range items, enum zone zone, int visit,
                     int visitor)
{
    const yoke_domain *domain = piece->domain;
    const yoke_codelet *codelet = piece->task->codelet;
    struct op *op = job_add(domain->runtime, OP_CALL);
    op->codelet = codelet;
    op->view_count = piece->array_count;
    op->call.first = items.first;
    op->call.count = items.count;
    op->call.total = domain->spec.count;
    op->call.visit = visit;
    if (codelet->args_size)
        memcpy(op->args, piece->task->args, codelet->args_size);

    double work = (double)items.count;
    for (int a = 0; a < piece->array_count; a++) {
        yoke_array *array = piece->task->arrays[a];
        const yoke_access access = piece->access[a];
        struct range seen = {0, array->domain->spec.count};
        if (is_reduction(access)) {
            /* Only the piece's first job, which has reset the partial, declares no reading. */
            const bool opens = visit == 0 && zone != ZONE_INTERIOR;
            op->places[a] = use_partial(piece, array, opens ? STARPU_W : STARPU_RW);
        } else if (array->domain->spec.whole) {
            op->places[a] = array_use(array, 0, 0, ZONE_ALL, mode_of(access));
        } else if (access == YOKE_PAIRS) {
            seen = domain->cut[visitor];
            op->places[a] = exchange_visitor(array, piece->part, visitor);
            work = (double)items.count * (double)seen.count;
        } else {
            seen = items;
            op->places[a] = array_use(array, piece->part, items.first,
                                      access == YOKE_HALO ? ZONE_ALL : zone, mode_of(access));
            op->follows |= 1U << a;
        }
        op->call.views[a].first = seen.first;
        op->call.views[a].count = seen.count;
        op->item_sizes[a] = array->item_size;
    }
    op->split = !domain->spec.whole;
    op->grain = domain->spec.grain;
    domain->runtime->draft.work += work;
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
        bytes += piece->task->arrays[a]->item_size;
    domain_begin_job(piece->domain, piece->part, piece->task->codelet,
                     bytes * (size_t)piece->domain->cut[piece->part].count, piece->tally);
}

static void submit(const struct piece *piece)
{
    job_submit(piece->domain->runtime, 1);
}

/* The piece meets itself first, while the other blocks travel. An owner takes each of those as a
 * job of its own; a tile has too many for that. */
static void lower_whole_piece(const struct piece *piece)
{
    const yoke_domain *domain = piece->domain;
    const int visits = uses(piece, YOKE_PAIRS) ? domain->pieces : 1;
    begin(piece);
    add_prologue(piece);
    for (int visit = 0, visitor = piece->part; visit < visits;
         visitor = (visitor + 1) % domain->part_count) {
        if (domain->cut[visitor].count == 0)
            continue;
        if (visit > 0 && !domain->tiled) {
            submit(piece);
            begin(piece);
        }
        add_call(piece, domain->cut[piece->part], ZONE_ALL, visit++, visitor);
    }
    add_epilogue(piece);
    submit(piece);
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
        if (domain_neighbour(domain, piece->part, side) < 0)
            continue;
        interior.count -= halo;
        const int64_t first = side == LOW ? interior.first : interior.first + interior.count;
        interior.first += side == LOW ? halo : 0;
        add_call(piece, (struct range){first, halo}, ZONE_EDGES, 0, piece->part);
    }
    add_epilogue(piece);
    submit(piece);

    begin(piece);
    add_call(piece, interior, ZONE_INTERIOR, 0, piece->part);
    submit(piece);
}

static bool gains_from_edges(const struct piece *piece)
{
    const yoke_domain *domain = piece->domain;
    if (domain->tiled || domain->pieces == 1 || uses(piece, YOKE_PAIRS) ||
        domain->cut[piece->part].count <= 2 * domain->spec.halo)
        return false;
    bool faces = uses(piece, YOKE_HALO);
    for (int a = 0; a < piece->array_count; a++) {
        const struct store *store = &piece->task->arrays[a]->store;
        if (writes(piece->access[a]) && store->blocks.fresh)
            return false;
        faces |= writes(piece->access[a]) && store->faces.fresh;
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

void lower_task(const yoke_task *task, struct tally *tally)
{
    struct piece piece = describe(task, tally);
    const yoke_domain *domain = piece.domain;
    for (int a = 0; a < piece.array_count; a++)
        exchange_prepare(task->arrays[a], piece.access[a], tally);
    /* From the last, because the GPUs are there and have the most to do. */
    for (piece.part = domain->part_count - 1; piece.part >= 0; piece.part--)
        if (domain->cut[piece.part].count > 0)
            (gains_from_edges(&piece) ? lower_edges_first : lower_whole_piece)(&piece);
    for (int a = 0; domain->pieces > 1 && a < piece.array_count; a++)
        if (is_reduction(piece.access[a]))
            combine_partials(&piece, task->arrays[a], piece.access[a]);
}

void lower_into_draft(const yoke_task *task)
{
    struct piece piece = describe(task, NULL);
    piece.part = domain_only_piece(piece.domain);
    add_prologue(&piece);
    add_call(&piece, piece.domain->cut[piece.part], ZONE_ALL, 0, piece.part);
}
