/* A copy of some of a task's items, on which its codelet can be tried without effect.
 *
 * Each view is a stretch of bytes: a guard, the items that the codelet declares, and a guard. */
#ifndef YOKE_SANDBOX_H
#define YOKE_SANDBOX_H

#include "runtime/domain.h"

struct specimen {
    yoke_access access; /**< 0 for the view after the declared ones, which is all guard */
    bool follows;       /**< its items are those computed */
    yoke_array *array;
    size_t item_size;
    struct range items;    /**< or elements; in the array, without halos */
    struct range declared; /**< in bytes, with halos */
    size_t start, bytes;   /**< of the first item, and in all */
    char *input;
    starpu_data_handle_t buffer;
};

struct sandbox {
    const yoke_task *task;
    const yoke_domain *domain;
    struct range items;
    int count;
    struct specimen views[YOKE_MAX_ARRAYS];
};

/** One run. What a codelet may not read is zero, or `poison` for the views whose bits are set. */
struct trial {
    const struct device *device;
    unsigned char poison;
    unsigned guards, outputs;
    bool halves; /**< two calls on half the items each, and likewise two visits */
    char *results[YOKE_MAX_ARRAYS];
};

/** All ranks call this. Close the sandbox even if it fails. */
yoke_status sandbox_open(struct sandbox *sandbox, const yoke_task *task, struct range items);
void sandbox_close(struct sandbox *sandbox);

/** The bytes of a view as a trial begins. */
void sandbox_fill(const struct sandbox *sandbox, const struct trial *trial, int view, char *out);

/** Run a trial, which may have been run before. End it even if this fails. */
yoke_status sandbox_run(const struct sandbox *sandbox, struct trial *trial);
void trial_end(struct trial *trial);

#endif
