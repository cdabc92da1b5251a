/* Memory that is all freed at once. A pool starts as all zero, and must stay in place. */
#ifndef APPS_POOL_H
#define APPS_POOL_H

#include "yoke.h"

struct pool {
    struct pool_block *first;
};

/** Zeroed; or nullptr. */
void *pool_new(struct pool *pool, size_t count, size_t size);

/** Room for `wanted` items where `items`, which may be nullptr, has fewer. Those added are zero. On
 *  failure it returns nullptr, and the pool still frees the old ones. */
void *pool_grow(struct pool *pool, void *items, size_t wanted, size_t size);

[[gnu::format(printf, 2, 3)]] char *pool_format(struct pool *pool, const char *format, ...);

void pool_free(struct pool *pool);

#define REQUIRE_ROOM(pointer) YOKE_REQUIRE(pointer, YOKE_ERR_MEMORY, "out of memory")

/* These set `pointer`, or return an error from the enclosing function. */
#define POOL_NEW(pool, pointer, count)                                                             \
    REQUIRE_ROOM((pointer) = pool_new(pool, (size_t)(count), sizeof(__typeof__(*(pointer)))))
#define POOL_GROW(pool, pointer, wanted)                                                           \
    REQUIRE_ROOM((pointer) =                                                                       \
                     pool_grow(pool, pointer, (size_t)(wanted), sizeof(__typeof__(*(pointer)))))

#endif
