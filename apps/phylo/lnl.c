/* yoke lnl: the likelihood of one tree, with every parameter given. */
#include "apps/commands.h"
#include "apps/common/options.h"
#include "apps/phylo/example.h"
#include "apps/phylo/formats.h"
#include "apps/phylo/gamma.h"
#include "apps/phylo/likelihood.h"
#include "apps/phylo/newick.h"
#include "apps/phylo/plan.h"
#include "apps/phylo/substitution.h"

#include <math.h>
#include <stdlib.h>

struct lnl {
    const char *alignment_path, *tree_path;
    struct substitution_values values;
    struct pool pool;
    struct alignment alignment;
    struct shape shape;
};

enum { KEY_TREE = 0x100, KEY_RATES, KEY_FREQS, KEY_ALPHA, KEY_PINVAR };

static const struct argp_option OPTIONS[] = {
    {"tree", KEY_TREE, "FILE", 0, "The tree with its branch lengths, as Newick or NEXUS", 0},
    {"rates", KEY_RATES, "AC,AG,AT,CG,CT,GT", 0, "Exchangeabilities, on any scale (equal)", 0},
    {"freqs", KEY_FREQS, "A,C,G,T", 0, "Base frequencies (equal)", 0},
    {"alpha", KEY_ALPHA, "A", 0, "The shape of gamma rates in four categories (none)", 0},
    {"pinvar", KEY_PINVAR, "P", 0, "The proportion of invariable sites (0)", 0},
    {0}};

/* They are scaled to add up to 1. Returns their sum before that, or 0 if they are not valid. */
static double parse_shares(const char *text, int count, double least, double values[])
{
    double sum = 0;
    for (int i = 0; i < count; i++) {
        char *end = nullptr;
        sum += values[i] = strtod(text, &end);
        if (end == text || *end != (i + 1 < count ? ',' : '\0') ||
            !(values[i] >= least && sum < 1e100))
            return 0;
        text = end + 1;
    }
    for (int i = 0; i < count; i++)
        values[i] /= sum;
    return sum;
}

