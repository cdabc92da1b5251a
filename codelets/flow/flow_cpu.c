/* Several sweeps are taken on a tile while it is in the cache. Each leaves one more of the rings
 * round it out of date. */
#include "codelets/common/views.h"
#include "codelets/flow/flow_math.h"

#include <string.h>

#define EACH_NODE(last)                                                                            \
    for (int y = 1; y <= (last); y++)                                                              \
        for (int x = 1; x <= (last); x++)
#define FINISH()
#include "codelets/flow/flow_bottom.h"

enum {
    WIDEST = 256,
    TALLEST = 64,
    PITCH = WIDEST + 2 * FLOW_SWEEP_REACH + 8,
    PATCH = PITCH * (TALLEST + 2 * FLOW_SWEEP_REACH)
};

struct box {
    int x, y, end_x, end_y;
};

static int least(int a, int b)
{
    return a < b ? a : b;
}

static int most(int a, int b)
{
    return a > b ? a : b;
}

/* Runs a statement for each row `y` of the call's slice. */
#define EACH_ROW(sheet)                                                                            \
    for (int y = (sheet).first + (int)slice_start(call, call->slice, (sheet).end - (sheet).first), \
             end_of_rows = (sheet).first +                                                         \
                           (int)slice_start(call, call->slice + 1, (sheet).end - (sheet).first);   \
         y < end_of_rows; y++)

CPU_KERNEL(flow_transport)
{
    const struct flow_args args = *(const struct flow_args *)call->args;
    const struct sheet f = sheet_of(call, 0, &args.grid);
    const struct sheet psi = sheet_of(call, 1, &args.grid);
    const struct sheet next = sheet_of(call, 2, &args.grid);
    EACH_ROW (next) {
        const int end = y > 1 && y < args.grid.last ? args.grid.last : 2;
        double *out = node(next, 0, y);
#pragma omp simd
        for (int x = 2; x < end; x++)
            out[x] = transported(&args, *node(f, x, y),
                                 motion_at(&args, node(f, x, y), node(psi, x, y), x, y, false));
        for (int x = 0; x < args.grid.pitch; x = x == 1 ? end : x + 1)
            out[x] = transport_node(&args, f, psi, x, y);
    }
}

CPU_KERNEL(flow_measure)
{
    const struct flow_args *args = call->args;
    const struct sheet f = sheet_of(call, 0, &args->grid);
    const struct sheet psi = sheet_of(call, 1, &args->grid);
    struct flow_measures *measures = call->views[2].data;
    struct flow_measures own = *measures;
    EACH_ROW (f)
        for (int x = 1; is_inner(&args->grid, y) && x <= args->grid.last; x++)
            measure_node(args, node(f, x, y), node(psi, x, y), x, y, &own);
    *measures = own;
}

CPU_KERNEL(flow_derive)
{
    const struct flow_args *args = call->args;
    const struct derived derived = derived_of(call, &args->grid);
    EACH_ROW (derived.omega)
        for (int x = 0; x < args->grid.pitch; x++)
            derive_node(args, &derived, x, y);
}

/* ---- Tiles ---- */

struct tiling {
    struct box all;
    int width, height, across;
    int next, end; /* the call's */
};

/* Sides are even. Small grids get short tiles, so that there are some for each thread. */
static struct tiling tiling_of(const yoke_call *call, struct box all)
{
    const int across = (all.end_x + WIDEST - 1) / WIDEST;
    const int rows = all.end_y - all.y;
    const int64_t strips = (int64_t)across * rows;
    const int height = strips >= 4096 ? TALLEST : strips >= 1024 ? TALLEST / 2 : TALLEST / 4;
    const int count = across * ((rows + height - 1) / height);
    return (struct tiling){all,
                           ((all.end_x + across - 1) / across + 7) / 8 * 8,
                           height,
                           across,
                           (int)slice_start(call, call->slice, count),
                           (int)slice_start(call, call->slice + 1, count)};
}

static bool next_tile(struct tiling *tiling, struct box *out)
{
    out->x = least(tiling->next % tiling->across * tiling->width, tiling->all.end_x);
    out->y = tiling->all.y + tiling->next / tiling->across * tiling->height;
    out->end_x = least(out->x + tiling->width, tiling->all.end_x);
    out->end_y = least(out->y + tiling->height, tiling->all.end_y);
    return tiling->next++ < tiling->end;
}

static struct box box_of(struct sheet sheet)
{
    return (struct box){0, sheet.first, (int)sheet.pitch, sheet.end};
}

