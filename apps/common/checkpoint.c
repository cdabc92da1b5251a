#include "apps/common/checkpoint.h"

#include "apps/common/output.h"

#include <errno.h>
#include <hdf5.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

enum { FORMAT = 1, AXES = 3, LONGEST_TEXT = 4096 };

/* Handles are H5I_INVALID_HID on the other ranks. A call with an invalid one fails in its turn. */
struct archive {
    const char *path;
    hid_t file, dataset;
    const struct field *field; /* the dataset's */
    uLong crc;                 /* of its values so far */
};

static hid_t open_file(const char *path, bool create)
{
    /* Its exit handler can crash on a file that a full disk kept it from closing. */
    H5dont_atexit();
    H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
    const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    /* From this version on, all of HDF5's own records have checksums. */
    H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V18);
    H5Pset_file_locking(access, false, true);
    const hid_t file = create ? H5Fcreate(path, H5F_ACC_TRUNC, H5P_DEFAULT, access)
                              : H5Fopen(path, H5F_ACC_RDONLY, access);
    H5Pclose(access);
    return file;
}

static hid_t value_type(const struct field *field)
{
    return field->value_size == sizeof(double) ? H5T_NATIVE_DOUBLE : H5T_NATIVE_FLOAT;
}

static hid_t make_space(const struct field *field, int64_t planes)
{
    const hsize_t size[AXES] = {(hsize_t)planes, (hsize_t)field->ny, (hsize_t)field->nx};
    return H5Screate_simple(AXES, size, nullptr);
}

static bool transfer_planes(struct archive *archive, const struct planes *planes, bool writing)
{
    const struct field *field = archive->field;
    const hsize_t start[AXES] = {(hsize_t)planes->first, 0, 0};
    const hsize_t size[AXES] = {(hsize_t)planes->count, (hsize_t)field->ny, (hsize_t)field->nx};
    const hid_t memory = make_space(field, planes->count);
    const hid_t stored = H5Dget_space(archive->dataset);
    herr_t result = H5Sselect_hyperslab(stored, H5S_SELECT_SET, start, nullptr, size, nullptr);
    if (result >= 0 && writing)
        result = H5Dwrite(archive->dataset, value_type(field), memory, stored, H5P_DEFAULT,
                          planes->values);
    else if (result >= 0)
        result = H5Dread(archive->dataset, value_type(field), memory, stored, H5P_DEFAULT,
                         planes->values);
    H5Sclose(stored);
    H5Sclose(memory);
    if (result >= 0)
        archive->crc = crc32_z(archive->crc, planes->values, planes->bytes);
    return result >= 0;
}

/* Of a fixed length, because HDF5 keeps other strings where no checksum covers them. */
static hid_t make_text_type(size_t size)
{
    const hid_t type = H5Tcopy(H5T_C_S1);
    H5Tset_size(type, size);
    return type;
}

static struct field field_at(struct field field, int64_t step)
{
    field.nz = field.every ? step / field.every + 1 : field.nz;
    return field;
}

/* ---- Saving ---- */

#define REQUIRE_WRITTEN(archive, done)                                                             \
    YOKE_REQUIRE(done, YOKE_ERR_RUN, "cannot write %s: %s", (archive)->path, strerror(errno ?: EIO))

static bool put_attribute(hid_t owner, const char *name, hid_t type, const void *value)
{
    const hid_t space = H5Screate(H5S_SCALAR);
    const hid_t attribute = H5Acreate2(owner, name, type, space, H5P_DEFAULT, H5P_DEFAULT);
    const bool written = H5Awrite(attribute, type, value) >= 0;
    H5Sclose(space);
    return H5Aclose(attribute) >= 0 && written;
}

static bool put_number(hid_t owner, const char *name, int64_t value)
{
    return put_attribute(owner, name, H5T_NATIVE_INT64, &value);
}

static bool put_text(hid_t owner, const char *name, const char *text)
{
    const hid_t type = make_text_type(strlen(text) + 1);
    const bool written = put_attribute(owner, name, type, text);
    H5Tclose(type);
    return written;
}