static error_t parse(int key, char *text, struct argp_state *state)
{
    struct lnl *lnl = state->input;
    struct substitution_values *values = &lnl->values;
    switch (key) {
    case KEY_TREE:
        lnl->tree_path = text;
        return 0;
    case KEY_RATES:
        if (parse_shares(text, EXCHANGES, 0, values->exchanges) == 0)
            return OPTION_ERROR("--rates takes six numbers with commas, none negative, not '%s'",
                                text);
        return 0;
    case KEY_FREQS:
        if (fabs(parse_shares(text, PRUNING_STATES, 1e-9, values->frequencies) - 1) > 0.0101)
            return OPTION_ERROR("--freqs takes four positive numbers that add up to 1, not '%s'",
                                text);
        return 0;
    case KEY_ALPHA:
        values->categories = 4;
        return option_range("--alpha", text, GAMMA_LEAST_SHAPE, GAMMA_MOST_SHAPE, &values->shape);
    case KEY_PINVAR:
        if (option_number("--pinvar", text, 0, &values->pinvar))
            return EINVAL;
        return values->pinvar >= 1 ? OPTION_ERROR("--pinvar must be under 1, not %s", text) : 0;
    case ARGP_KEY_ARG:
        return option_file(text, &lnl->alignment_path);
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static yoke_status open_input(struct lnl *lnl, const char *path, const char *example,
                              struct scanner *out)
{
    return scanner_open(out, &lnl->pool, path ?: "the example", path ? nullptr : example);
}

static yoke_status read_only_tree(struct lnl *lnl, struct tree_reader *reader)
{
    struct tree tree;
    bool found = false;
    YOKE_TRY(tree_create(&tree, &lnl->pool, lnl->alignment.count));
    YOKE_TRY(shape_create(&lnl->shape, &lnl->pool, tree.taxa));
    YOKE_TRY(tree_reader_next(reader, &tree, &found));
    SCAN_REQUIRE(reader->scanner, found, "there is no tree");
    tree_hang(&tree, 0, &lnl->shape);
    YOKE_TRY(tree_reader_next(reader, &tree, &found));
    SCAN_REQUIRE(reader->scanner, !found, "there is more than one tree");
    return YOKE_OK;
}

static yoke_status load(struct lnl *lnl)
{
    YOKE_REQUIRE(!lnl->alignment_path == !lnl->tree_path, YOKE_ERR_INPUT,
                 "give both an alignment and --tree");
    struct scanner scanner;
    YOKE_TRY(open_input(lnl, lnl->alignment_path, EXAMPLE_ALIGNMENT, &scanner));
    YOKE_TRY(formats_read(&scanner, &lnl->alignment, nullptr, nullptr));
    SCAN_REQUIRE(&scanner, lnl->alignment.sites > 0, "there is no matrix");
    YOKE_TRY(open_input(lnl, lnl->tree_path, EXAMPLE_TREE, &scanner));
    struct tree_reader reader = {.scanner = &scanner, .alignment = &lnl->alignment};
    const yoke_status status = read_only_tree(lnl, &reader);
    tree_reader_close(&reader);
    return status;
}

static yoke_status run_lnl(struct run *run, struct lnl *lnl)
{
    YOKE_TRY(run_protect(run, lnl->alignment_path));
    YOKE_TRY(run_protect(run, lnl->tree_path));
    YOKE_TRY(load(lnl));
    struct patterns patterns;
    YOKE_TRY(patterns_find(&patterns, &lnl->pool, &lnl->alignment, nullptr, 1));
    const int taxa = lnl->alignment.count;
    run->parameters =
        json_pack("{si sI sI}", "taxa", taxa, "sites", (json_int_t)lnl->alignment.sites, "patterns",
                  (json_int_t)patterns.count);
    run->work = (double)patterns.count * (taxa - 2) * (double)lnl->values.categories;
    run->unit = "updates/s";
    YOKE_TRY(run_start(run));

    struct forest forest = {.args = {.trees = 1,
                                     .slots = plan_slots(taxa, false),
                                     .categories = (int)lnl->values.categories}};
    struct likelihood likelihood = {};
    struct substitution substitution = {};
    char *plans = nullptr;
    YOKE_TRY(likelihood_create(&likelihood, run->runtime, &patterns, &forest, 1));
    POOL_NEW(&lnl->pool, plans, forest_plan_bytes(&forest));
    substitution_set(&substitution, &lnl->values);
    plan_make(forest_plan(&forest, plans, 0, 0), &lnl->shape, &substitution.model, nullptr,
              nullptr);

    double result = 0;
    YOKE_TRY(yoke_array_write(forest.plans, 0, 1, plans));
    YOKE_TRY(yoke_submit(&forest.task));
    YOKE_TRY(yoke_array_read(forest.results, 0, 1, &result));
    YOKE_REQUIRE(isfinite(result), YOKE_ERR_RUN,
                 "the likelihood is 0: some site needs a change that "
                 "a branch of length 0, or a rate of 0, forbids");
    YOKE_TRY(run_result(run, "lnl", result, 1e-10 * fabs(result)));
    return run_finish(run);
}

yoke_status lnl_main(struct run *run, int argc, char **argv)
{
    struct lnl lnl = {.values = {{1, 1, 1, 1, 1, 1}, {0.25, 0.25, 0.25, 0.25}, 1, 0, 1, 1}};
    const struct argp argp = {
        .options = OPTIONS,
        .parser = parse,
        .args_doc = "[ALIGNMENT]",
        .doc = "Computes the log-likelihood of a tree. ALIGNMENT is DNA or RNA, as "
               "NEXUS, FASTA or PHYLIP."};
    YOKE_TRY(options_parse(run, &argp, &lnl, nullptr, argc, argv));
    const yoke_status status = run->helped ? YOKE_OK : run_lnl(run, &lnl);
    alignment_close(&lnl.alignment);
    pool_free(&lnl.pool);
    return status;
}
