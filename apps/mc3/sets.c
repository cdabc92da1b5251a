#include "apps/mc3/sets.h"

#include "apps/mc3/settings.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define LIST_PUNCTUATION PUNCTUATION "-\\"

enum { MOST_STRETCHES = 1 << 24 }; /* sets of sets could otherwise double without end */

static yoke_status add_stretch(struct scanner *scanner, struct set *set, struct stretch stretch)
{
    SCAN_REQUIRE(scanner, set->count < MOST_STRETCHES, "a set has more than 2^24 ranges");
    POOL_GROW(scanner->pool, set->stretches, set->count + 1);
    set->stretches[set->count++] = stretch;
    return YOKE_OK;
}

static yoke_status as_site(const struct sets *sets, const struct scanner *scanner, int64_t least,
                           int64_t *out)
{
    *out = sets->sites;
    if (!scan_is(scanner, "."))
        YOKE_TRY(scan_as_integer(scanner, "a site", least + 1, sets->sites, out));
    --*out;
    return YOKE_OK;
}

static yoke_status read_stretch(const struct sets *sets, struct scanner *scanner, struct set *out)
{
    struct stretch stretch = {.stride = 1};
    YOKE_TRY(as_site(sets, scanner, 0, &stretch.first));
    stretch.last = stretch.first;
    if (scan_take(scanner, '-')) {
        YOKE_TRY(scan_word(scanner, LIST_PUNCTUATION));
        YOKE_TRY(as_site(sets, scanner, stretch.first, &stretch.last));
    }
    if (scan_take(scanner, '\\')) {
        YOKE_TRY(scan_word(scanner, LIST_PUNCTUATION));
        YOKE_TRY(scan_as_integer(scanner, "a stride", 1, MOST_SITES, &stretch.stride));
    }
    return add_stretch(scanner, out, stretch);
}

static const struct set *find_charset(const struct sets *sets, const char *name)
{
    const int number = names_find(&sets->charset_names, name);
    return number < 0 ? nullptr : &sets->charsets[number];
}

static yoke_status read_member(const struct sets *sets, struct scanner *scanner, struct set *out)
{
    /* A name may begin with a digit or hold a hyphen. */
    const char *start = scanner->at;
    YOKE_TRY(scan_word(scanner, PUNCTUATION));
    const struct set *named = find_charset(sets, scanner->word);
    for (int i = 0; named && i < named->count; i++)
        YOKE_TRY(add_stretch(scanner, out, named->stretches[i]));
    if (named)
        return YOKE_OK;
    if (scan_is(scanner, "all"))
        return add_stretch(scanner, out, (struct stretch){0, sets->sites - 1, 1});
    SCAN_REQUIRE(scanner, isdigit((unsigned char)scanner->word[0]) || scanner->word[0] == '.',
                 "'%.40s' is not a site or a charset", scanner->word);
    scanner->at = start;
    YOKE_TRY(scan_word(scanner, LIST_PUNCTUATION));
    return read_stretch(sets, scanner, out);
}

yoke_status sets_read_list(const struct sets *sets, struct scanner *scanner, struct set *out)
{
    do
        YOKE_TRY(read_member(sets, scanner, out));
    while (!strchr(",;", scan_peek(scanner, false)));
    return YOKE_OK;
}

static yoke_status read_name(struct scanner *scanner, const char **name)
{
    YOKE_TRY(scan_word(scanner, PUNCTUATION));
    REQUIRE_ROOM(*name = pool_format(scanner->pool, "%s", scanner->word));
    return scan_expect(scanner, '=');
}

yoke_status sets_read_charset(struct sets *sets, struct scanner *scanner)
{
    struct set set = {};
    YOKE_TRY(read_name(scanner, &set.name));
    do
        YOKE_TRY(sets_read_list(sets, scanner, &set));
    while (scan_take(scanner, ','));
    POOL_GROW(scanner->pool, sets->charsets, sets->charset_count + 1);
    YOKE_TRY(names_put(&sets->charset_names, set.name, sets->charset_count));
    sets->charsets[sets->charset_count++] = set;
    return scan_expect(scanner, ';');
}

yoke_status sets_read_partition(struct sets *sets, struct scanner *scanner)
{
    struct partition partition = {};
    int64_t count = 0;
    YOKE_TRY(read_name(scanner, &partition.name));
    YOKE_TRY(scan_word(scanner, PUNCTUATION));
    YOKE_TRY(scan_as_integer(scanner, "the number of parts", 1, MOST_DIVISIONS, &count));
    YOKE_TRY(scan_expect(scanner, ':'));
    POOL_NEW(scanner->pool, partition.parts, count);
    do
        YOKE_TRY(sets_read_list(sets, scanner, &partition.parts[partition.count++]));
    while (partition.count < count && scan_take(scanner, ','));
    SCAN_REQUIRE(scanner, partition.count == count && scan_take(scanner, ';'),
                 "partition %.40s must list its %d parts, with commas between", partition.name,
                 (int)count);
    POOL_GROW(scanner->pool, sets->partitions, sets->partition_count + 1);
    sets->partitions[sets->partition_count++] = partition;
    return YOKE_OK;
}

yoke_status sets_find_partition(const struct sets *sets, const struct scanner *scanner,
                                const struct partition **out)
{
    *out = nullptr;
    char *end = nullptr;
    const long number = strtol(scanner->word, &end, 10);
    for (int i = 0; i < sets->partition_count; i++)
        if (strcasecmp(sets->partitions[i].name, scanner->word) == 0 || (!*end && number == i + 2))
            *out = &sets->partitions[i];
    SCAN_REQUIRE(scanner, *out || scan_is(scanner, "default") || scan_is(scanner, "1"),
                 "there is no partition '%.40s'", scanner->word);
    return YOKE_OK;
}

yoke_status partition_assign(const struct partition *partition, int64_t sites, int part_of[])
{
    memset(part_of, -1, (size_t)sites * sizeof *part_of);
    for (int part = 0; part < partition->count; part++) {
        const struct set *set = &partition->parts[part];
        for (const struct stretch *stretch = set->stretches; stretch < set->stretches + set->count;
             stretch++)
            for (int64_t site = stretch->first; site <= stretch->last; site += stretch->stride) {
                YOKE_REQUIRE(part_of[site] < 0 || part_of[site] == part, YOKE_ERR_INPUT,
                             "site %" PRId64 " is in parts %d and %d of partition %.40s", site + 1,
                             part_of[site] + 1, part + 1, partition->name);
                part_of[site] = part;
            }
    }
    for (int64_t site = 0; site < sites; site++)
        YOKE_REQUIRE(part_of[site] >= 0, YOKE_ERR_INPUT,
                     "site %" PRId64 " is in no part of partition %.40s", site + 1,
                     partition->name);
    return YOKE_OK;
}
