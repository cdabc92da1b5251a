#include "apps/mc3/moves.h"

#include <math.h>

static const double EXTENSION = 0.5;    /* the chance of going on for one more branch */
static const double JIGGLE = 0.2;       /* of the length of a branch that moves */
static const double STEP_PENALTY = 0.4; /* in the log of a place's chance, for each change more */

struct end {
    int node, port;
};

static bool is_inner(const struct tree *tree, int node)
{
    return node >= tree->taxa;
}

static struct end draw_inner_end(const struct proposal *proposal)
{
    const int end = draw_below(proposal->draws, 3 * (proposal->tree->taxa - 2));
    return (struct end){proposal->tree->taxa + end / 3, end % 3};
}

/* Every tree has as many, so drawing until one is found adds nothing to a ratio. */
static struct end draw_inner_branch(const struct proposal *proposal)
{
    struct end end;
    do
        end = draw_inner_end(proposal);
    while (!is_inner(proposal->tree, proposal->tree->nodes[end.node].next[end.port]));
    return end;
}

static struct end far_end(const struct tree *tree, struct end end)
{
    const int other = tree->nodes[end.node].next[end.port];
    return (struct end){other, tree_port(tree, other, end.node)};
}

/* One of the two other ends at its node. */
static struct end beside(struct end end, int which)
{
    return (struct end){end.node, (end.port + 1 + which) % 3};
}

static double length_at(const struct tree *tree, struct end end)
{
    return tree->nodes[end.node].lengths[end.port];
}

static void join(struct tree *tree, struct end a, struct end b, double length)
{
    tree_connect(tree, a.node, a.port, b.node, b.port, length);
}

static double scale_branch(const struct proposal *proposal, struct end end, double width)
{
    const double log_factor = draw_log_factor(proposal->draws, width);
    tree_set_length(proposal->tree, end.node, end.port,
                    length_at(proposal->tree, end) * exp(log_factor));
    return log_factor;
}

/* ---- Lengths ---- */

double move_branch(const struct proposal *proposal)
{
    const int taxa = proposal->tree->taxa;
    const int end = draw_below(proposal->draws, 2 * tree_branches(taxa));
    return scale_branch(proposal,
                        end < taxa ? (struct end){end, 0}
                                   : (struct end){taxa + (end - taxa) / 3, (end - taxa) % 3},
                        proposal->step);
}

/* Two branches at a node are scaled together, and the node is put anywhere along them. */
double move_node(const struct proposal *proposal)
{
    const struct end first = draw_inner_end(proposal);
    const struct end second = beside(first, 0);
    const double log_factor = draw_log_factor(proposal->draws, proposal->step);
    const double both =
        (length_at(proposal->tree, first) + length_at(proposal->tree, second)) * exp(log_factor);
    const double part = draw_uniform(proposal->draws);
    tree_set_length(proposal->tree, first.node, first.port, both * part);
    tree_set_length(proposal->tree, second.node, second.port, both * (1 - part));
    return 2 * log_factor;
}

double move_tree_length(const struct proposal *proposal)
{
    struct tree *tree = proposal->tree;
    const double log_factor = draw_log_factor(proposal->draws, proposal->step);
    const double factor = exp(log_factor);
    for (struct node *node = tree->nodes; node < tree->nodes + tree_nodes(tree->taxa); node++)
        for (int port = 0; port < 3; port++)
            node->lengths[port] *= factor;
    return tree_branches(tree->taxa) * log_factor;
}

/* ---- Topology ---- */

double move_nni(const struct proposal *proposal)
{
    struct tree *tree = proposal->tree;
    const struct end middle = draw_inner_branch(proposal);
    const struct end a = beside(middle, draw_below(proposal->draws, 2));
    const struct end b = beside(far_end(tree, middle), draw_below(proposal->draws, 2));
    const struct end far[] = {far_end(tree, a), far_end(tree, b)};
    const double lengths[] = {length_at(tree, a), length_at(tree, b)};
    join(tree, b, far[0], lengths[0]);
    join(tree, a, far[1], lengths[1]);
    return scale_branch(proposal, middle, JIGGLE);
}

/* Move a node, with its third branch's subtree, from between `ahead` and `behind` onto the branch
 * that leads on from `target`. The branch ahead goes with it and ends up on the near side, so the
 * same move the other way undoes this one. */
static double regraft(const struct proposal *proposal, struct end ahead, struct end behind,
                      struct end target)
{
    struct tree *tree = proposal->tree;
    const struct end beyond = far_end(tree, target);
    const double moving = length_at(tree, ahead);
    const double split = length_at(tree, target);
    join(tree, far_end(tree, ahead), far_end(tree, behind), length_at(tree, behind));
    join(tree, ahead, target, moving);
    join(tree, behind, beyond, split);
    return scale_branch(proposal, ahead, JIGGLE);
}

/* A walk sets out to an inner neighbour, of which there may be one or two; and must stop at a tip.
 */
static double extend_from(const struct proposal *proposal, struct end pruned)
{
    const struct tree *tree = proposal->tree;
    int way = draw_below(proposal->draws, 2);
    way ^= !is_inner(tree, far_end(tree, beside(pruned, way)).node);
    const struct end ahead = beside(pruned, way);
    const struct end behind = beside(pruned, !way);
    if (!is_inner(tree, far_end(tree, ahead).node))
        return -INFINITY;
    struct end target = ahead;
    do
        target = beside(far_end(tree, target), draw_below(proposal->draws, 2));
    while (is_inner(tree, far_end(tree, target).node) && draw_uniform(proposal->draws) < EXTENSION);

    const int inner_ends =
        is_inner(tree, far_end(tree, behind).node) - is_inner(tree, far_end(tree, target).node);
    return inner_ends * log(2 * (1 - EXTENSION)) + regraft(proposal, ahead, behind, target);
}

double move_extending_spr(const struct proposal *proposal)
{
    return extend_from(proposal, draw_inner_end(proposal));
}

double move_extending_tbr(const struct proposal *proposal)
{
    const struct end cut = draw_inner_branch(proposal);
    const double first = extend_from(proposal, cut);
    const double second = draw_uniform(proposal->draws) < EXTENSION
                              ? extend_from(proposal, far_end(proposal->tree, cut))
                              : 0;
    return first + (isinf(second) ? 0 : second);
}

/* Every other branch is a candidate, the likelier for the fewer changes that it needs. */
double move_parsimony_spr(const struct proposal *proposal)
{
    const struct end pruned = draw_inner_end(proposal);
    struct place *places = nullptr;
    const int count =
        parsimony_score(proposal->parsimony, proposal->tree, pruned.node, pruned.port, &places);
    if (count == 1)
        return -INFINITY;
    int least = places[0].changes;
    for (int i = 1; i < count; i++)
        least = places[i].changes < least ? places[i].changes : least;
    double others = 0;
    for (int i = 0; i < count; i++) {
        places[i].weight = exp(-fmin(STEP_PENALTY * (places[i].changes - least), 200));
        others += i ? places[i].weight : 0;
    }
    int chosen = 1;
    for (double left = others * draw_uniform(proposal->draws);
         chosen + 1 < count && left > places[chosen].weight;)
        left -= places[chosen++].weight;
    double others_then = 0;
    for (int i = 0; i < count; i++)
        others_then += i != chosen ? places[i].weight : 0;

    const struct place *place = &places[chosen];
    return log(places[0].weight / others_then) - log(place->weight / others) +
           regraft(proposal, beside(pruned, place->way), beside(pruned, !place->way),
                   (struct end){place->near, tree_port(proposal->tree, place->near, place->far)});
}
