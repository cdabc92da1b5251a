#include "apps/voxel/npy.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const double MOST_VALUES = 0x1p33;
enum { MAGIC_BYTES = 6, LONGEST_HEADER = 4096, CHUNK = 4096 };

/* What follows a key of the header's dictionary; or "". */
static const char *value_of(const char *header, const char *key)
{
    const char *at = strstr(header, key);
    return at ? at + strlen(key) + strspn(at + strlen(key), "': (") : "";
}

static yoke_status parse_header(struct npy *npy, const char *header)
{
    const char *type = value_of(header, "'descr'");
    YOKE_REQUIRE(strlen(type) > 3 && strchr("<>|=", type[0]) && strchr("biuf", type[1]) &&
                     type[3] == '\'' && strchr(type[1] == 'f' ? "48" : "1248", type[2]),
                 YOKE_ERR_INPUT, "%s must hold booleans, integers, float32 or float64", npy->path);
    npy->swapped = type[0] == (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? '<' : '>');
    npy->kind = type[1];
    npy->size = type[2] - '0';
    npy->fortran = *value_of(header, "'fortran_order'") == 'T';

    double count = 1;
    const char *at = value_of(header, "'shape'");
    for (char *end = nullptr; *at != ')' && npy->axes < NPY_MOST_AXES;
         at = end + strspn(end, "L, ")) {
        npy->shape[npy->axes] = strtoll(at, &end, 10);
        count *= npy->shape[npy->axes] > 0 ? (double)npy->shape[npy->axes] : 0;
        npy->axes++;
    }
    YOKE_REQUIRE(*at == ')' && npy->axes > 0 && count > 0 && count <= MOST_VALUES, YOKE_ERR_INPUT,
                 "%s must have 1 to %d axes, and 1 to 2^33 values", npy->path, NPY_MOST_AXES);
    npy->count = (int64_t)count;
    return YOKE_OK;
}

yoke_status npy_open(struct npy *npy, const char *path)
{
    *npy = (struct npy){path, .file = gzopen(path, "rb")};
    YOKE_REQUIRE(npy->file, YOKE_ERR_INPUT, "cannot read %s: %s", path, strerror(errno));
    unsigned char start[MAGIC_BYTES + 2] = "";
    gzread(npy->file, start, sizeof start);
    YOKE_REQUIRE(memcmp(start, "\x93NUMPY", MAGIC_BYTES) == 0, YOKE_ERR_INPUT,
                 "%s is not a .npy file; write it with numpy.save", path);
    unsigned char bytes[4] = {};
    gzread(npy->file, bytes, start[MAGIC_BYTES] == 1 ? 2 : 4);
    const int length = bytes[0] | bytes[1] << 8;
    char header[LONGEST_HEADER] = "";
    YOKE_REQUIRE(!bytes[2] && !bytes[3] && length < LONGEST_HEADER &&
                     gzread(npy->file, header, (unsigned)length) == length,
                 YOKE_ERR_INPUT, "%s has a damaged header", path);
    return parse_header(npy, header);
}

void npy_close(struct npy *npy)
{
    if (npy->file)
        gzclose(npy->file);
}

static double decode(const struct npy *npy, const unsigned char *bytes)
{
    union {
        unsigned char bytes[8];
        int8_t i1;
        int16_t i2;
        int32_t i4;
        int64_t i8;
        float f4;
        double f8;
    } value = {};
    for (int b = 0; b < npy->size; b++)
        value.bytes[b] = bytes[npy->swapped ? npy->size - 1 - b : b];
    if (npy->kind == 'f')
        return npy->size == 4 ? value.f4 : value.f8;
    const double whole = npy->size == 1   ? value.i1
                         : npy->size == 2 ? value.i2
                         : npy->size == 4 ? value.i4
                                          : (double)value.i8;
    return npy->kind != 'i' && whole < 0 ? whole + 2 * (double)(UINT64_C(1) << (8 * npy->size - 1))
                                         : whole;
}

static int64_t index_of(const struct npy *npy, int64_t position)
{
    if (!npy->fortran)
        return position;
    int64_t index = 0;
    for (int axis = 0; axis < npy->axes; axis++) {
        index = index * npy->shape[axis] + position % npy->shape[axis];
        position /= npy->shape[axis];
    }
    return index;
}

yoke_status npy_read(const struct npy *npy,
                     yoke_status (*take)(void *context, int64_t index, double value), void *context)
{
    unsigned char chunk[CHUNK * sizeof(double)];
    for (int64_t done = 0; done < npy->count; done += CHUNK) {
        const size_t count = (size_t)(npy->count - done < CHUNK ? npy->count - done : CHUNK);
        YOKE_REQUIRE(gzfread(chunk, (size_t)npy->size, count, npy->file) == count, YOKE_ERR_INPUT,
                     "%s is damaged, or ends before its %" PRId64 " values do", npy->path,
                     npy->count);
        for (size_t i = 0; i < count; i++)
            YOKE_TRY(take(context, index_of(npy, done + (int64_t)i),
                          decode(npy, chunk + i * (size_t)npy->size)));
    }
    return YOKE_OK;
}
