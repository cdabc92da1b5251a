#include "apps/phylo/tree.h"

#include <string.h>

yoke_status tree_create(struct tree *tree, struct pool *pool, int taxa)
{
    tree->taxa = taxa;
    POOL_NEW(pool, tree->nodes, tree_nodes(taxa) + 1);
    return YOKE_OK;
}

yoke_status shape_create(struct shape *shape, struct pool *pool, int taxa)
{
    shape->taxa = taxa;
    POOL_NEW(pool, shape->nodes, tree_nodes(taxa));
    POOL_NEW(pool, shape->order, tree_branches(taxa));
    return YOKE_OK;
}

void tree_copy(struct tree *to, const struct tree *from)
{
    memcpy(to->nodes, from->nodes, (size_t)tree_nodes(from->taxa) * sizeof *from->nodes);
}

int tree_port(const struct tree *tree, int from, int to)
{
    const int *next = tree->nodes[from].next;
    return next[0] == to ? 0 : next[1] == to ? 1 : 2;
}

void tree_connect(struct tree *tree, int a, int a_port, int b, int b_port, double length)
{
    tree->nodes[a].next[a_port] = b;
    tree->nodes[b].next[b_port] = a;
    tree->nodes[a].lengths[a_port] = tree->nodes[b].lengths[b_port] = length;
}

void tree_set_length(struct tree *tree, int node, int port, double length)
{
    const int other = tree->nodes[node].next[port];
    tree_connect(tree, node, port, other, tree_port(tree, other, node), length);
}

/* Each tip in turn is added to a random branch, which is found by one of its two ends. */
void tree_randomize(struct tree *tree, struct draws *draws, double length)
{
    const int taxa = tree->taxa;
    for (int tip = 0; tip < 3; tip++)
        tree_connect(tree, tip, 0, taxa, tip, length);
    for (int tip = 3; tip < taxa; tip++) {
        const int end = draw_below(draws, 2 * tree_branches(tip));
        const int node = end < tip ? end : taxa + (end - tip) / 3;
        const int port = end < tip ? 0 : (end - tip) % 3;
        const int other = tree->nodes[node].next[port];
        const int inner = taxa + tip - 2;
        tree_connect(tree, inner, 1, other, tree_port(tree, other, node), length);
        tree_connect(tree, inner, 0, node, port, length);
        tree_connect(tree, inner, 2, tip, 0, length);
    }
}

void tree_hang(const struct tree *tree, int root, struct shape *shape)
{
    struct hanging *nodes = shape->nodes;
    shape->root = root;
    shape->order[0] = tree->nodes[root].next[0];
    nodes[shape->order[0]].tips = root; /* On the way down, `tips` holds the parent. */
    for (int done = 0, found = 1; done < found; done++) {
        const int node = shape->order[done];
        const int up = tree_port(tree, node, nodes[node].tips);
        nodes[node].length = tree->nodes[node].lengths[up];
        for (int k = 0; node >= tree->taxa && k < 2; k++) {
            const int kid = tree->nodes[node].next[(up + 1 + k) % 3];
            nodes[node].kids[k] = shape->order[found++] = kid;
            nodes[kid].tips = node;
        }
    }
    for (int i = tree_branches(tree->taxa) - 1; i >= 0; i--) {
        struct hanging *node = &nodes[shape->order[i]];
        const int a = node->kids[0];
        const int b = node->kids[1];
        node->tips = shape->order[i] < tree->taxa ? 1 : nodes[a].tips + nodes[b].tips;
        if (nodes[a].tips < nodes[b].tips || (nodes[a].tips == nodes[b].tips && a > b)) {
            node->kids[0] = b;
            node->kids[1] = a;
        }
    }
}

/* A step down brings the inner nodes below nearer, and takes the rest further. */
int shape_central_tip(const struct shape *shape, int64_t work[])
{
    const int inner = shape->taxa - 2;
    int best = shape->root;
    work[best] = inner;
    work[shape->order[0]] = 0;
    for (int i = 0; i < tree_branches(shape->taxa); i++) {
        const int node = shape->order[i];
        for (int k = 0; node >= shape->taxa && k < 2; k++) {
            const int kid = shape->nodes[node].kids[k];
            work[kid] = work[node] + inner - INT64_C(2) * (shape->nodes[kid].tips - 1);
        }
        best = node < shape->taxa && work[node] < work[best] ? node : best;
    }
    return best;
}

/* NOLINTBEGIN(misc-no-recursion): no deeper than the taxa, which are limited */
static void print_below(FILE *file, const struct shape *shape, int node);

static void print_kids(FILE *file, const struct shape *shape, int node)
{
    fputc('(', file);
    print_below(file, shape, shape->nodes[node].kids[0]);
    fputc(',', file);
    print_below(file, shape, shape->nodes[node].kids[1]);
}

static void print_below(FILE *file, const struct shape *shape, int node)
{
    if (node >= shape->taxa) {
        print_kids(file, shape, node);
        fprintf(file, "):%.6e", shape->nodes[node].length);
    } else {
        fprintf(file, "%d:%.6e", node + 1, shape->nodes[node].length);
    }
}
/* NOLINTEND(misc-no-recursion) */

void shape_print(FILE *file, const struct shape *shape)
{
    print_kids(file, shape, shape->order[0]);
    fprintf(file, ",%d:%.6e)", shape->root + 1, shape->nodes[shape->order[0]].length);
}
