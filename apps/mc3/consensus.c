#include "apps/mc3/consensus.h"

#include <stdlib.h>

/* A clade of the tree. Number 0 is the root. */
struct branch {
    const struct clade *clade;
    int first_kid, next_sibling; /* or 0 */
};

static bool are_compatible(const struct clade *a, const struct clade *b, int taxa)
{
    uint64_t both = 0;
    uint64_t only_a = 0;
    uint64_t only_b = 0;
    for (int word = 0; word < (taxa + 63) / 64; word++) {
        both |= a->members[word] & b->members[word];
        only_a |= a->members[word] & ~b->members[word];
        only_b |= b->members[word] & ~a->members[word];
    }
    return !both || !only_a || !only_b;
}

/* Returns the number of branches, with the root. Clades in over half the trees cannot conflict. */
static int choose(const struct job *job, const struct clade clades[], int count,
                  struct branch branches[])
{
    const int taxa = job->alignment->count;
    int chosen = 1;
    for (const struct clade *clade = clades;
         clade < clades + count && chosen <= tree_branches(taxa); clade++) {
        bool fits = clade->support.mean > 0.5 || job->settings->all_compatible;
        for (int b = 1 + taxa; fits && clade->support.mean <= 0.5 && b < chosen; b++)
            fits = are_compatible(clade, branches[b].clade, taxa);
        if (fits)
            branches[chosen++].clade = clade;
    }
    return chosen;
}

static int larger_first(const void *left, const void *right)
{
    const struct clade *a = ((const struct branch *)left)->clade;
    const struct clade *b = ((const struct branch *)right)->clade;
    return a->tips != b->tips ? b->tips - a->tips : b->split - a->split;
}

/* `home` has the smallest clade so far around each taxon. */
static void nest(struct branch branches[], int count, int taxa, int home[])
{
    qsort(branches + 1, (size_t)count - 1, sizeof *branches, larger_first);
    for (int b = 1; b < count; b++) {
        int parent = 0;
        for (int taxon = 0; taxon < taxa; taxon++)
            if (clade_has(branches[b].clade, taxon)) {
                parent = home[taxon];
                home[taxon] = b;
            }
        branches[b].next_sibling = branches[parent].first_kid;
        branches[parent].first_kid = b;
    }
}

/* NOLINTNEXTLINE(misc-no-recursion): no deeper than the taxa, which are limited */
static void print_branch(FILE *file, const struct branch branches[], int number, bool simple)
{
    const struct branch *branch = &branches[number];
    for (int kid = branch->first_kid; kid; kid = branches[kid].next_sibling) {
        fputc(kid == branch->first_kid ? '(' : ',', file);
        print_branch(file, branches, kid, simple);
    }
    if (branch->first_kid)
        fputc(')', file);
    if (number == 0)
        return;
    const struct support *support = &branch->clade->support;
    const struct statistics *length = &branch->clade->length;
    if (!branch->first_kid)
        fprintf(file, "%d", branch->clade->split + 1);
    else if (simple)
        fprintf(file, "%.3f", support->mean);
    if (simple)
        fprintf(file, ":%.6e", length->median);
    else
        fprintf(file,
                "[&prob=%.8e,prob_stddev=%.8e,prob_range={%.8e,%.8e},prob(percent)=\"%.0f\","
                "prob+-sd=\"%.0f+-%.0f\"]:%.6e[&length_mean=%.8e,length_median=%.8e,length_95%%HPD="
                "{%.8e,%.8e}]",
                support->mean, support->deviation, support->least, support->most,
                100 * support->mean, 100 * support->mean, 100 * support->deviation, length->median,
                length->mean, length->median, length->lower, length->upper);
}

yoke_status consensus_print(const struct job *job, const struct clade clades[], int count,
                            FILE *file)
{
    const struct alignment *alignment = job->alignment;
    struct branch *branches = nullptr;
    int *home = nullptr;
    POOL_NEW(job->pool, branches, tree_nodes(alignment->count));
    POOL_NEW(job->pool, home, alignment->count);
    nest(branches, choose(job, clades, count, branches), alignment->count, home);

    fputs("#NEXUS\n", file);
    job_print_id(job, file);
    fprintf(file, "begin taxa;\n   dimensions ntax=%d;\n   taxlabels\n", alignment->count);
    for (int t = 0; t < alignment->count; t++) {
        fputs("      ", file);
        alignment_print_name(file, alignment->taxa[t].name);
        fputc('\n', file);
    }
    fputs("      ;\nend;\n", file);
    job_print_translation(job, file);
    fprintf(file, "   tree con_%s = [&U] ",
            job->settings->all_compatible ? "all_compat" : "50_majrule");
    print_branch(file, branches, 0, job->settings->simple_format);
    fputs(";\nend;\n", file);
    return YOKE_OK;
}
