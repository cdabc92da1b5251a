#include "apps/common/guard.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#ifdef __SANITIZE_ADDRESS__
static const bool SANITIZED = true; /* Its reports must get through. */
#else
static const bool SANITIZED = false;
#endif

static const char *speaker = "yoke";
static int real_stderr = STDERR_FILENO;
static int held_back = -1;
static atomic_bool showing_progress;
static _Atomic(const char *) temporary;
static atomic_bool deferring, save_requested;
static atomic_int stop_requested, interrupts;

/* Safe in a signal handler, as stdio is not. */
static void put(const char *text)
{
    (void)!write(real_stderr, text, strlen(text));
}

static void clear_progress(void)
{
    if (atomic_exchange(&showing_progress, false))
        put("\r\033[K");
}

void guard_show_progress(const char *line)
{
    clear_progress();
    if (line && isatty(real_stderr)) {
        showing_progress = true;
        put(line);
    }
}

static void say(const char *lead, const char *message)
{
    clear_progress();
    put(speaker);
    put(lead);
    put(message);
    put("\n");
}

void guard_speak_as(const char *program)
{
    speaker = program;
}

void guard_say(const char *message)
{
    say(": ", message);
}

void guard_temporary(const char *path)
{
    temporary = path;
}

static void leave(int status)
{
    const char *path = temporary;
    if (path)
        unlink(path);
    _exit(status);
}

static void on_interrupt(int signal)
{
    stop_requested = signal;
    if (deferring && (signal != SIGINT || interrupts++ == 0))
        return;
    clear_progress();
    leave(128 + signal);
}

static void on_request(int signal)
{
    (void)signal;
    save_requested = true;
}

void guard_catch_requests(void)
{
    signal(SIGUSR1, on_request);
}

void guard_defer_stops(bool defer)
{
    deferring = defer;
    if (!defer && stop_requested)
        on_interrupt(stop_requested);
}

bool guard_has_request(void)
{
    return save_requested || stop_requested;
}

int guard_take_request(void)
{
    save_requested = false;
    return atomic_exchange(&stop_requested, 0);
}

/* The line of StarPU's last words that gives the cause. */
static const char *cause_of_abort(void)
{
    static char text[1 << 16];
    static const char *const MARKS[] = {"[assert failure] ", "oops in ", "[starpu]"};
    const off_t size = lseek(held_back, 0, SEEK_END);
    const off_t room = sizeof text - 1;
    if (lseek(held_back, size > room ? size - room : 0, SEEK_SET) < 0 ||
        read(held_back, text, (size_t)room) <= 0)
        return "no reason was given";
    char *line = text + strspn(text, "\n");
    for (int i = 2; i >= 0; i--) {
        char *mark = strstr(text, MARKS[i]);
        line = mark ? mark + strlen(MARKS[i]) : line;
    }
    line[strcspn(line, "\n")] = '\0';
    return line;
}

static void on_abort(int signal)
{
    (void)signal;
    static atomic_flag reported = ATOMIC_FLAG_INIT;
    while (atomic_flag_test_and_set(&reported))
        pause();
    say(": the run failed (YOKE_DEBUG=1 shows more): ", cause_of_abort());
    leave(1);
}

void guard_start(void)
{
    signal(SIGINT, on_interrupt);
    signal(SIGTERM, on_interrupt);
    /* A file past its size limit is then an error like a full disk. */
    signal(SIGXFSZ, SIG_IGN);
    if (SANITIZED || getenv("YOKE_DEBUG"))
        return;
    const int copy = dup(STDERR_FILENO);
    held_back = copy < 0 ? -1 : memfd_create("stderr", MFD_CLOEXEC);
    if (held_back < 0)
        return;
    real_stderr = copy;
    dup2(held_back, STDERR_FILENO);
    signal(SIGABRT, on_abort);
}

void guard_stop(bool succeeded)
{
    if (held_back < 0)
        return;
    dup2(real_stderr, STDERR_FILENO);
    FILE *held = succeeded ? fdopen(held_back, "r") : nullptr;
    if (!held)
        return;
    const bool rewound = fseek(held, 0, SEEK_SET) == 0;
    for (char line[4096]; rewound && fgets(line, sizeof line, held);)
        if (strncmp(line, "[starpu]", 8) != 0)
            put(line);
    fclose(held);
}
