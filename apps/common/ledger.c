#include "apps/common/ledger.h"

#include "apps/common/checkpoint.h"
#include "apps/common/pool.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#define REQUIRE_WRITTEN(ledger, done)                                                              \
    YOKE_REQUIRE(done, YOKE_ERR_RUN, "cannot write %s: %s", (ledger)->path, strerror(errno))

static bool begins_as(const char *path, struct extent extent)
{
    if (!is_whole(extent.bytes, 0, 0x1p53))
        return false;
    FILE *file = extent.bytes > 0 ? fopen(path, "re") : nullptr;
    unsigned char block[1 << 16];
    uLong crc = 0;
    size_t left = (size_t)extent.bytes;
    for (size_t got = 1; file && left > 0 && got > 0; left -= got) {
        got = fread(block, 1, left < sizeof block ? left : sizeof block, file);
        crc = crc32_z(crc, block, got);
    }
    if (file)
        fclose(file);
    return left == 0 && (double)crc == extent.crc;
}

yoke_status ledger_check(const struct ledger *ledger)
{
    YOKE_REQUIRE(begins_as(ledger->path, *ledger->extent), YOKE_ERR_INPUT,
                 "%s is missing, or has changed since the checkpoint; restore it", ledger->path);
    return YOKE_OK;
}

/* EINVAL comes from a pipe or a device, here and in flushing. */
yoke_status ledger_rewind(struct ledger *ledger)
{
    if (!ledger->open)
        ledger->descriptor = open(ledger->path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    ledger->open = ledger->descriptor >= 0;
    REQUIRE_WRITTEN(ledger, ledger->open &&
                                (ftruncate(ledger->descriptor, (off_t)ledger->extent->bytes) == 0 ||
                                 errno == EINVAL));
    return YOKE_OK;
}

yoke_status ledger_append(struct ledger *ledger, const char *text, size_t size)
{
    struct extent *extent = ledger->extent;
    for (size_t done = 0; done < size;) {
        const ssize_t written = write(ledger->descriptor, text + done, size - done);
        REQUIRE_WRITTEN(ledger, written > 0);
        extent->crc =
            (double)crc32_z((uLong)extent->crc, (const Bytef *)text + done, (size_t)written);
        extent->bytes += (double)written;
        done += (size_t)written;
    }
    return YOKE_OK;
}

yoke_status ledger_print(struct ledger *ledger, void (*print)(FILE *file, const void *context),
                         const void *context)
{
    char *text = nullptr;
    size_t size = 0;
    FILE *file = open_memstream(&text, &size);
    REQUIRE_ROOM(file);
    print(file, context);
    const yoke_status status = fclose(file) == 0 ? ledger_append(ledger, text, size)
                                                 : YOKE_FAIL(YOKE_ERR_MEMORY, "out of memory");
    free(text);
    return status;
}

yoke_status ledger_flush(const struct ledger *ledger)
{
    REQUIRE_WRITTEN(ledger, !ledger->open || fdatasync(ledger->descriptor) == 0 || errno == EINVAL);
    return YOKE_OK;
}

void ledger_close(struct ledger *ledger)
{
    if (ledger->open)
        close(ledger->descriptor);
    ledger->open = false;
}