static yoke_status put_planes(void *archive, const struct planes *planes)
{
    REQUIRE_WRITTEN((struct archive *)archive, transfer_planes(archive, planes, true));
    return YOKE_OK;
}

static yoke_status put_field(struct archive *archive, const struct field *field)
{
    if (yoke_rank() > 0)
        return field_read(field, 0, field->nz, nullptr, nullptr);
    const hid_t space = make_space(field, field->nz);
    archive->dataset = H5Dcreate2(archive->file, field->name, value_type(field), space, H5P_DEFAULT,
                                  H5P_DEFAULT, H5P_DEFAULT);
    H5Sclose(space);
    archive->field = field;
    archive->crc = 0;
    const yoke_status status = field_read(field, 0, field->nz, put_planes, archive);
    const bool marked = put_number(archive->dataset, "crc32", (int64_t)archive->crc);
    const bool closed = H5Dclose(archive->dataset) >= 0;
    YOKE_TRY(status);
    REQUIRE_WRITTEN(archive, marked && closed);
    return YOKE_OK;
}

static yoke_status put_state(struct archive *archive, const struct state *state, int64_t step)
{
    char problem[LONGEST_TEXT] = "";
    json_dumpb(state->problem, problem, sizeof problem - 1, JSON_ENSURE_ASCII);
    REQUIRE_WRITTEN(archive,
                    yoke_rank() > 0 || (put_number(archive->file, "yoke_checkpoint", FORMAT) &&
                                        put_text(archive->file, "app", state->app) &&
                                        put_text(archive->file, "problem", problem) &&
                                        put_number(archive->file, "step", step)));
    for (int f = 0; f < state->field_count; f++) {
        const struct field field = field_at(state->fields[f], step);
        YOKE_TRY(put_field(archive, &field));
    }
    return YOKE_OK;
}

yoke_status checkpoint_save(const char *path, const struct state *state, int64_t step)
{
    struct output output;
    YOKE_TRY(output_open(&output, path));
    errno = 0;
    struct archive archive = {path,
                              output.file ? open_file(output.temporary, true) : H5I_INVALID_HID,
                              .dataset = H5I_INVALID_HID};
    yoke_status status = put_state(&archive, state, step);
    if (output.file && H5Fclose(archive.file) < 0 && status == YOKE_OK)
        status = YOKE_FAIL(YOKE_ERR_RUN, "cannot write %s: %s", path, strerror(errno ?: EIO));
    YOKE_TRY(output_close(&output, status));
    /* No rank may end the run while the file is still being flushed. */
    yoke_broadcast(0, &step, sizeof step);
    return YOKE_OK;
}

/* ---- Loading ---- */

static bool get_attribute(hid_t owner, const char *name, hid_t type, void *value)
{
    const hid_t attribute = H5Aopen(owner, name, H5P_DEFAULT);
    const hid_t space = H5Aget_space(attribute);
    const bool read =
        H5Sget_simple_extent_npoints(space) == 1 && H5Aread(attribute, type, value) >= 0;
    H5Sclose(space);
    H5Aclose(attribute);
    return read;
}

static bool get_number(hid_t owner, const char *name, int64_t *value)
{
    return get_attribute(owner, name, H5T_NATIVE_INT64, value);
}

static bool get_text(hid_t owner, const char *name, char text[LONGEST_TEXT])
{
    const hid_t type = make_text_type(LONGEST_TEXT);
    const bool read = get_attribute(owner, name, type, text);
    H5Tclose(type);
    return read;
}

