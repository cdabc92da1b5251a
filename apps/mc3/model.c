#include "apps/mc3/model.h"

#include <math.h>
#include <string.h>

static const int COUNTS[PARAMETER_KINDS] = {
    [TRATIO] = 2, [REVMAT] = EXCHANGES, [STATEFREQ] = PRUNING_STATES, [SHAPE] = 1, [PINVAR] = 1};

static bool applies(const struct division *division, enum parameter_kind kind)
{
    const bool all[] = {[TRATIO] = division->nst == NST_2,
                        [REVMAT] = division->nst >= NST_6,
                        [STATEFREQ] = true,
                        [SHAPE] = division->rates & RATES_GAMMA,
                        [PINVAR] = division->rates & RATES_INVARIABLE,
                        [RATE] = division->priors[RATE].kind != FIXED};
    return all[kind];
}

static struct parameter describe(const struct division *division, enum parameter_kind kind)
{
    const bool mixed = kind == REVMAT && division->nst == NST_MIXED;
    return (struct parameter){kind, mixed ? division->mixed_prior : division->priors[kind], mixed,
                              .count = COUNTS[kind], .example = division};
}

/* MrBayes's rule for when divisions share a parameter. */
static bool are_one(const struct parameter *a, const struct parameter *b)
{
    return a->kind == b->kind && a->mixed == b->mixed && a->prior.kind == b->prior.kind &&
           values_equal(a->prior.values, b->prior.values, EXCHANGES) &&
           a->example->links[a->kind] == b->example->links[a->kind] &&
           (a->kind != SHAPE || a->example->categories == b->example->categories);
}

static void find_parameters(struct model *model, enum parameter_kind kind)
{
    const struct settings *settings = model->settings;
    const int first = model->count;
    for (int d = 0; d < settings->division_count; d++) {
        int *number = &model->parts[d].parameters[kind];
        const struct parameter wanted = describe(&settings->divisions[d], kind);
        *number = applies(&settings->divisions[d], kind) ? first : -1;
        while (*number >= 0 && *number < model->count &&
               !are_one(&model->parameters[*number], &wanted))
            ++*number;
        if (*number == model->count)
            model->parameters[model->count++] = wanted;
        if (*number >= 0 && kind == RATE)
            model->parts[d].rate = model->value_count + model->parameters[*number].count++;
    }
    for (struct parameter *parameter = model->parameters + first;
         parameter < model->parameters + model->count; parameter++) {
        parameter->first = model->value_count;
        model->value_count += parameter->count * (parameter->mixed ? 2 : 1);
        if (parameter->kind == RATE && parameter->count == 1)
            parameter->prior.kind = FIXED;
    }
}

/* An ambiguous code counts in equal parts. A base that never occurs keeps a trace. */
static void count_bases(const struct model *model, int number, const struct alignment *alignment,
                        double counts[])
{
    int64_t codes[ANY_STATE + 1] = {};
    for (const struct taxon *taxon = alignment->taxa; taxon < alignment->taxa + alignment->count;
         taxon++)
        for (int64_t site = 0; site < alignment->sites; site++) {
            const int division = model->settings->division_of[site];
            codes[taxon->states[site]] +=
                division >= 0 && model->parts[division].parameters[STATEFREQ] == number;
        }
    for (int state = 0; state < PRUNING_STATES; state++) {
        counts[state] = 1e-3;
        for (unsigned code = 1; code < ANY_STATE; code++)
            counts[state] += code >> state & 1 ? (double)codes[code] / __builtin_popcount(code) : 0;
    }
}

