/* Reading JSON in which any member may be missing, or of another type. */
#ifndef APPS_MEMBERS_H
#define APPS_MEMBERS_H

#include <jansson.h>
#include <string.h>

/** A loop over an array's values. It has none if `array` is something else. */
#define EACH(value, array)                                                                         \
    for (size_t value##_index = 0; value##_index < json_array_size(array); value##_index++)        \
        for (json_t * (value) = json_array_get(array, value##_index); (value); (value) = nullptr)

/** Follow a path such as "seconds.compute"; nullptr if it leads nowhere. */
static inline json_t *member(const json_t *object, const char *path)
{
    for (const char *dot = nullptr; (dot = strchr(path, '.')); path = dot + 1)
        object = json_object_getn(object, path, (size_t)(dot - path));
    return json_object_get(object, path);
}

/** Or 0. */
static inline double number_at(const json_t *object, const char *path)
{
    return json_number_value(member(object, path));
}

/** Or "". */
static inline const char *text_at(const json_t *object, const char *path)
{
    return json_string_value(member(object, path)) ?: "";
}

static inline bool is_gpu(const json_t *device)
{
    return strcmp(text_at(device, "kind"), "gpu") == 0;
}

static inline bool has_gpu(const json_t *report)
{
    EACH (device, member(report, "devices"))
        if (is_gpu(device))
            return true;
    return false;
}

/** The first object in a list with the greatest number at `path`; or nullptr. */
static inline const json_t *entry_with_most(const json_t *entries, const char *path)
{
    const json_t *most = nullptr;
    EACH (entry, entries)
        if (!most || number_at(entry, path) > number_at(most, path))
            most = entry;
    return most;
}

/** In a list of objects; or nullptr. */
static inline const json_t *entry_named(const json_t *entries, const char *name)
{
    EACH (entry, entries)
        if (strcmp(text_at(entry, "name"), name) == 0)
            return entry;
    return nullptr;
}

/** Each device's part of a run's work, by name. The caller frees it. */
static inline json_t *work_shares(const json_t *report)
{
    json_t *shares = json_object();
    EACH (device, member(report, "devices"))
        json_object_set(shares, text_at(device, "name"), member(device, "work_share"));
    return shares;
}

/** Of an entry in a comparison, the run at the median. */
static inline const json_t *typical_report(const json_t *entry)
{
    return json_array_get(member(entry, "reports"),
                          (size_t)json_integer_value(member(entry, "typical")));
}

/** The --slow of the first of a comparison's runs that has one; or "". */
static inline const char *slow_option(const json_t *summary)
{
    const char *slow = "";
    EACH (entry, member(summary, "runs"))
        slow = slow[0] ? slow : text_at(typical_report(entry), "options.slow");
    return slow;
}

#endif
