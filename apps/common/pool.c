#include "apps/common/pool.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct pool_block {
    struct pool_block *next, **link;
    size_t room;
    alignas(max_align_t) char bytes[];
};

static void *enlist(struct pool_block *block, size_t room)
{
    block->room = room;
    *block->link = block;
    if (block->next)
        block->next->link = &block->next;
    return block->bytes;
}

void *pool_new(struct pool *pool, size_t count, size_t size)
{
    struct pool_block *block =
        count < PTRDIFF_MAX / size ? calloc(1, sizeof *block + count * size) : nullptr;
    if (!block)
        return nullptr;
    block->next = pool->first;
    block->link = &pool->first;
    return enlist(block, count * size);
}

void *pool_grow(struct pool *pool, void *items, size_t wanted, size_t size)
{
    if (!items)
        return pool_new(pool, wanted, size);
    struct pool_block *block = (void *)((char *)items - offsetof(struct pool_block, bytes));
    if (wanted * size <= block->room)
        return items;
    const size_t room = (wanted + wanted / 2) * size;
    struct pool_block *larger = realloc(block, sizeof *block + room);
    if (!larger)
        return nullptr;
    memset(larger->bytes + larger->room, 0, room - larger->room);
    return enlist(larger, room);
}

char *pool_format(struct pool *pool, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const size_t size = (size_t)vsnprintf(nullptr, 0, format, args) + 1;
    va_end(args);
    char *text = pool_new(pool, size, 1);
    va_start(args, format);
    if (text)
        vsnprintf(text, size, format, args);
    va_end(args);
    return text;
}

void pool_free(struct pool *pool)
{
    while (pool->first) {
        struct pool_block *next = pool->first->next;
        free(pool->first);
        pool->first = next;
    }
}
