/* Error messages: each thread's last, and the failure that ends a run. */
#include "runtime/runtime.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static thread_local char message[MESSAGE_BYTES];

const char *yoke_error(void)
{
    return message;
}

void yoke_set_error(const char *format, ...)
{
    char text[MESSAGE_BYTES];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    /* A message is one line, whatever a user's name or value holds. */
    for (char *at = text; *at; at++)
        if ((unsigned char)*at < ' ')
            *at = '?';
    memcpy(message, text, strlen(text) + 1);
}

void runtime_fail(yoke_runtime *runtime, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    pthread_mutex_lock(&runtime->lock);
    if (!runtime->failed)
        vsnprintf(runtime->failure, sizeof runtime->failure, format, args);
    runtime->failed = true;
    pthread_cond_broadcast(&runtime->progress);
    pthread_mutex_unlock(&runtime->lock);
    va_end(args);
}

yoke_status runtime_status(yoke_runtime *runtime)
{
    YOKE_REQUIRE(!runtime->failed, YOKE_ERR_RUN, "%s", runtime->failure);
    return YOKE_OK;
}
