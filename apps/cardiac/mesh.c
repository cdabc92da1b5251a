#include "apps/cardiac/mesh.h"

#include <math.h>
#include <string.h>

enum { OCTANTS = 8, STAR = 1 + 2 * AXES, CUBE = 27, CENTRE = 13 };

static const int CUBE_STRIDES[AXES] = {1, 3, 9};

/* ---- Numbering ---- */

/* The voxel some steps away from a place; -1 outside the box. */
static int64_t voxel_beside(const struct voxels *voxels, const int64_t place[AXES],
                            const int steps[AXES])
{
    int64_t voxel = 0;
    for (int axis = AXES - 1; axis >= 0; axis--) {
        const int64_t at = place[axis] + steps[axis];
        if (at < 0 || at >= voxels->size[axis])
            return -1;
        voxel = voxel * voxels->size[axis] + at;
    }
    return voxel;
}

static void sort_axes(const int64_t size[AXES], int order[AXES])
{
    for (int axis = 0; axis < AXES; axis++) {
        int rank = 0;
        for (int other = 0; other < AXES; other++)
            rank += size[other] < size[axis] || (size[other] == size[axis] && other < axis);
        order[rank] = axis;
    }
}

/* Diagonal links are needed only where fibres cross the axes. */
static void choose_directions(struct mesh *mesh)
{
    const struct heart *heart = mesh->heart;
    const struct fibres *fibres = &heart->fibres;
    for (int cell = 0; cell < CUBE; cell++) {
        const int steps[AXES] = {cell % 3 - 1, cell / 3 % 3 - 1, cell / 9 - 1};
        int moves = 0;
        bool fits = true;
        bool oblique = heart->diffusivity[0] != heart->diffusivity[1];
        for (int axis = 0; axis < AXES; axis++) {
            moves += steps[axis] != 0;
            fits &= !steps[axis] || heart->regions.size[axis] > 1;
            oblique &= !steps[axis] || fibres->field || fibres->direction[axis] != 0 ||
                       (fibres->turning && axis < 2);
        }
        if (fits && (moves == 1 || (moves == 2 && oblique)))
            memcpy(mesh->directions[mesh->links++], steps, sizeof steps);
    }
}

/* Links to nodes that are already numbered are enough, since each has its reverse. */
static void number_node(struct mesh *mesh, const int64_t place[AXES])
{
    const struct voxels *regions = &mesh->heart->regions;
    const int64_t voxel = voxel_beside(regions, place, (int[AXES]){});
    if (regions->at[voxel] == EMPTY)
        return;
    for (int l = 0; l < mesh->links; l++) {
        const int64_t other = voxel_beside(regions, place, mesh->directions[l]);
        if (other >= 0 && mesh->nodes[other] >= 0 && mesh->count - mesh->nodes[other] > mesh->reach)
            mesh->reach = mesh->count - mesh->nodes[other];
    }
    mesh->nodes[voxel] = (int32_t)mesh->count;
    mesh->voxels[mesh->count++] = (int32_t)voxel;
}

yoke_status mesh_create(struct mesh *mesh, struct pool *pool, const struct heart *heart)
{
    const struct voxels *regions = &heart->regions;
    const int64_t all = voxels_count(regions);
    int64_t tissue = 0;
    for (int64_t voxel = 0; voxel < all; voxel++)
        tissue += regions->at[voxel] != EMPTY;
    YOKE_REQUIRE(tissue > 0, YOKE_ERR_INPUT, "the mask and the regions leave no tissue");
    *mesh = (struct mesh){.heart = heart};
    POOL_NEW(pool, mesh->nodes, all);
    POOL_NEW(pool, mesh->voxels, tissue);
    memset(mesh->nodes, -1, (size_t)all * sizeof *mesh->nodes);
    choose_directions(mesh);

    int order[AXES] = {};
    int64_t at[AXES];
    sort_axes(regions->size, order);
    for (at[order[2]] = 0; at[order[2]] < regions->size[order[2]]; at[order[2]]++)
        for (at[order[1]] = 0; at[order[1]] < regions->size[order[1]]; at[order[1]]++)
            for (at[order[0]] = 0; at[order[0]] < regions->size[order[0]]; at[order[0]]++)
                number_node(mesh, at);
    return YOKE_OK;
}

/* ---- Links ---- */

/* All that a node's links depend on. Neighbours often have the same, and so the same links. */
struct surroundings {
    enum { TISSUE, VOID, BEYOND } cube[CUBE]; /* the last is past a face on which nodes lie */
    double fibres[STAR][AXES];                /* of the node, and then its neighbours */
    double couplings[STAR];
};

struct row {
    double weights[CUBE], volume;
};

static int star_cell(int member)
{
    return member == 0 ? CENTRE : CENTRE + (member % 2 ? -1 : 1) * CUBE_STRIDES[(member - 1) / 2];
}

static void survey(const struct heart *heart, const int64_t place[AXES], int64_t voxels[CUBE],
                   struct surroundings *out)
{
    memset(out, 0, sizeof *out);
    for (int cell = 0; cell < CUBE; cell++) {
        voxels[cell] = voxel_beside(&heart->regions, place,
                                    (int[]){cell % 3 - 1, cell / 3 % 3 - 1, cell / 9 - 1});
        out->cube[cell] = voxels[cell] < 0 ? (heart->labels ? VOID : BEYOND)
                          : heart->regions.at[voxels[cell]] == EMPTY ? VOID
                                                                     : TISSUE;
    }
    for (int member = 0; member < STAR; member++) {
        const int64_t voxel = voxels[star_cell(member)];
        if (out->cube[star_cell(member)] != TISSUE)
            continue;
        heart_fibre(heart, voxel, out->fibres[member]);
        out->couplings[member] = heart->couplings[heart->regions.at[voxel]];
    }
}

