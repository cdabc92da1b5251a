/* What the apps make of a checkpoint's values. HDF5 is not under test, so an input is a list of
 * edits to a sound file, whose checksums are then made to match:
 *
 *     JOB
 *     DATASET INDEX NUMBER
 *     ATTRIBUTE=NUMBER OR TEXT
 */
#include "apps/phylo/example.h"
#include "tests/fuzz/targets.h"

#include <glob.h>
#include <hdf5.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

enum { FILE_BYTES = 1 << 16, LINE_BYTES = 512 };

/* A job's files all begin with "c.". */
static struct job {
    const char *name, *command;
    int steps; /* until the checkpoint, and as many again after it; 0 if it sets its own */
    struct {
        char name[32], bytes[FILE_BYTES];
        size_t size;
    } *files;
    size_t file_count;
} jobs[] = {
    {"calcium", "calcium unit.json --sample 0.001 --output c.csv --output c.png", .steps = 2},
    {"cell", "cardiac --case cell --output c.csv", .steps = 10},
    {"cg", "cg two.mtx --max-iterations 5", .steps = 0},
    {"ensemble", "calcium unit.json --runs 2 --duration 0.002 --sample 0.001", .steps = 0},
    {"lj", "lj --atoms 32 --cutoff 1.5 --thermo-every 2 --output c.csv --output c.lammpstrj",
     .steps = 2},
    {"mc3", "mc3 mixed.nex --seed 1 --output c", .steps = 10},
    {"nbody", "nbody --bodies 5", .steps = 2},
    {"pairs", "lj --atoms 32 --cutoff 1.5 --method all-pairs --output c.data", .steps = 2},
    {"stencil", "stencil --size 3 --output c.png", .steps = 2},
    {"tissue", "cardiac sheet.json --sample 0.02 --output c.csv --output c.png", .steps = 2},
    {"tree", "nbody --bodies 40 --method tree --output c.png", .steps = 2},
    {"vorticity", "vorticity --size 6", .steps = 2},
    {}};

static const char *const INPUTS[][2] = {
    {"unit.json", "{\"size\": [60, 48, 48], \"junction\": {\"rim\": 0}, \"units\": "
                  "[{\"ryrs\": 1}]}"},
    {"sheet.json",
     "{\"size\": [0.4, 0.2], \"probes\": [[0]], \"stimuli\": [{}, {\"after\": [0]}]}"},
    {"six.fa", EXAMPLE_ALIGNMENT},
    {"mixed.nex", "#NEXUS begin mrbayes; execute six.fa; lset nst=mixed rates=invgamma; prset "
                  "statefreqpr=fixed(equal); mcmc nchains=2 samplefreq=5 diagnfreq=5; end;"}};

static yoke_status run_job(const struct job *job, bool resuming)
{
    char steps[32];
    char line[LINE_BYTES];
    snprintf(steps, sizeof steps, "--steps %d", job->steps << resuming);
    snprintf(line, sizeof line, "%s %s --sched cpu --cpus 1 --checkpoint c.h5 %s", job->command,
             job->steps ? steps : "", resuming ? "--resume" : "");
    return try_command(line, TO_THE_END);
}

static void make_files(struct job *job)
{
    for (size_t i = 0; i < sizeof INPUTS / sizeof *INPUTS; i++)
        put_file(INPUTS[i][0], INPUTS[i][1], strlen(INPUTS[i][1]));
    glob_t found;
    glob("c.*", 0, nullptr, &found);
    for (size_t f = 0; f < found.gl_pathc; f++)
        unlink(found.gl_pathv[f]);
    globfree(&found);
    if (run_job(job, false) != YOKE_OK || glob("c.*", 0, nullptr, &found) != 0 ||
        !(job->files = calloc(found.gl_pathc, sizeof *job->files))) {
        fprintf(stderr, "%s: %s\n", job->name, yoke_error());
        abort();
    }
    for (; job->file_count < found.gl_pathc; job->file_count++) {
        typeof(*job->files) *kept = &job->files[job->file_count];
        snprintf(kept->name, sizeof kept->name, "%s", found.gl_pathv[job->file_count]);
        FILE *file = fopen(kept->name, "re");
        if (!file)
            abort();
        kept->size = fread(kept->bytes, 1, sizeof kept->bytes, file);
        fclose(file);
    }
    globfree(&found);
}

static bool replace_attribute(hid_t owner, const char *name, hid_t type, const void *value)
{
    if (H5Adelete(owner, name) < 0)
        return false;
    const hid_t space = H5Screate(H5S_SCALAR);
    const hid_t attribute = H5Acreate2(owner, name, type, space, H5P_DEFAULT, H5P_DEFAULT);
    H5Awrite(attribute, type, value);
    H5Aclose(attribute);
    H5Sclose(space);
    return true;
}

static bool edit_attribute(hid_t file, const char *name, const char *text)
{
    char *end = nullptr;
    const int64_t number = strtoll(text, &end, 10);
    if (!*end)
        return replace_attribute(file, name, H5T_NATIVE_INT64, &number);
    const hid_t type = H5Tcopy(H5T_C_S1);
    H5Tset_size(type, strlen(text));
    const bool done = replace_attribute(file, name, type, text);
    H5Tclose(type);
    return done;
}

static bool edit_value(hid_t file, const char *name, char *text)
{
    static double values[FILE_BYTES / sizeof(double)];
    const hid_t dataset = H5Dopen2(file, name, H5P_DEFAULT);
    if (dataset < 0)
        return false;
    const size_t bytes = H5Dget_storage_size(dataset);
    H5Dread(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values);
    const size_t index = strtoul(text, &text, 10) % (bytes / sizeof *values);
    values[index] = strtod(text, nullptr);
    H5Dwrite(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values);
    replace_attribute(dataset, "crc32", H5T_NATIVE_INT64,
                      &(int64_t){(int64_t)crc32_z(0, (const Bytef *)values, bytes)});
    H5Dclose(dataset);
    return true;
}

static bool edit(char *lines)
{
    const hid_t file = H5Fopen("c.h5", H5F_ACC_RDWR, H5P_DEFAULT);
    bool done = true;
    for (char *line = nullptr; done && (line = strtok_r(lines, "\n", &lines));) {
        char *after = line + strspn(line, "abcdefghijklmnopqrstuvwxyz_");
        const char mark = *after;
        *after = '\0';
        done = after > line && (mark == '=' ? edit_attribute(file, line, after + 1)
                                            : mark == ' ' && edit_value(file, line, after + 1));
    }
    H5Fclose(file);
    return done;
}

yoke_status try_checkpoint(const void *input, size_t size)
{
    char text[2 * 4096];
    snprintf(text, sizeof text, "%.*s\n", size < sizeof text - 2 ? (int)size : 0,
             (const char *)input);
    char *rest = text;
    const char *name = strsep(&rest, "\n");
    struct job *job = jobs;
    while (job->name && strcmp(job->name, name) != 0)
        job++;
    YOKE_REQUIRE(job->name, YOKE_ERR_RUN, "there is no such job");
    if (!job->files)
        make_files(job);
    for (size_t f = 0; f < job->file_count; f++)
        put_file(job->files[f].name, job->files[f].bytes, job->files[f].size);
    YOKE_REQUIRE(edit(rest), YOKE_ERR_RUN, "an edit cannot be made");
    /* Values that are merely wild may end the run, as they would have the first. */
    const yoke_status status = run_job(job, true);
    return status == YOKE_ERR_RUN && yoke_error()[0] ? YOKE_OK : status;
}
