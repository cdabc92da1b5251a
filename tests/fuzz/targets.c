#include "tests/fuzz/targets.h"

#include "apps/commands.h"

#include <dlfcn.h>
#include <errno.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_WORDS = 32, LINE_BYTES = 1024 };

const struct target TARGETS[] = {
    {"alignment", "in", .command = "lnl in --tree four.nwk"},
    {"arguments", .command = "", .names_files = true},
    {"atoms", "in", .command = "lj in"},
    {"bodies", "in", .command = "nbody in --dt 1"},
    {"cache", .parse = try_cache},
    {"calcium", "in", "calcium in", .names_files = true},
    {"cardiac", "in", "cardiac in", .names_files = true},
    {"checkpoint", .parse = try_checkpoint},
    {"devices", .parse = try_devices},
    {"fibres", "in.npy", .command = "cardiac fibres.json"},
    {"limits", .parse = try_limits},
    {"mask", "in.npy", .command = "cardiac mask.json"},
    {"matrix", "in", "cg in", .reach = TO_THE_FIRST_DOMAIN},
    {"options", .command = "stencil", .names_files = true},
    {"report", "in", .command = "report in --output /dev/null"},
    {"rhs", "in", "cg two.mtx --rhs in", .reach = TO_THE_FIRST_DOMAIN},
    {"samples", "in.p", "mc3 sump.nex --overwrite", .reach = TO_THE_FIRST_DOMAIN},
    {"script", "in", "mc3 in", .names_files = true},
    {"tree", "in", .command = "lnl four.nex --tree in"},
    {"trees", "in.t", "mc3 sumt.nex --overwrite", .reach = TO_THE_FIRST_DOMAIN},
    {}};

#define FOUR                                                                                       \
    "#NEXUS\nbegin data; dimensions ntax=4 nchar=2; matrix\na AC\nb AG\nc CT\nd TT\n; end;\n"

static const char *const FILES[][2] = {
    {"four.nex", FOUR},
    {"four.nwk", "(a:1,b:1,(c:1,d:1):1);\n"},
    {"sump.nex", FOUR "begin mrbayes; sump filename=in nruns=1; end;\n"},
    {"sumt.nex", FOUR "begin mrbayes; sumt filename=in nruns=1; end;\n"},
    {"two.mtx", "%%MatrixMarket matrix coordinate real general\n2 2 2\n1 1 1\n2 2 1\n"},
    {"mask.json", "{\"mask\": \"in.npy\", \"dx\": 0.2, \"duration\": 1}\n"},
    {"fibres.json", "{\"fibres\": \"in.npy\", \"size\": [0.4, 0.2], \"duration\": 1}\n"}};

static struct {
    enum reach reach;
    bool reached;
} cut;

static yoke_status stop_here(void)
{
    cut.reached = true;
    return YOKE_FAIL(YOKE_ERR_RUN, "the runtime is cut off");
}

/* These three stand in front of the library's. */

#define REAL(name) ((typeof(name) *)dlsym(RTLD_NEXT, #name))

yoke_status yoke_start(const yoke_options *options, yoke_runtime **out)
{
    if (cut.reach == TO_THE_END)
        return REAL(yoke_start)(options, out);
    return cut.reach == TO_THE_START ? stop_here() : YOKE_OK;
}

yoke_status yoke_describe(yoke_runtime *runtime, yoke_run_info *out)
{
    *out = (yoke_run_info){};
    return runtime ? REAL(yoke_describe)(runtime, out) : YOKE_OK;
}

yoke_status yoke_domain_create(yoke_runtime *runtime, const yoke_domain_spec *spec,
                               yoke_domain **out)
{
    return runtime ? REAL(yoke_domain_create)(runtime, spec, out) : stop_here();
}

/* So that no input has `yoke compare` start a program. */
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int posix_spawnp(pid_t *, const char *, const posix_spawn_file_actions_t *,
                 const posix_spawnattr_t *, char *const[], char *const[])
{
    cut.reached = true;
    return ENOSYS;
}

void put_file(const char *path, const void *bytes, size_t size)
{
    FILE *file = fopen(path, "we");
    if (!file || fwrite(bytes, 1, size, file) != size || fclose(file) != 0) {
        perror(path);
        abort();
    }
}

void targets_prepare(void)
{
    for (size_t f = 0; f < sizeof FILES / sizeof *FILES; f++)
        put_file(FILES[f][0], FILES[f][1], strlen(FILES[f][1]));
}

yoke_status try_command(const char *command, enum reach reach)
{
    char line[LINE_BYTES];
    snprintf(line, sizeof line, "%s", command);
    char *words[MOST_WORDS + 2] = {};
    char *rest = line;
    int count = 0;
    while (count < MOST_WORDS && (words[count] = strtok_r(rest, " \n", &rest)))
        count++;
    const struct command *found = command_named(words[0] ?: "");
    /* With no file, mc3 would make a folder elsewhere. */
    YOKE_REQUIRE(found && found->main != new_main &&
                     (found->kind != SAMPLER || (count > 1 && words[1][0] != '-')),
                 YOKE_ERR_INPUT, "the input names no command that may be tried");
    words[count++] = (char[]){"--quiet"};

    cut.reach = reach;
    cut.reached = false;
    struct run run = run_begin();
    run.app = found->name;
    const yoke_status status = found->main(&run, count, words);
    run_end(&run);
    return cut.reached ? YOKE_OK : status;
}

yoke_status target_try(const struct target *target, const void *input, size_t size)
{
    if (target->names_files && memchr(input, '/', size))
        return YOKE_FAIL(YOKE_ERR_INPUT, "the input may name a file in another folder");
    if (target->parse)
        return target->parse(input, size);
    if (target->file)
        put_file(target->file, input, size);
    char line[LINE_BYTES];
    snprintf(line, sizeof line, "%s %.*s", target->command, target->file ? 0 : (int)size,
             (const char *)input);
    return try_command(line, target->reach);
}
