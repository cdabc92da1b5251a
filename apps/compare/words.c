#include "apps/compare/comparison.h"

#include <string.h>
#include <wordexp.h>

yoke_status words_add(struct pool *pool, struct words *words, const char *word)
{
    REQUIRE_ROOM(word);
    POOL_GROW(pool, words->at, words->count + 2);
    REQUIRE_ROOM(words->at[words->count++] = pool_format(pool, "%s", word));
    return YOKE_OK;
}

yoke_status words_split(struct pool *pool, struct words *words, const char *line)
{
    wordexp_t found;
    REQUIRE_ROOM(line);
    YOKE_REQUIRE(wordexp(line, &found, WRDE_NOCMD) == 0, YOKE_ERR_INPUT,
                 "cannot split '%s' into words; check its quotes", line);
    yoke_status status = YOKE_OK;
    for (size_t i = 0; status == YOKE_OK && i < found.we_wordc; i++)
        status = words_add(pool, words, found.we_wordv[i]);
    wordfree(&found);
    return status;
}

bool word_is(const char *word, const char *name)
{
    const size_t length = strlen(name);
    return strncmp(word, "--", 2) == 0 && strncmp(word + 2, name, length) == 0 &&
           (word[2 + length] == '\0' || word[2 + length] == '=');
}

const char *words_value(const struct words *words, int *index)
{
    const char *equals = strchr(words->at[*index], '=');
    if (equals)
        return equals + 1;
    return *index + 1 < words->count ? words->at[++*index] : nullptr;
}

const char *words_find(const struct words *words, const char *name)
{
    const char *value = nullptr;
    for (int i = 0; i < words->count; i++)
        if (word_is(words->at[i], name))
            value = words_value(words, &i);
    return value;
}
