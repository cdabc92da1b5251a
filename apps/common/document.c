#include "apps/common/document.h"

#include "apps/common/figures.h"
#include "apps/common/text.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdarg.h>
#include <string.h>

enum { MOST_BYTES = 16 << 20 };

yoke_status document_parse(const char *name, const char *text, json_t **out)
{
    json_error_t error;
    errno = 0;
    *out = json_loads(text, JSON_REJECT_DUPLICATES, &error);
    YOKE_REQUIRE(*out || errno != ENOMEM, YOKE_ERR_MEMORY, "%s does not fit in memory", name);
    YOKE_REQUIRE(*out, YOKE_ERR_INPUT, "%s:%d: this is not JSON in UTF-8: %s", name, error.line,
                 error.text);
    return YOKE_OK;
}

yoke_status document_open(struct document *document, struct pool *pool, const char *name,
                          const char *text)
{
    *document = (struct document){pool, name, text, .asked = json_object()};
    if (!text)
        YOKE_TRY(text_read_all(pool, name, MOST_BYTES, &document->text));
    YOKE_TRY(document_parse(name, document->text, &document->root));
    YOKE_REQUIRE(json_is_object(document->root), YOKE_ERR_INPUT,
                 "%s:1: the settings must be an object, in { }", name);
    return YOKE_OK;
}

void document_close(struct document *document)
{
    json_decref(document->root);
    json_decref(document->asked);
}

static uint32_t add_text(uint32_t crc, const char *text)
{
    for (; *text; text++)
        crc = (uint32_t)crc32(crc, &(Bytef){(Bytef)tolower((unsigned char)*text)}, 1);
    return crc;
}

/* NOLINTNEXTLINE(misc-no-recursion): Jansson limits the depth */
static uint32_t checksum_of(json_t *value, uint32_t place, const char *except)
{
    char text[32];
    snprintf(text, sizeof text, "=%.17g", json_number_value(value) + json_is_true(value));
    uint32_t sum = add_text(place, json_string_value(value) ?: text);
    for (size_t i = 0; i < json_array_size(value); i++) {
        snprintf(text, sizeof text, "[%zu]", i);
        sum += checksum_of(json_array_get(value, i), add_text(place, text), "");
    }
    for (void *at = json_object_iter(value); at; at = json_object_iter_next(value, at))
        if (strcasecmp(json_object_iter_key(at), except) != 0)
            sum += checksum_of(json_object_iter_value(at),
                               add_text(place, json_object_iter_key(at)), "");
    return sum;
}

uint32_t document_checksum(const struct document *document, const char *except)
{
    return checksum_of(document->root, 0, except);
}

/* ---- Faults ---- */

typedef bool key_test(const struct document *document, const json_t *object, const char *key);

/* The first key that passes, in the order of the text. `*before` counts the keys before it. */
/* NOLINTNEXTLINE(misc-no-recursion): Jansson limits the depth */
static const char *find_key(const struct document *document, json_t *value, key_test *test,
                            json_t **owner, int *before)
{
    const char *found = nullptr;
    for (size_t i = 0; !found && i < json_array_size(value); i++)
        found = find_key(document, json_array_get(value, i), test, owner, before);
    for (void *at = json_object_iter(value); !found && at; at = json_object_iter_next(value, at)) {
        *owner = value;
        if (test(document, value, json_object_iter_key(at)))
            return json_object_iter_key(at);
        ++*before;
        found = find_key(document, json_object_iter_value(at), test, owner, before);
    }
    return found;
}

static bool is_last_key(const struct document *document, const json_t *object, const char *key)
{
    (void)object;
    return key == document->key;
}

/* Jansson keeps no lines. But in valid JSON, each colon outside a string follows a key. */
static int line_of_last_key(const struct document *document)
{
    json_t *owner = nullptr;
    int before = 0;
    int line = 1;
    bool quoted = false;
    if (!find_key(document, document->root, is_last_key, &owner, &before))
        return line;
    for (const char *at = document->text; quoted || *at != ':' || before-- > 0; at++) {
        line += *at == '\n';
        quoted ^= *at == '"';
        at += *at == '\\';
    }
    return line;
}

bool document_require(struct document *document, bool holds, const char *format, ...)
{
    if (holds || document->status != YOKE_OK)
        return document->status == YOKE_OK;
    char cause[768];
    va_list args;
    va_start(args, format);
    vsnprintf(cause, sizeof cause, format, args);
    va_end(args);
    document->status =
        YOKE_FAIL(YOKE_ERR_INPUT, "%s:%d: %s", document->name, line_of_last_key(document), cause);
    return false;
}

static json_t *asked_of(const struct document *document, const json_t *object)
{
    char address[32];
    snprintf(address, sizeof address, "%p", (const void *)object);
    if (!json_object_get(document->asked, address))
        json_object_set_new(document->asked, address, json_object());
    return json_object_get(document->asked, address);
}

