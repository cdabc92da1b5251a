/* Running the job once, in a process of its own, so that no run inherits another's state. */
#include "apps/common/guard.h"
#include "apps/common/output.h"
#include "apps/compare/comparison.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* ---- The command line ---- */

/* Keep the entries of --slow that do not name a device of the kind `absent`. */
static yoke_status add_slow(struct pool *pool, struct words *line, const char *entries,
                            const char *absent)
{
    for (size_t length = 0; *entries; entries += length + (entries[length] == ',')) {
        length = strcspn(entries, ",");
        if (!absent || strncmp(entries, absent, strlen(absent)) != 0)
            YOKE_TRY(words_add(pool, line, pool_format(pool, "--slow=%.*s", (int)length, entries)));
    }
    return YOKE_OK;
}

/* The job's arguments, but for those that this scheduler has no use for and would refuse. */
static yoke_status add_job(struct pool *pool, struct words *line, const struct words *job,
                           const char *scheduler)
{
    const bool cores = strcmp(scheduler, "cpu") == 0;
    const bool gpus = strcmp(scheduler, "gpu") == 0;
    const bool tiles = strcmp(scheduler, "dynamic") == 0 || yoke_scheduler_is_starpu(scheduler);
    for (int i = 0; i < job->count; i++) {
        const char *word = job->at[i];
        if (word_is(word, "slow"))
            YOKE_TRY(add_slow(pool, line, words_value(job, &i) ?: "?",
                              cores  ? "gpu"
                              : gpus ? "cpu"
                                     : nullptr));
        else if ((cores && word_is(word, "gpus")) || (!tiles && word_is(word, "tiles")) ||
                 (gpus && (word_is(word, "cpus") || word_is(word, "cpu-teams"))))
            words_value(job, &i);
        else if (!word_is(word, "no-cache"))
            YOKE_TRY(words_add(pool, line, word));
    }
    return YOKE_OK;
}

static yoke_status make_line(const struct comparison *comparison, struct pool *pool,
                             const struct words *options, const char *report, struct words *line)
{
    for (int i = 0; i < comparison->launcher.count; i++)
        YOKE_TRY(words_add(pool, line, comparison->launcher.at[i]));
    YOKE_TRY(words_add(pool, line, comparison->program));
    YOKE_TRY(add_job(pool, line, &comparison->job, words_find(options, "sched") ?: ""));
    for (int i = 0; i < options->count; i++)
        YOKE_TRY(words_add(pool, line, options->at[i]));
    if (comparison->sampler) {
        YOKE_TRY(words_add(pool, line, pool_format(pool, "--output=%s/run", comparison->folder)));
        YOKE_TRY(words_split(pool, line,
                             words_find(line, "seed") ? "--overwrite" : "--overwrite --seed=1"));
    }
    YOKE_TRY(words_add(pool, line, "--quiet"));
    return words_add(pool, line, pool_format(pool, "--report=%s", report));
}

/* ---- The process ---- */

static int spawn(char *const line[], int errors, pid_t *child)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, errors, STDERR_FILENO);
    const int error = posix_spawnp(child, line[0], &actions, nullptr, line, environ);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

/* Keep the start of what the child says, until it ends. A signal to stop is passed on to it. */
static void listen_to(struct run *run, pid_t child, int errors, char *text, size_t size)
{
    size_t used = 0;
    for (ssize_t got = 1; got > 0;) {
        const int stop = guard_take_request();
        if (stop)
            kill(child, run->signal = stop);
        if (poll(&(struct pollfd){errors, POLLIN, 0}, 1, 1000) <= 0)
            continue;
        char rest[1024];
        const bool full = used == size - 1;
        got = read(errors, full ? rest : text + used, full ? sizeof rest : size - 1 - used);
        used += got > 0 && !full ? (size_t)got : 0;
    }
    while (used > 0 && text[used - 1] == '\n')
        used--;
    text[used] = '\0';
    for (char *at = text; (at = strchr(at, '\n'));)
        *at = ' ';
}

static yoke_status execute(struct comparison *comparison, char *const line[])
{
    int ends[2];
    pid_t child = 0;
    YOKE_REQUIRE(pipe2(ends, O_CLOEXEC) == 0, YOKE_ERR_RUN, "cannot make a pipe: %s",
                 strerror(errno));
    const int error = spawn(line, ends[1], &child);
    close(ends[1]);
    char text[800] = "";
    int status = 0;
    if (!error) {
        listen_to(comparison->run, child, ends[0], text, sizeof text);
        waitpid(child, &status, 0);
    }
    close(ends[0]);
    YOKE_REQUIRE(!error, YOKE_ERR_INPUT, "cannot run %s: %s", line[0], strerror(error));
    YOKE_REQUIRE(!comparison->run->signal, YOKE_ERR_RUN, "the comparison was stopped");
    YOKE_REQUIRE(WIFEXITED(status), YOKE_ERR_RUN, "the run was killed: %s",
                 strsignal(WTERMSIG(status)));
    const char *message = strncmp(text, "yoke: ", 6) == 0 ? text + 6 : text;
    YOKE_REQUIRE(WEXITSTATUS(status) == 0, WEXITSTATUS(status) == 2 ? YOKE_ERR_INPUT : YOKE_ERR_RUN,
                 "%s", message[0] ? message : "the run failed, and gave no reason");
    /* What the first run remarks on, such as a card that it cannot use, holds for all. */
    if (message[0] && !comparison->remarked)
        run_note("%s", message);
    comparison->remarked = true;
    return YOKE_OK;
}

yoke_status trial_run(struct comparison *comparison, const struct words *options, json_t **report)
{
    if (!comparison->folder[0])
        YOKE_TRY(output_make_folder("yoke-compare", comparison->folder));
    char path[sizeof comparison->folder + 16];
    snprintf(path, sizeof path, "%s/report.json", comparison->folder);
    unlink(path);
    struct pool pool = {};
    struct words line = {};
    yoke_status status = make_line(comparison, &pool, options, path, &line);
    if (status == YOKE_OK)
        status = execute(comparison, line.at);
    pool_free(&pool);
    YOKE_TRY(status);
    *report = json_load_file(path, 0, nullptr);
    YOKE_REQUIRE(*report, YOKE_ERR_RUN,
                 "%s wrote no report here; it must use yoke_main, with rank 0 on this host",
                 comparison->program);
    return YOKE_OK;
}

void trial_clean(const struct comparison *comparison)
{
    DIR *listing = comparison->folder[0] ? opendir(comparison->folder) : nullptr;
    if (!listing)
        return;
    const int within = dirfd(listing);
    for (const struct dirent *entry = nullptr; within >= 0 && (entry = readdir(listing));)
        unlinkat(within, entry->d_name, 0);
    closedir(listing);
    rmdir(comparison->folder);
}