/* The inner nodes within `reach` of a tile. */
static struct box near(const struct flow_grid *grid, struct box tile, int reach)
{
    return (struct box){most(tile.x - reach, 1), most(tile.y - reach, 1),
                        least(tile.end_x + reach, grid->last + 1),
                        least(tile.end_y + reach, grid->last + 1)};
}

/* Put a tile and its surroundings in `memory`. Of `from`, only inner nodes are read. */
static struct sheet load_patch(const struct flow_grid *grid, struct box tile, int reach,
                               struct sheet from, double memory[PATCH])
{
    struct sheet patch = {.pitch = PITCH};
    patch.nodes = memory - ((int64_t)(tile.y - reach) * PITCH + tile.x - FLOW_SWEEP_REACH);
    const struct box inner = near(grid, tile, reach);
    const int width = tile.end_x - tile.x + 2 * reach;
    for (int y = tile.y - reach; y < tile.end_y + reach; y++) {
        const bool read = from.nodes && y >= inner.y && y < inner.end_y && inner.x < inner.end_x;
        if (!read || inner.end_x - inner.x < width)
            memset(node(patch, tile.x - reach, y), 0, (size_t)width * sizeof(double));
        if (read)
            memcpy(node(patch, inner.x, y), node(from, inner.x, y),
                   (size_t)(inner.end_x - inner.x) * sizeof(double));
    }
    return patch;
}

static void store_patch(struct box tile, struct sheet patch, struct sheet to)
{
    for (int y = tile.y; y < tile.end_y; y++)
        memcpy(node(to, tile.x, y), node(patch, tile.x, y),
               (size_t)(tile.end_x - tile.x) * sizeof(double));
}

/* Only the finest grid has these, and its walls are a whole spacing away. */
static void sweep_all(struct box box, struct sheet f, struct sheet from, struct sheet to)
{
    for (int y = box.y; y < box.end_y; y++) {
#pragma omp simd
        for (int x = box.x; x < box.end_x; x++)
            *node(to, x, y) = relaxed(*node(f, x, y), around(node(from, x, y), PITCH), 0.25);
    }
}

/* Red and black in turn, of which the last reaches `reach` beyond the tile. */
static void sweep_colours(const struct flow_grid *grid, struct box tile, int sweeps, int reach,
                          struct sheet f, struct sheet psi)
{
    for (int sweep = 0; sweep < sweeps; sweep++) {
        const struct box box = near(grid, tile, reach + sweeps - 1 - sweep);
        const int end = least(box.end_x, grid->last);
        for (int y = box.y; y < box.end_y; y++) {
            const double inverse = inverse_diagonal(grid, 0, y);
            const double *source = node(f, 0, y);
            double *row = node(psi, 0, y);
            int x = box.x + (box.x + y + sweep) % 2;
            for (; x < end; x += 2)
                row[x] = relaxed(source[x], around(row + x, PITCH), inverse);
            if (x < box.end_x)
                row[x] = relaxed(source[x], around(row + x, PITCH), inverse_diagonal(grid, x, y));
        }
    }
}

CPU_KERNEL(flow_relax)
{
    const struct flow_args *args = call->args;
    const struct flow_grid *grid = &args->grid;
    const struct sheet f = sheet_of(call, 0, grid);
    const struct sheet psi = sheet_of(call, 1, grid);
    const struct sheet next = sheet_of(call, 2, grid);
    alignas(64) double memory[2][PATCH];
    struct box tile;
    for (struct tiling tiling = tiling_of(call, box_of(next)); next_tile(&tiling, &tile);) {
        struct sheet patches[2] = {load_patch(grid, tile, args->sweeps, psi, memory[0])};
        if (args->coloured) {
            sweep_colours(grid, tile, args->sweeps, 0, f, patches[0]);
            store_patch(tile, patches[0], next);
            continue;
        }
        patches[1] = load_patch(grid, tile, args->sweeps, (struct sheet){}, memory[1]);
        for (int sweep = 0; sweep < args->sweeps; sweep++)
            sweep_all(near(grid, tile, args->sweeps - 1 - sweep), f, patches[sweep % 2],
                      patches[!(sweep % 2)]);
        store_patch(tile, patches[args->sweeps % 2], next);
    }
}

/* ---- Multigrid ---- */