static bool is_unknown(const struct document *document, const json_t *object, const char *key)
{
    json_t *asked = asked_of(document, object);
    for (void *at = json_object_iter(asked); at; at = json_object_iter_next(asked, at))
        if (strcasecmp(json_object_iter_key(at), key) == 0)
            return false;
    return true;
}

yoke_status document_check(struct document *document)
{
    json_t *owner = nullptr;
    int before = 0;
    const char *key = find_key(document, document->root, is_unknown, &owner, &before);
    if (key) {
        struct listing known = {};
        json_t *asked = asked_of(document, owner);
        for (void *at = json_object_iter(asked); at; at = json_object_iter_next(asked, at))
            listing_add(&known, ", ", json_object_iter_key(at));
        document->key = key;
        document_require(document, false, "\"%.64s\" is not a setting here; those are %s", key,
                         known.text);
    }
    return document->status;
}

/* ---- Values ---- */

const json_t *document_get(struct document *document, const json_t *object, const char *key)
{
    json_t *members = (json_t *)object;
    const json_t *found = nullptr;
    json_object_set_new(asked_of(document, object), key, json_null());
    for (void *at = json_object_iter(members); at; at = json_object_iter_next(members, at))
        if (strcasecmp(json_object_iter_key(at), key) == 0) {
            document->key = json_object_iter_key(at);
            document_require(document, !found, "\"%s\" is given twice", key);
            found = json_object_iter_value(at);
        }
    return document->status == YOKE_OK ? found : nullptr;
}

const json_t *document_object(struct document *document, const json_t *object, const char *key)
{
    const json_t *value = document_get(document, object, key);
    return document_require(document, !value || json_is_object(value),
                            "\"%s\" must be an object, in { }", key)
               ? value
               : nullptr;
}

const json_t *document_list(struct document *document, const json_t *object, const char *key,
                            size_t most)
{
    const json_t *value = document_get(document, object, key);
    return document_require(document,
                            !value || (json_is_array(value) && json_array_size(value) <= most),
                            "\"%s\" must be a list in [ ], of at most %zu", key, most)
               ? value
               : nullptr;
}

const json_t *document_entry(struct document *document, const json_t *list, size_t index)
{
    json_t *entry = json_array_get(list, index);
    if (!document_require(document, json_is_object(entry),
                          "entry %zu of a list must be an object, in { }", index + 1))
        return nullptr;
    document->key = json_object_iter_key(json_object_iter(entry)) ?: document->key;
    return entry;
}

double document_number(struct document *document, const json_t *object, const char *key,
                       double fallback, double least, double most)
{
    const json_t *value = document_get(document, object, key);
    const double number = json_number_value(value);
    return value && document_require(document,
                                     json_is_number(value) && number >= least && number <= most,
                                     "\"%s\" must be a number from %g to %g", key, least, most)
               ? number
               : fallback;
}

int64_t document_integer(struct document *document, const json_t *object, const char *key,
                         int64_t fallback, int64_t least, int64_t most)
{
    const double number =
        document_number(document, object, key, (double)fallback, (double)least, (double)most);
    return document_require(document, number == floor(number), "\"%s\" must be a whole number", key)
               ? (int64_t)number
               : fallback;
}

bool document_flag(struct document *document, const json_t *object, const char *key, bool fallback)
{
    const json_t *value = document_get(document, object, key);
    return value && document_require(document, json_is_boolean(value),
                                     "\"%s\" must be true or false", key)
               ? json_is_true(value)
               : fallback;
}

int document_choice(struct document *document, const json_t *object, const char *key,
                    const char *const words[], int fallback)
{
    const json_t *value = document_get(document, object, key);
    for (int w = 0; value && words[w]; w++)
        if (strcasecmp(json_string_value(value) ?: "", words[w]) == 0)
            return w;
    document_require(document, !value, "\"%s\" must be %s", key, listing_of_choices(words).text);
    return fallback;
}

int document_numbers(struct document *document, const json_t *list, int least, int most,
                     double out[])
{
    const size_t count = json_array_size(list);
    bool sound = json_is_array(list) && count >= (size_t)least && count <= (size_t)most;
    for (size_t i = 0; sound && i < count; i++)
        sound = json_is_number(json_array_get(list, i)) &&
                fabs(json_number_value(json_array_get(list, i))) <= 1e12;
    if (!list || !document_require(document, sound, "\"%s\" needs %s%d numbers in [ ]",
                                   document->key, least < most ? "up to " : "", most))
        return 0;
    for (size_t i = 0; i < count; i++)
        out[i] = json_number_value(json_array_get(list, i));
    return (int)count;
}

const char *document_path(struct document *document, const json_t *value)
{
    const char *name = json_string_value(value);
    if (!value ||
        !document_require(document, name, "\"%s\" must be a file's name, in quotes", document->key))
        return nullptr;
    const char *slash = strrchr(document->name, '/');
    const int folder = slash && name[0] != '/' ? (int)(slash + 1 - document->name) : 0;
    const char *path = pool_format(document->pool, "%.*s%s", folder, document->name, name);
    document_require(document, path, "out of memory");
    return path;
}
