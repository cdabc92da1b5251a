#include "apps/common/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* The fuzzer's is tiny, so that short inputs cross blocks. */
#ifndef TEXT_BLOCK_BYTES
#define TEXT_BLOCK_BYTES (8 << 20)
#endif
enum { BLOCK_BYTES = TEXT_BLOCK_BYTES };

yoke_status text_open(struct text *text, const char *path, size_t longest)
{
    *text = (struct text){.path = path, .longest = longest, .file = gzopen(path, "rbe")};
    YOKE_REQUIRE(text->file, YOKE_ERR_INPUT, "cannot read %s: %s", path, strerror(errno));
    gzbuffer(text->file, BLOCK_BYTES / 64 + 64);
    return YOKE_OK;
}

void text_close(struct text *text)
{
    if (text->file)
        gzclose(text->file);
    free(text->buffer);
}

static yoke_status read_more(struct text *text)
{
    if (text->held + BLOCK_BYTES >= text->room) {
        char *larger = realloc(text->buffer, text->room = 2 * (text->held + BLOCK_BYTES));
        REQUIRE_ROOM(larger);
        text->buffer = larger;
    }
    char *fresh = text->buffer + text->held;
    const int got = gzread(text->file, fresh, BLOCK_BYTES);
    int error = Z_OK;
    gzerror(text->file, &error);
    YOKE_REQUIRE(got >= 0 && error == Z_OK, YOKE_ERR_INPUT, "cannot read %s: %s", text->path,
                 error == Z_ERRNO ? strerror(errno) : "its compression is damaged");
    YOKE_REQUIRE(!memchr(fresh, 0, (size_t)got), YOKE_ERR_INPUT,
                 "%s is not plain text; save it as UTF-8", text->path);
    char *end = fresh + got;
    text->ended = got < BLOCK_BYTES;
    if (text->ended && end > text->buffer && end[-1] != '\n')
        *end++ = '\n';
    /* What a last carriage return means is not known until the next read. */
    for (char *at = fresh - (text->held > 0);
         at + 1 < end && (at = memchr(at, '\r', (size_t)(end - 1 - at))); at++)
        *at = at[1] == '\n' ? ' ' : '\n';
    text->held = (size_t)(end - text->buffer);
    return YOKE_OK;
}

yoke_status text_next(struct text *text, char **block, size_t *length)
{
    if (text->given > 0)
        memmove(text->buffer, text->buffer + text->given, text->held -= text->given);
    text->given = 0;
    while (!text->ended && text->given == 0) {
        const size_t searched = text->held - (text->held > 0);
        YOKE_REQUIRE(text->held <= text->longest, YOKE_ERR_INPUT, "%s has a line of over %zu MiB",
                     text->path, text->longest >> 20);
        YOKE_TRY(read_more(text));
        const char *last = memrchr(text->buffer + searched, '\n', text->held - searched);
        text->given = last ? (size_t)(last + 1 - text->buffer) : 0;
    }
    const size_t mark =
        !text->begun && text->given > 3 && memcmp(text->buffer, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    text->begun = true;
    *block = text->buffer + mark;
    *length = text->given - mark;
    return YOKE_OK;
}

static yoke_status require_within(const struct text *text, size_t bytes)
{
    const bool large = text->longest >> 30;
    YOKE_REQUIRE(bytes <= text->longest, YOKE_ERR_INPUT, "%s is over the limit of %zu %s",
                 text->path, text->longest >> (large ? 30 : 20), large ? "GiB" : "MiB");
    return YOKE_OK;
}

static yoke_status join_blocks(struct text *text, struct pool *pool, const char **out)
{
    struct stat status;
    if (stat(text->path, &status) == 0)
        YOKE_TRY(require_within(text, (size_t)status.st_size));
    char *all = nullptr;
    for (size_t held = 0, length = 1; length > 0; held += length) {
        char *block = nullptr;
        YOKE_TRY(text_next(text, &block, &length));
        YOKE_TRY(require_within(text, held + length));
        POOL_GROW(pool, all, held + length + 1);
        memcpy(all + held, block, length);
    }
    *out = all;
    return YOKE_OK;
}

yoke_status text_read_all(struct pool *pool, const char *path, size_t most, const char **out)
{
    struct text text;
    const yoke_status status = text_open(&text, path, most) ?: join_blocks(&text, pool, out);
    text_close(&text);
    YOKE_REQUIRE(status != YOKE_ERR_MEMORY, status, "%s does not fit in memory", path);
    return status;
}
