#include "apps/phylo/newick.h"

#include <stdlib.h>

/* A node, with port 0 free for the branch above it; or -1 for nothing yet. */
struct subtree {
    int node;
    double length;
};

struct parse {
    struct tree_reader *reader;
    struct tree *tree;
    int depth, inner, tips;
};

static yoke_status find_taxon(const struct tree_reader *reader, int *taxon)
{
    const struct scanner *scanner = reader->scanner;
    const json_t *translated = json_object_get(reader->translation, scanner->word);
    if (translated)
        *taxon = (int)json_integer_value(translated);
    else if (reader->numbered)
        *taxon = (int)strtol(scanner->word, nullptr, 10) - 1;
    else
        *taxon = alignment_find(reader->alignment, scanner->word);
    SCAN_REQUIRE(scanner, *taxon >= 0 && *taxon < reader->alignment->count,
                 "'%.80s' is not a taxon of the alignment", scanner->word);
    return YOKE_OK;
}

static yoke_status read_tip(struct parse *parse, struct subtree *tip)
{
    struct scanner *scanner = parse->reader->scanner;
    YOKE_TRY(scan_word(scanner, "(),:;"));
    YOKE_TRY(find_taxon(parse->reader, &tip->node));
    SCAN_REQUIRE(scanner, parse->tree->nodes[tip->node].next[0] == -1, "the tree has '%.80s' twice",
                 scanner->word);
    parse->tree->nodes[tip->node].next[0] = 0;
    parse->tips++;
    return YOKE_OK;
}

/* Only the root's branch may lack one. */
static yoke_status read_length(struct parse *parse, struct subtree *subtree)
{
    struct scanner *scanner = parse->reader->scanner;
    if (!scan_take(scanner, ':')) {
        SCAN_REQUIRE(scanner, parse->depth == 0, "a branch of the tree has no length");
        return YOKE_OK;
    }
    double length = 0;
    YOKE_TRY(scan_word(scanner, PUNCTUATION));
    YOKE_TRY(scan_as_number(scanner, "a branch length", &length));
    SCAN_REQUIRE(scanner, length >= 0 && length <= 1e100, "the branch length %g is out of range",
                 length);
    subtree->length += length;
    return YOKE_OK;
}

static void add_to_open(struct parse *parse, struct subtree subtree)
{
    struct subtree *open = &parse->reader->open[parse->depth - 1];
    if (open->node >= 0) {
        const int inner = parse->inner++;
        tree_connect(parse->tree, inner, 1, open->node, 0, open->length);
        tree_connect(parse->tree, inner, 2, subtree.node, 0, subtree.length);
        subtree = (struct subtree){inner, 0};
    }
    *open = subtree;
}

/* Up to a tip, and then through any brackets that close after it. */
static yoke_status read_tip_and_brackets(struct parse *parse)
{
    struct tree_reader *reader = parse->reader;
    struct scanner *scanner = reader->scanner;
    while (scan_take(scanner, '(')) {
        SCAN_REQUIRE(scanner, parse->depth < 4 * parse->tree->taxa,
                     "the tree is nested too deeply for its taxa");
        POOL_GROW(scanner->pool, reader->open, parse->depth + 1);
        reader->open[parse->depth++].node = -1;
    }
    struct subtree subtree = {};
    YOKE_TRY(read_tip(parse, &subtree));
    for (;;) {
        YOKE_TRY(read_length(parse, &subtree));
        if (parse->depth == 0)
            return YOKE_OK;
        add_to_open(parse, subtree);
        if (scan_take(scanner, ','))
            return YOKE_OK;
        YOKE_TRY(scan_expect(scanner, ')'));
        subtree = reader->open[--parse->depth];
        const char next = scan_peek(scanner, false);
        if (next && next != ':' && next != ';' && next != ',' && next != ')')
            YOKE_TRY(scan_word(scanner, "(),:;")); /* a label or a support value */
    }
}

static yoke_status read_newick(struct tree_reader *reader, struct tree *tree)
{
    struct parse parse = {reader, tree, .inner = tree->taxa};
    for (int tip = 0; tip < tree->taxa; tip++)
        tree->nodes[tip].next[0] = -1;
    do
        YOKE_TRY(read_tip_and_brackets(&parse));
    while (parse.depth > 0);
    for (int tip = 0; parse.tips < tree->taxa; tip++)
        SCAN_REQUIRE(reader->scanner, tree->nodes[tip].next[0] >= 0, "the tree lacks '%.80s'",
                     reader->alignment->taxa[tip].name);
    const struct node root = tree->nodes[tree_nodes(tree->taxa)];
    tree_connect(tree, root.next[1], 0, root.next[2], 0, root.lengths[1] + root.lengths[2]);
    return scan_peek(reader->scanner, false) ? scan_expect(reader->scanner, ';') : YOKE_OK;
}

static yoke_status read_translation(struct tree_reader *reader)
{
    struct scanner *scanner = reader->scanner;
    reader->translation = reader->translation ?: json_object();
    do {
        YOKE_TRY(scan_word(scanner, ",;"));
        const char *label = pool_format(scanner->pool, "%s", scanner->word);
        int taxon = 0;
        YOKE_TRY(scan_word(scanner, ",;"));
        YOKE_TRY(find_taxon(&(struct tree_reader){scanner, reader->alignment, .numbered = false},
                            &taxon));
        REQUIRE_ROOM(json_object_set_new_nocheck(reader->translation, label, json_integer(taxon)) ==
                     0);
    } while (scan_take(scanner, ',') && scan_peek(scanner, false) != ';');
    return scan_expect(scanner, ';');
}

static yoke_status pass_name(const struct tree_reader *reader)
{
    struct scanner *scanner = reader->scanner;
    while (scan_peek(scanner, false) && !scan_take(scanner, '=')) {
        SCAN_REQUIRE(scanner, reader->begun || *scanner->at != '(',
                     "a tree's name needs '=' after it; put a title in [ ]");
        YOKE_TRY(scan_word(scanner, PUNCTUATION));
    }
    return YOKE_OK;
}

/* Outside a block, it would be a title, and passing it would take the first tree too. */
static yoke_status pass_command(struct tree_reader *reader)
{
    struct scanner *scanner = reader->scanner;
    reader->begun |= scan_is(scanner, "begin");
    SCAN_REQUIRE(scanner, reader->begun, "'%.40s' is not part of a tree; put a title in [ ]",
                 scanner->word);
    return scan_past_command(scanner);
}

yoke_status tree_reader_next(struct tree_reader *reader, struct tree *tree, bool *found)
{
    struct scanner *scanner = reader->scanner;
    while (scan_peek(scanner, false) && *scanner->at != '(') {
        YOKE_TRY(scan_word(scanner, PUNCTUATION));
        if (scan_is(scanner, "translate"))
            YOKE_TRY(read_translation(reader));
        else if (scan_is(scanner, "tree") || scan_is(scanner, "utree"))
            YOKE_TRY(pass_name(reader));
        else if (!scan_is(scanner, "#nexus") && !scan_is(scanner, ";"))
            YOKE_TRY(pass_command(reader));
    }
    *found = *scanner->at == '(';
    return *found ? read_newick(reader, tree) : YOKE_OK;
}

void tree_reader_close(struct tree_reader *reader)
{
    json_decref(reader->translation);
}