static void start_parameter(const struct model *model, int number,
                            const struct alignment *alignment)
{
    const struct parameter *parameter = &model->parameters[number];
    const double *given = parameter->prior.values;
    double *values = model->start + parameter->first;
    if (parameter->kind == SHAPE || parameter->kind == PINVAR) {
        const double usual = parameter->kind == SHAPE ? 1 : 0.1;
        const bool outside =
            parameter->prior.kind == UNIFORM && !(usual > given[0] && usual < given[1]);
        values[0] = parameter->prior.kind == FIXED ? given[0]
                    : outside                      ? (given[0] + given[1]) / 2
                                                   : usual;
        return;
    }
    for (int i = 0; i < parameter->count; i++)
        values[i] =
            parameter->prior.kind == FIXED && given[i] > 0 ? given[i] : !parameter->mixed || i == 0;
    if (parameter->prior.kind == EMPIRICAL)
        count_bases(model, number, alignment, values);
    for (int d = 0; d < model->settings->division_count; d++)
        if (model->parts[d].parameters[RATE] == number)
            model->start[model->parts[d].rate] = model->parts[d].sites;
    double sum = 0;
    for (int i = 0; i < parameter->count; i++)
        sum += values[i];
    for (int i = 0; i < parameter->count; i++)
        values[i] /= sum;
}

yoke_status model_create(struct model *model, struct pool *pool, const struct settings *settings,
                         const struct alignment *alignment)
{
    *model = (struct model){.settings = settings, .taxa = alignment->count, .categories = 1};
    POOL_NEW(pool, model->parts, settings->division_count);
    POOL_NEW(pool, model->parameters, settings->division_count * PARAMETER_KINDS);
    for (enum parameter_kind kind = 0; kind < PARAMETER_KINDS; kind++)
        find_parameters(model, kind);

    double varying = 0;
    for (int64_t site = 0; site < alignment->sites; site++) {
        const int division = settings->division_of[site];
        if (division >= 0 && model->parts[division].parameters[RATE] >= 0) {
            model->parts[division].sites++;
            varying++;
        }
    }
    for (int d = 0; d < settings->division_count; d++) {
        model->parts[d].sites /= fmax(varying, 1);
        if (model->parts[d].parameters[SHAPE] >= 0 &&
            settings->divisions[d].categories > model->categories)
            model->categories = (int)settings->divisions[d].categories;
    }
    POOL_NEW(pool, model->start, model->value_count);
    for (int p = 0; p < model->count; p++)
        start_parameter(model, p, alignment);
    return YOKE_OK;
}

int parameter_shares(const struct parameter *parameter, const double values[])
{
    int count = parameter->mixed ? 0 : parameter->count;
    while (count < parameter->count && values[parameter->first + count] > 0)
        count++;
    return count;
}

int parameter_group_size(const struct parameter *parameter, const double values[], int group)
{
    int size = 0;
    for (int i = 0; i < EXCHANGES; i++)
        size += values[parameter->first + EXCHANGES + i] == group;
    return size;
}

static double exchange_of(const struct parameter *parameter, const double values[], int exchange)
{
    if (!parameter->mixed)
        return values[parameter->first + exchange];
    const int group = (int)values[parameter->first + EXCHANGES + exchange];
    return values[parameter->first + group] / parameter_group_size(parameter, values, group);
}

struct substitution_values model_substitution(const struct model *model, const double values[],
                                              int division)
{
    enum { AG = 1, CT = 4 };
    const struct part *part = &model->parts[division];
    const double *of[PARAMETER_KINDS];
    for (enum parameter_kind kind = 0; kind < PARAMETER_KINDS; kind++)
        of[kind] = part->parameters[kind] < 0
                       ? nullptr
                       : values + model->parameters[part->parameters[kind]].first;
    struct substitution_values out = {
        .shape = of[SHAPE] ? *of[SHAPE] : 1,
        .pinvar = of[PINVAR] ? *of[PINVAR] : 0,
        .rate = of[RATE] ? values[part->rate] / part->sites : 1,
        .categories = of[SHAPE] ? model->settings->divisions[division].categories : 1};
    for (int i = 0; i < EXCHANGES; i++)
        out.exchanges[i] =
            of[REVMAT]   ? exchange_of(&model->parameters[part->parameters[REVMAT]], values, i)
            : of[TRATIO] ? of[TRATIO][i != AG && i != CT]
                         : 1;
    memcpy(out.frequencies, values + model->parameters[part->parameters[STATEFREQ]].first,
           sizeof out.frequencies);
    return out;
}