/* On the keys of `keys`. A setting that is missing counts as null. */
static yoke_status compare_problems(const char *path, const json_t *saved, const json_t *wanted,
                                    json_t *keys)
{
    for (void *entry = json_object_iter(keys); entry; entry = json_object_iter_next(keys, entry)) {
        const char *key = json_object_iter_key(entry);
        const json_t *values[] = {json_object_get(saved, key) ?: json_null(),
                                  json_object_get(wanted, key) ?: json_null()};
        char texts[2][128] = {"", ""};
        for (int i = 0; i < 2; i++)
            json_dumpb(values[i], texts[i], sizeof *texts - 1,
                       JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
        YOKE_REQUIRE(json_equal(values[0], values[1]), YOKE_ERR_INPUT,
                     "%s is of another problem: its %s is %s, and this run's is %s", path, key,
                     texts[0], texts[1]);
    }
    return YOKE_OK;
}

static yoke_status check_header(const struct archive *archive, const struct state *state,
                                int64_t last_step, int64_t *step)
{
    const char *path = archive->path;
    int64_t format = 0;
    YOKE_REQUIRE(access(path, R_OK) == 0, YOKE_ERR_INPUT, "cannot read %s: %s", path,
                 strerror(errno));
    YOKE_REQUIRE(get_number(archive->file, "yoke_checkpoint", &format), YOKE_ERR_INPUT,
                 "%s is damaged, or is not a checkpoint of Yoke's", path);
    YOKE_REQUIRE(format == FORMAT, YOKE_ERR_INPUT,
                 "%s has checkpoint format %" PRId64 ", and this Yoke reads %d; use a newer one",
                 path, format, FORMAT);
    char app[LONGEST_TEXT];
    char problem[LONGEST_TEXT];
    REQUIRE_SOUND(archive->path,
                  get_text(archive->file, "app", app) &&
                      get_text(archive->file, "problem", problem) &&
                      get_number(archive->file, "step", step) && *step >= 0,
                  "header");
    YOKE_REQUIRE(strcmp(app, state->app) == 0, YOKE_ERR_INPUT,
                 "%s is a checkpoint of %.32s, not of %s", path, app, state->app);
    json_t *saved = json_loads(problem, 0, nullptr);
    REQUIRE_SOUND(path, saved, "header");
    const yoke_status status = compare_problems(path, saved, state->problem, state->problem)
                                   ?: compare_problems(path, saved, state->problem, saved);
    json_decref(saved);
    YOKE_TRY(status);
    YOKE_REQUIRE(*step <= last_step, YOKE_ERR_INPUT,
                 "%s is at step %" PRId64 ", past this run's last; make the run longer", path,
                 *step);
    return YOKE_OK;
}

static yoke_status get_planes(void *context, const struct planes *planes)
{
    struct archive *archive = context;
    REQUIRE_SOUND(archive->path, transfer_planes(archive, planes, false), archive->field->name);
    return YOKE_OK;
}

static yoke_status get_field(struct archive *archive, const struct field *field, bool keep)
{
    if (yoke_rank() > 0)
        return field_fill(field, keep, nullptr, nullptr);
    archive->dataset = H5Dopen2(archive->file, field->name, H5P_DEFAULT);
    archive->field = field;
    archive->crc = 0;
    const hid_t space = H5Dget_space(archive->dataset);
    int64_t crc = -1;
    const bool shaped =
        H5Sget_simple_extent_ndims(space) == AXES && get_number(archive->dataset, "crc32", &crc);
    const yoke_status status = shaped ? field_fill(field, keep, get_planes, archive) : YOKE_OK;
    H5Sclose(space);
    H5Dclose(archive->dataset);
    YOKE_TRY(status);
    REQUIRE_SOUND(archive->path, shaped && crc == (int64_t)archive->crc, field->name);
    return YOKE_OK;
}

yoke_status checkpoint_load(const char *path, const struct state *state, int64_t last_step,
                            int64_t *step)
{
    const bool leads = yoke_rank() == 0;
    struct archive archive = {path, leads ? open_file(path, false) : H5I_INVALID_HID,
                              .dataset = H5I_INVALID_HID};
    yoke_status status = leads ? check_header(&archive, state, last_step, step) : YOKE_OK;
    if (status == YOKE_OK)
        yoke_broadcast(0, step, sizeof *step);
    for (int keep = 0; keep < 2; keep++)
        for (int f = 0; status == YOKE_OK && f < state->field_count; f++) {
            const struct field field = field_at(state->fields[f], *step);
            status = get_field(&archive, &field, keep);
        }
    if (leads)
        H5Fclose(archive.file);
    YOKE_TRY(status);
    /* No rank may go on while the file could still be refused. */
    yoke_broadcast(0, step, sizeof *step);
    return YOKE_OK;
}