static void make_tensor(const struct heart *heart, const double fibre[AXES], double coupling,
                        double out[AXES][AXES])
{
    const double *diffusivity = heart->diffusivity;
    const double length = fibre[0] * fibre[0] + fibre[1] * fibre[1] + fibre[2] * fibre[2];
    const double excess = length > 0 ? (diffusivity[0] - diffusivity[1]) / length : 0;
    for (int i = 0; i < AXES; i++)
        for (int j = 0; j < AXES; j++)
            out[i][j] = coupling * ((i == j) * diffusivity[1] + excess * fibre[i] * fibre[j]);
}

/* With no neighbour along an axis, the gradient there is whatever lets no current cross. */
static void eliminate(double tensor[AXES][AXES], int axis)
{
    const double pivot[AXES] = {tensor[axis][0], tensor[axis][1], tensor[axis][2]};
    for (int i = 0; i < AXES; i++)
        for (int j = 0; j < AXES; j++)
            tensor[i][j] =
                i == axis || j == axis ? 0 : tensor[i][j] - pivot[i] * pivot[j] / pivot[axis];
}

/* Add what one octant of the node, or of a neighbour that faces it, gives to the node's row. */
static void add_octant(const struct heart *heart, const struct surroundings *around, int member,
                       const int signs[AXES], struct row *row)
{
    const int apex = star_cell(member);
    double tensor[AXES][AXES];
    make_tensor(heart, around->fibres[member], around->couplings[member], tensor);
    for (int axis = 0; axis < AXES; axis++) {
        const int cell = apex + signs[axis] * CUBE_STRIDES[axis];
        if (around->cube[cell] == BEYOND && heart->regions.size[axis] > 1)
            return;
        if (around->cube[cell] != TISSUE)
            eliminate(tensor, axis);
    }
    row->volume += member == 0 ? 1.0 / OCTANTS : 0;
    for (int i = 0; i < AXES; i++)
        for (int j = 0; j < AXES; j++) {
            const double term = signs[i] * signs[j] * tensor[i][j] / OCTANTS;
            const double sign = member == 0 ? 1 : i == (member - 1) / 2 ? -1 : 0;
            row->weights[apex + signs[j] * CUBE_STRIDES[j]] += sign * term;
            row->weights[apex] -= sign * term;
        }
}

static struct row make_row(const struct heart *heart, const struct surroundings *around)
{
    struct row row = {{0}, 0};
    for (int member = 0; member < STAR; member++)
        for (int octant = 0; around->cube[star_cell(member)] == TISSUE && octant < OCTANTS;
             octant++) {
            const int signs[AXES] = {octant & 1 ? 1 : -1, octant & 2 ? 1 : -1, octant & 4 ? 1 : -1};
            if (member == 0 || signs[(member - 1) / 2] == (member % 2 ? 1 : -1))
                add_octant(heart, around, member, signs, &row);
        }
    return row;
}

static uint32_t kind_of(const struct heart *heart, int64_t voxel, const int64_t place[AXES])
{
    uint32_t kind = heart->regions.at[voxel];
    for (int s = 0; s < heart->stimulus_count; s++)
        kind |= (uint32_t)heart_selects(heart, &heart->stimulated[s], voxel, place) << (8 + s);
    return kind;
}

double mesh_wire(const struct mesh *mesh, int64_t item, struct cardiac_wiring *out)
{
    const struct heart *heart = mesh->heart;
    const double area = heart->regions.spacing * heart->regions.spacing;
    struct surroundings around[2];
    struct row row = {{0}, 0};
    double fastest = 0;
    for (int n = 0; n < CARDIAC_BLOCK; n++) {
        const int64_t node = item * CARDIAC_BLOCK + n;
        out->kinds[n] = PLAIN;
        if (node >= mesh->count)
            continue;
        int64_t place[AXES];
        int64_t voxels[CUBE];
        voxels_place(&heart->regions, mesh->voxels[node], place);
        survey(heart, place, voxels, &around[n % 2]);
        /* NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): -0 only costs time */
        if (n == 0 || memcmp(&around[0], &around[1], sizeof *around) != 0)
            row = make_row(heart, &around[n % 2]);
        out->kinds[n] = kind_of(heart, voxels[CENTRE], place);
        out->voxels[n] = mesh->voxels[node];
        out->volumes[n] = (float)row.volume;
        double bound = 0;
        for (int l = 0; l < mesh->links; l++) {
            const int *steps = mesh->directions[l];
            const int cell = CENTRE + steps[0] + 3 * steps[1] + 9 * steps[2];
            const double rate = row.weights[cell] / row.volume / area;
            if (around[n % 2].cube[cell] == TISSUE)
                out->links[l][n] =
                    (struct cardiac_link){(int32_t)(mesh->nodes[voxels[cell]] - node), (float)rate};
            bound += rate + fabs(rate);
        }
        fastest = fmax(fastest, bound);
    }
    return fastest;
}