/* Add a row's weighted residuals to `sums`, whose first is for column `tile.x - 1`. */
static void add_residuals(const struct flow_grid *grid, struct box tile, int y, struct sheet f,
                          struct sheet psi, double sums[])
{
    const struct box box = near(grid, tile, 1);
    const double weight = share(grid, y);
    const double usual = diagonal(grid, 0, y);
    if (weight == 0)
        return;
#pragma omp simd
    for (int x = box.x; x < least(box.end_x, grid->last); x++)
        sums[x + 1 - tile.x] += weight * residual(*node(f, x, y), *node(psi, x, y),
                                                  around(node(psi, x, y), PITCH), usual);
    const int x = grid->last;
    if (x >= box.x && x < box.end_x)
        sums[x + 1 - tile.x] +=
            weight * residual(*node(f, x, y), *node(psi, x, y), around(node(psi, x, y), PITCH),
                              diagonal(grid, x, y));
}

CPU_KERNEL(flow_down)
{
    const struct flow_args *args = call->args;
    const struct flow_grid *grid = &args->grid;
    const struct sheet f = sheet_of(call, 0, grid);
    const struct sheet coarse = sheet_of(call, 1, &args->coarse);
    const struct box all = {0, 2 * coarse.first, 2 * args->coarse.pitch, 2 * coarse.end};
    const double last_share = share(grid, 2 * args->coarse.last + 1);
    alignas(64) double memory[PATCH];
    struct box tile;
    for (struct tiling tiling = tiling_of(call, all); next_tile(&tiling, &tile);) {
        const struct sheet psi =
            load_patch(grid, tile, FLOW_CYCLE_REACH, guess_of(call, 2, args), memory);
        sweep_colours(grid, tile, 2, 2, f, psi);
        for (int y = tile.y; y < tile.end_y; y += 2) {
            double sums[WIDEST + 2] = {};
            for (int row = y - 1; is_inner(grid, y) && row <= y + 1; row++)
                add_residuals(grid, tile, row, f, psi, sums);
            double *out = node(coarse, 0, y / 2);
            for (int x = tile.x / 2; x < tile.end_x / 2; x++) {
                const double *at = sums + (2 * x + 1 - tile.x);
                const double sum =
                    0.5 * at[-1] + at[0] + (x < args->coarse.last ? 0.5 : last_share) * at[1];
                out[x] = is_inner(&args->coarse, x) ? sum : 0;
            }
        }
    }
}

/* Red nodes are relaxed next, which overwrites them, so only black ones need it. */
static void correct(const struct flow_grid *grid, struct box box, struct sheet coarse,
                    struct sheet psi)
{
    for (int y = box.y; y < box.end_y; y++) {
        const double weight = y % 2 ? share(grid, y) : 0.5;
        const int64_t apart = y % 2 ? coarse.pitch : 1;
        const double *from = node(coarse, 0, y / 2);
        double *row = node(psi, 0, y);
        int x = box.x + (box.x + y + 1) % 2;
        for (; x < least(box.end_x, grid->last); x += 2)
            row[x] += weight * (from[x / 2] + from[x / 2 + apart]);
        if (x < box.end_x)
            row[x] += share(grid, x) * share(grid, y) * coarse_around(coarse, x, y);
    }
}

CPU_KERNEL(flow_up)
{
    const struct flow_args *args = call->args;
    const struct flow_grid *grid = &args->grid;
    const struct sheet f = sheet_of(call, 0, grid);
    const struct sheet next = sheet_of(call, 2, grid);
    alignas(64) double memory[PATCH];
    struct box tile;
    for (struct tiling tiling = tiling_of(call, box_of(next)); next_tile(&tiling, &tile);) {
        const struct sheet psi =
            load_patch(grid, tile, FLOW_CYCLE_REACH, guess_of(call, 3, args), memory);
        sweep_colours(grid, tile, 2, 2, f, psi);
        correct(grid, near(grid, tile, 2), sheet_of(call, 1, &args->coarse), psi);
        sweep_colours(grid, tile, 2, 0, f, psi);
        store_patch(tile, psi, next);
    }
}

CPU_KERNEL(flow_bottom)
{
    const struct flow_grid *grid = &((const struct flow_args *)call->args)->grid;
    const struct sheet psi = sheet_of(call, 1, grid);
    struct bottom work = {};
    bottom_solve(&work, ladder_of(grid).grids, sheet_of(call, 0, grid));
    for (int y = psi.first; y < psi.end; y++)
        for (int x = 0; x < grid->pitch; x++)
            *node(psi, x, y) = bottom_result(&work, grid, x, y);
}
