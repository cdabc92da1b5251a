#include "runtime/reduce.h"

#include "runtime/link.h"

static starpu_data_handle_t buffer_of(yoke_array *scalar, struct parcel *parcel, int index)
{
    return parcel_buffer(scalar->domain->runtime, parcel, index, scalar->item_size);
}

/* A rank's only piece reduces straight into the scalar. */
struct place reduce_use(const yoke_domain *domain, int part, yoke_array *scalar,
                        enum starpu_data_access_mode mode)
{
    if (domain->pieces == 1)
        return array_use(scalar, 0, 0, ZONE_ALL, mode);
    return job_use(domain->runtime, buffer_of(scalar, &scalar->partials, part), mode);
}

static struct op *add_op(const yoke_array *scalar, enum op_kind kind, yoke_access reduction,
                         struct place into)
{
    struct op *op = job_add(scalar->domain->runtime, kind);
    op->bytes = scalar->item_size;
    op->reduction = reduction;
    op->view_count = 1;
    op->places[0] = into;
    return op;
}

static void add_combine(const yoke_array *scalar, yoke_access reduction, struct place into,
                        struct place from)
{
    struct op *op = add_op(scalar, OP_COMBINE, reduction, into);
    op->places[op->view_count++] = from;
}

void reduce_begin(const yoke_domain *domain, int part, yoke_array *scalar, yoke_access reduction)
{
    add_op(scalar, OP_RESET, reduction, reduce_use(domain, part, scalar, STARPU_W));
}

static void combine_pieces(const yoke_domain *domain, yoke_array *scalar, yoke_access reduction)
{
    domain_begin_job(scalar->domain, 0, nullptr, (size_t)domain->pieces, nullptr);
    const struct place sum = array_use(scalar, 0, 0, ZONE_ALL, STARPU_W);
    add_op(scalar, OP_RESET, reduction, sum);
    for (int part = 0; part < domain->part_count; part++)
        if (domain->cut[part].count > 0)
            add_combine(scalar, reduction, sum, reduce_use(domain, part, scalar, STARPU_R));
    job_submit(domain->runtime, 1);
}

/* Up a binomial tree to rank 0, and down again, so that every rank has the same bits. A rank's
 * children are 1, 2, 4, ... above it, as far as its own lowest set bit. */
static void combine_ranks(yoke_array *scalar, yoke_access reduction)
{
    yoke_runtime *runtime = scalar->domain->runtime;
    starpu_data_handle_t value = scalar->store.parts[0].data;
    const int rank = group_rank();
    int children = 0;
    while (!(rank >> children & 1) && rank + (1 << children) < group_size()) {
        link_receive(runtime, buffer_of(scalar, &scalar->summands, children),
                     rank + (1 << children));
        children++;
    }
    if (children > 0) {
        domain_begin_job(scalar->domain, 0, nullptr, (size_t)children, nullptr);
        const struct place sum = array_use(scalar, 0, 0, ZONE_ALL, STARPU_RW);
        for (int child = 0; child < children; child++)
            add_combine(scalar, reduction, sum,
                        job_use(runtime, buffer_of(scalar, &scalar->summands, child), STARPU_R));
        job_submit(runtime, 1);
    }
    if (rank > 0) {
        const int parent = rank & (rank - 1);
        link_send(runtime, value, parent);
        link_receive(runtime, value, parent);
    }
    while (children-- > 0)
        link_send(runtime, value, rank + (1 << children));
}

void reduce_finish(const yoke_domain *domain, yoke_array *scalar, yoke_access reduction)
{
    if (domain->pieces != 1)
        combine_pieces(domain, scalar, reduction);
    if (!domain->spec.whole && group_size() > 1)
        combine_ranks(scalar, reduction);
}
