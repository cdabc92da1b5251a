#include "tests/fuzz/targets.h"

#include "apps/commands.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_WORDS = 32, LINE_BYTES = 1024 };

const struct target TARGETS[] = {{"alignment", "in", "lnl in --tree four.nwk", false, false},
                                 {"atoms", "in", "lj in", false, false},
                                 {"bodies", "in", "nbody in --dt 1", false, false},
                                 {"calcium", "in", "calcium in", false, true},
                                 {"cardiac", "in", "cardiac in", false, true},
                                 {"mask", "in.npy", "cardiac mask.json", false, false},
                                 {"matrix", "in", "cg in", true, false},
                                 {"options", nullptr, "stencil", false, true},
                                 {"report", "in", "report in --output /dev/null", false, false},
                                 {"rhs", "in", "cg two.mtx --rhs in", true, false},
                                 {"samples", "in.p", "mc3 sump.nex --overwrite", true, false},
                                 {"script", "in", "mc3 in", false, true},
                                 {"tree", "in", "lnl four.nex --tree in", false, false},
                                 {"trees", "in.t", "mc3 sumt.nex --overwrite", true, false},
                                 {}};

#define FOUR                                                                                       \
    "#NEXUS\nbegin data; dimensions ntax=4 nchar=2; matrix\na AC\nb AG\nc CT\nd TT\n; end;\n"

static const char *const FILES[][2] = {
    {"four.nex", FOUR},
    {"four.nwk", "(a:1,b:1,(c:1,d:1):1);\n"},
    {"sump.nex", FOUR "begin mrbayes; sump filename=in nruns=1; end;\n"},
    {"sumt.nex", FOUR "begin mrbayes; sumt filename=in nruns=1; end;\n"},
    {"two.mtx", "%%MatrixMarket matrix coordinate real general\n2 2 2\n1 1 1\n2 2 1\n"},
    {"mask.json", "{\"mask\": \"in.npy\", \"dx\": 0.2, \"duration\": 1}\n"}};

static struct {
    bool starts, reached;
} cut;

static yoke_status stop_here(void)
{
    cut.reached = true;
    return YOKE_FAIL(YOKE_ERR_RUN, "the runtime is cut off");
}

/* These three stand in for the library's. */

yoke_status yoke_start(const yoke_options *, yoke_runtime **)
{
    return cut.starts ? YOKE_OK : stop_here();
}

yoke_status yoke_describe(yoke_runtime *, yoke_run_info *out)
{
    *out = (yoke_run_info){};
    return YOKE_OK;
}

yoke_status yoke_domain_create(yoke_runtime *, const yoke_domain_spec *, yoke_domain **)
{
    return stop_here();
}

static void put_file(const char *path, const void *bytes, size_t size)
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

yoke_status target_try(const struct target *target, const void *input, size_t size)
{
    if (target->names_files && memchr(input, '/', size))
        return YOKE_FAIL(YOKE_ERR_INPUT, "the input may name a file in another folder");
    if (target->file)
        put_file(target->file, input, size);
    char line[LINE_BYTES];
    snprintf(line, sizeof line, "%s --quiet %.*s", target->command, target->file ? 0 : (int)size,
             (const char *)input);
    char *words[MOST_WORDS + 1] = {};
    char *rest = line;
    int count = 0;
    while (count < MOST_WORDS && (words[count] = strtok_r(rest, " \n", &rest)))
        count++;

    cut.starts = target->starts;
    cut.reached = false;
    struct run run = run_begin();
    run.app = words[0];
    const yoke_status status = command_named(words[0])->main(&run, count, words);
    run_end(&run);
    return cut.reached ? YOKE_OK : status;
}
