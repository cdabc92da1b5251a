/* yoke new: a project from the files in template/. */
#include "apps/commands.h"
#include "apps/common/options.h"
#include "apps/common/output.h"

#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char CMAKE_TEXT[] = {
#embed "template/CMakeLists.txt.in" suffix(, 0)
};
static const char CODELETS_TEXT[] = {
#embed "template/codelets.h" suffix(, 0)
};
static const char MAIN_TEXT[] = {
#embed "template/main.c" suffix(, 0)
};
static const char TEST_TEXT[] = {
#embed "template/test.c" suffix(, 0)
};

static const char *const FILES[][2] = {{"CMakeLists.txt", CMAKE_TEXT},
                                       {"codelets.h", CODELETS_TEXT},
                                       {"main.c", MAIN_TEXT},
                                       {"test.c", TEST_TEXT}};
enum { FILE_COUNT = sizeof FILES / sizeof *FILES, LONGEST_NAME = 64 };

/* NOLINTNEXTLINE(readability-non-const-parameter): argp's signature */
static error_t parse(int key, char *text, struct argp_state *state)
{
    char **folder = state->input;
    if (key != ARGP_KEY_ARG || *folder)
        return ARGP_ERR_UNKNOWN;
    *folder = text;
    return 0;
}

static yoke_status check_name(const char *name)
{
    static const char LETTERS[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-";
    static const char *const TAKEN[] = {"all",     "clean",   "depend", "help",
                                        "install", "package", "test",   nullptr};
    YOKE_REQUIRE(
        name[0] && name[0] != '-' && !name[strspn(name, LETTERS)] && strlen(name) <= LONGEST_NAME,
        YOKE_ERR_INPUT, "a project's name is up to %d letters, digits, '_' and '-', not '%s'",
        LONGEST_NAME, name);
    for (const char *const *taken = TAKEN; *taken; taken++)
        YOKE_REQUIRE(strcmp(name, *taken) != 0, YOKE_ERR_INPUT,
                     "CMake keeps the name '%s' for itself; choose another", name);
    return YOKE_OK;
}

/* Where CMake finds this Yoke: the command's folder if it was built there, and else its prefix. */
static void find_prefix(char prefix[PATH_MAX])
{
    char config[PATH_MAX + 32];
    if (!realpath("/proc/self/exe", prefix))
        prefix[0] = '\0';
    snprintf(config, sizeof config, "%s/YokeConfig.cmake", dirname(prefix));
    if (access(config, F_OK) != 0)
        dirname(prefix);
}

static yoke_status write_one(const char *path, const char *text, const char *name,
                             const char *prefix)
{
    const char *const values[][2] = {
        {"@NAME@", name}, {"@VERSION@", YOKE_VERSION}, {"@PREFIX@", prefix}};
    struct output output;
    YOKE_TRY(output_open(&output, path));
    while (*text) {
        int v = 0;
        while (v < 3 && strncmp(text, values[v][0], strlen(values[v][0])) != 0)
            v++;
        if (v < 3)
            fputs(values[v][1], output.file);
        else
            fputc(*text, output.file);
        text += v < 3 ? strlen(values[v][0]) : 1;
    }
    return output_close(&output, YOKE_OK);
}

/* On a failure, what was written is taken back. */
static yoke_status write_project(const char *folder, const char *name)
{
    YOKE_REQUIRE(mkdir(folder, 0777) == 0, YOKE_ERR_INPUT, "cannot make %s: %s", folder,
                 errno == EEXIST ? "it exists; choose another name" : strerror(errno));
    char prefix[PATH_MAX];
    find_prefix(prefix);
    char paths[FILE_COUNT][PATH_MAX + 32];
    yoke_status status = YOKE_OK;
    int count = 0;
    for (; status == YOKE_OK && count < FILE_COUNT; count++) {
        snprintf(paths[count], sizeof paths[count], "%s/%s", folder, FILES[count][0]);
        status = write_one(paths[count], FILES[count][1], name, prefix);
    }
    while (status != YOKE_OK && count > 0)
        unlink(paths[--count]);
    if (status != YOKE_OK)
        rmdir(folder);
    return status;
}

yoke_status new_main(struct run *run, int argc, char **argv)
{
    char *folder = nullptr;
    const struct argp argp = {.parser = parse,
                              .args_doc = "NAME",
                              .doc = "Makes the folder NAME, with a codelet for the cores and the "
                                     "GPU, a program that runs it, a test and a CMake file."};
    YOKE_TRY(options_parse_tool(run, &argp, &folder, argc, argv));
    if (run->helped || yoke_rank() > 0)
        return YOKE_OK;
    YOKE_REQUIRE(folder, YOKE_ERR_INPUT, "give the project a name, as in 'yoke new rod'");
    const char *name = basename(folder);
    YOKE_TRY(check_name(name));
    YOKE_TRY(write_project(folder, name));
    if (!run->quiet)
        printf("Wrote %s. Its mathematics is in codelets.h. To build, test and run it, in that "
               "folder:\n\n  cmake -B build && cmake --build build\n  ctest --test-dir build\n  "
               "build/%s\n",
               folder, name);
    return YOKE_OK;
}
