#include "runtime/mail.h"

#include "runtime/runtime.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>

struct letter {
    struct letter *next;
    size_t bytes;
    MPI_Request request;
    int64_t words[]; /* the tag, which has more bits than MPI's, and then the data */
};

struct mail {
    pthread_mutex_t lock;
    MPI_Comm comm;
    struct letter *arrived; /* oldest first */
    struct letter *leaving;
};

static thread_local double waited;

yoke_status mail_open(yoke_runtime *runtime)
{
    struct mail *mail = runtime->mail = calloc(1, sizeof *mail);
    REQUIRE_MEMORY(mail);
    pthread_mutex_init(&mail->lock, nullptr);
    if (yoke_ranks() > 1)
        mail->comm = world_duplicate();
    return YOKE_OK;
}

static struct letter *new_letter(yoke_runtime *runtime, size_t bytes)
{
    struct letter *letter = malloc(sizeof *letter + sizeof(int64_t) + bytes);
    if (letter)
        *letter = (struct letter){.bytes = bytes};
    else
        runtime_fail(runtime, "out of memory");
    return letter;
}

static void append(struct letter **list, struct letter *letter)
{
    while (*list)
        list = &(*list)->next;
    *list = letter;
}

static void drop(struct letter **link)
{
    struct letter *letter = *link;
    *link = letter->next;
    free(letter);
}

/* Under the lock: free what has left, and take in what has come. */
static void exchange(yoke_runtime *runtime)
{
    struct mail *mail = runtime->mail;
    for (int left = 1; mail->leaving && left;) {
        MPI_Test(&mail->leaving->request, &left, MPI_STATUS_IGNORE);
        if (left)
            drop(&mail->leaving);
    }
    while (yoke_ranks() > 1) {
        int found = 0;
        int bytes = 0;
        MPI_Message message = MPI_MESSAGE_NULL;
        MPI_Status status;
        MPI_Improbe(MPI_ANY_SOURCE, 0, mail->comm, &found, &message, &status);
        if (found)
            MPI_Get_count(&status, MPI_BYTE, &bytes);
        struct letter *letter =
            found ? new_letter(runtime, (size_t)bytes - sizeof(int64_t)) : nullptr;
        if (!letter)
            return;
        MPI_Mrecv(letter->words, bytes, MPI_BYTE, &message, MPI_STATUS_IGNORE);
        append(&mail->arrived, letter);
    }
}

/* Letters that were never taken must still arrive, or their senders could not finish. */
void mail_close(yoke_runtime *runtime)
{
    struct mail *mail = runtime->mail;
    if (!mail)
        return;
    do
        exchange(runtime);
    while (world_max(ALL_RANKS, mail->leaving != nullptr) > 0);
    while (mail->arrived)
        drop(&mail->arrived);
    if (yoke_ranks() > 1)
        MPI_Comm_free(&mail->comm);
    pthread_mutex_destroy(&mail->lock);
    free(mail);
}

void yoke_send(yoke_runtime *runtime, int rank, int64_t tag, const void *data, size_t bytes)
{
    struct mail *mail = runtime->mail;
    if (rank < 0 || rank >= yoke_ranks() || bytes > LARGEST_MESSAGE) {
        runtime_fail(runtime, "a letter of %zu bytes cannot go to rank %d", bytes, rank);
        return;
    }
    struct letter *letter = new_letter(runtime, bytes);
    if (!letter)
        return;
    letter->words[0] = tag;
    memcpy(letter->words + 1, data, bytes);
    pthread_mutex_lock(&mail->lock);
    if (rank != yoke_rank())
        MPI_Isend(letter->words, (int)(sizeof tag + bytes), MPI_BYTE, rank, 0, mail->comm,
                  &letter->request);
    append(rank == yoke_rank() ? &mail->arrived : &mail->leaving, letter);
    /* NOLINTNEXTLINE(clang-analyzer-optin.mpi.MPI-Checker): it is completed there */
    exchange(runtime);
    pthread_mutex_unlock(&mail->lock);
}

static bool take(yoke_runtime *runtime, int64_t tag, void *data, size_t bytes)
{
    struct mail *mail = runtime->mail;
    pthread_mutex_lock(&mail->lock);
    exchange(runtime);
    struct letter **link = &mail->arrived;
    while (*link && ((*link)->words[0] != tag || (*link)->bytes != bytes))
        link = &(*link)->next;
    const bool found = *link;
    if (found) {
        memcpy(data, (*link)->words + 1, bytes);
        drop(link);
    }
    pthread_mutex_unlock(&mail->lock);
    return found;
}

bool yoke_receive(yoke_runtime *runtime, int64_t tag, void *data, size_t bytes, double seconds)
{
    bool found = take(runtime, tag, data, bytes);
    if (found || !(seconds > 0))
        return found;
    const double start = clock_seconds();
    while (!found && !runtime->failed && clock_seconds() - start < seconds) {
        sched_yield();
        found = take(runtime, tag, data, bytes);
    }
    waited += clock_seconds() - start;
    return found;
}

double mail_waited(void)
{
    return waited;
}
