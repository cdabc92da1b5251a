/* hog MIB COMMAND...: runs a command while holding all but so much of each GPU's free memory. It
 * needs the driver, but no toolkit. Its status is the command's, or 125 if it cannot do that. */
#include <dlfcn.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { FAILED = 125, SMALLEST_BLOCK = 2 << 20 };

static void *driver;

/* The driver's functions return 0 if they succeed. */
#define CALL(name, parameters, ...)                                                                \
    (dlsym(driver, name) && ((int(*) parameters)dlsym(driver, name))(__VA_ARGS__) == 0)

static size_t free_bytes(void)
{
    size_t bytes = 0;
    size_t total = 0;
    return CALL("cuMemGetInfo_v2", (size_t *, size_t *), &bytes, &total) ? bytes : 0;
}

static bool fill(int number, size_t spared)
{
    int device = 0;
    void *context = nullptr;
    if (!CALL("cuDeviceGet", (int *, int), &device, number) ||
        !CALL("cuDevicePrimaryCtxRetain", (void **, int), &context, device) ||
        !CALL("cuCtxSetCurrent", (void *), context))
        return false;
    unsigned long long address = 0;
    for (size_t block = (size_t)1 << 36; block >= SMALLEST_BLOCK;)
        if (free_bytes() < spared + block ||
            !CALL("cuMemAlloc_v2", (unsigned long long *, size_t), &address, block))
            block /= 2;
    /* The driver may count some as free that it will not give out. */
    return address != 0 && free_bytes() < spared + ((size_t)64 << 20);
}

int main(int argc, char **argv)
{
    int cards = 0;
    driver = dlopen("libcuda.so.1", RTLD_NOW);
    bool held = argc > 2 && driver && CALL("cuInit", (unsigned), 0) &&
                CALL("cuDeviceGetCount", (int *), &cards) && cards > 0;
    for (int card = 0; held && card < cards; card++)
        held = fill(card, strtoul(argv[1], nullptr, 10) << 20);
    pid_t child = 0;
    int status = 0;
    if (!held || posix_spawnp(&child, argv[2], nullptr, nullptr, argv + 2, environ) != 0 ||
        waitpid(child, &status, 0) != child) {
        fputs(held ? "hog: cannot run the command\n" : "hog: cannot take the memory\n", stderr);
        return FAILED;
    }
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
