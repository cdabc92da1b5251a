#include "apps/phylo/names.h"

#include <search.h>
#include <stdlib.h>
#include <strings.h>

struct named {
    const char *name;
    int number;
};

static int by_name(const void *left, const void *right)
{
    return strcasecmp(((const struct named *)left)->name, ((const struct named *)right)->name);
}

yoke_status names_put(struct names *names, const char *name, int number)
{
    struct named *fresh = malloc(sizeof *fresh);
    REQUIRE_ROOM(fresh);
    fresh->name = name;
    struct named **kept = tsearch(fresh, &names->tree, by_name);
    if (!kept || *kept != fresh)
        free(fresh);
    REQUIRE_ROOM(kept);
    (*kept)->number = number;
    return YOKE_OK;
}

int names_find(const struct names *names, const char *name)
{
    struct named **found = tfind(&(struct named){.name = name}, &names->tree, by_name);
    return found ? (*found)->number : -1;
}

void names_free(struct names *names)
{
    tdestroy(names->tree, free);
    names->tree = nullptr;
}