/* ---- Columns ---- */

/* Such as "{all}" or "{1,3}", if there are several divisions. */
static void print_name(FILE *file, const struct model *model, int number, const char *name)
{
    const int divisions = model->settings->division_count;
    const enum parameter_kind kind = model->parameters[number].kind;
    int users = 0;
    for (int d = 0; d < divisions; d++)
        users += model->parts[d].parameters[kind] == number;
    fprintf(file, "\t%s%s", name, divisions > 1 && users == divisions ? "{all}" : "");
    for (int d = 0, seen = 0; users < divisions && d < divisions; d++)
        if (model->parts[d].parameters[kind] == number) {
            fprintf(file, "%c%d%s", seen ? ',' : '{', d + 1, seen + 1 == users ? "}" : "");
            seen++;
        }
}

void model_print_names(FILE *file, const struct model *model)
{
    static const char *const NAMES[PARAMETER_KINDS][EXCHANGES + 1] = {
        [TRATIO] = {"kappa"},
        [REVMAT] = {"r(A<->C)", "r(A<->G)", "r(A<->T)", "r(C<->G)", "r(C<->T)", "r(G<->T)"},
        [STATEFREQ] = {"pi(A)", "pi(C)", "pi(G)", "pi(T)"},
        [SHAPE] = {"alpha"},
        [PINVAR] = {"pinvar"}};
    for (int p = 0; p < model->count; p++) {
        const struct parameter *parameter = &model->parameters[p];
        if (!parameter_is_free(parameter))
            continue;
        for (const char *const *name = NAMES[parameter->kind]; *name; name++)
            print_name(file, model, p, *name);
        if (parameter->mixed) {
            print_name(file, model, p, "gtrsubmodel");
            print_name(file, model, p, "k_revmat");
        }
        for (int d = 0; d < model->settings->division_count; d++)
            if (model->parts[d].parameters[RATE] == p)
                fprintf(file, "\tm{%d}", d + 1);
    }
}

/* Of the 203 groupings, each written as digits in order of first use, its place from 111111 on. */
static int submodel_number(const double groups[EXCHANGES])
{
    int digits[EXCHANGES] = {};
    int used = 0;
    int number = 0;
    for (int i = 0; i < EXCHANGES; i++) {
        int *digit = &digits[(int)groups[i]];
        *digit = *digit ?: used + 1;
        /* ways[k]: how many ways there are to finish, with k groups so far. */
        int ways[EXCHANGES + 2] = {1, 1, 1, 1, 1, 1, 1, 1};
        for (int left = i + 1; left < EXCHANGES; left++)
            for (int k = 1; k <= EXCHANGES; k++)
                ways[k] = k * ways[k] + ways[k + 1];
        number += (*digit - 1) * ways[used];
        used = *digit > used ? *digit : used;
    }
    return number;
}

void model_print_values(FILE *file, const struct model *model, const double values[])
{
    for (const struct parameter *parameter = model->parameters;
         parameter < model->parameters + model->count; parameter++) {
        const double *own = values + parameter->first;
        if (!parameter_is_free(parameter))
            continue;
        if (parameter->kind == TRATIO)
            fprintf(file, "\t%.6e", own[0] / own[1]);
        for (int i = 0;
             parameter->kind != TRATIO && parameter->kind != RATE && i < parameter->count; i++)
            fprintf(file, "\t%.6e", exchange_of(parameter, values, i));
        if (parameter->mixed)
            fprintf(file, "\t%d\t%d", submodel_number(own + EXCHANGES),
                    parameter_shares(parameter, values));
        for (int d = 0; parameter->kind == RATE && d < model->settings->division_count; d++)
            if (model->parts[d].parameters[RATE] >= 0)
                fprintf(file, "\t%.6e", values[model->parts[d].rate] / model->parts[d].sites);
    }
}
