#include "apps/compare/comparison.h"

#include <math.h>

yoke_status contender_add(struct comparison *comparison, const char *name, const char *options,
                          bool optional)
{
    REQUIRE_ROOM(name);
    YOKE_REQUIRE(comparison->count < MOST_CONTENDERS, YOKE_ERR_INPUT,
                 "a comparison has at most %d ways to run", MOST_CONTENDERS);
    struct contender *contender = &comparison->contenders[comparison->count++];
    *contender =
        (struct contender){name, .optional = optional, .share = NAN, .reports = json_array()};
    return words_split(&comparison->pool, &contender->options, options);
}

void comparison_free(struct comparison *comparison)
{
    for (int c = 0; c < comparison->count; c++)
        json_decref(comparison->contenders[c].reports);
    json_decref(comparison->swept);
    json_decref(comparison->probe);
    pool_free(&comparison->pool);
}
