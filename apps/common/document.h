/* Settings in a JSON file. Keys and words may be in any case.
 *
 * The first fault is kept, with its line, and later calls return their fallbacks. So a reader asks
 * for everything, and checks once. An `object` may be nullptr, and then has no members. */
#ifndef APPS_DOCUMENT_H
#define APPS_DOCUMENT_H

#include "apps/common/pool.h"

#include <jansson.h>

struct document {
    struct pool *pool;
    const char *name;
    const char *text;
    json_t *root;
    json_t *asked;   /**< for each object's address, the keys that it was asked for */
    const char *key; /**< the last that was found */
    yoke_status status;
};

/** Any JSON. A fault is blamed on its line of the file `name`. */
yoke_status document_parse(const char *name, const char *text, json_t **out);

/** Read the file `name`, unless `text` is given in its place. Close it even if this fails. */
yoke_status document_open(struct document *document, struct pool *pool, const char *name,
                          const char *text);
void document_close(struct document *document);

/** The first fault; or else that of a key which nobody asked for. */
yoke_status document_check(struct document *document);

/** Of its values and their places, but for the member `except` of the root. It does not depend on
 * the keys' order or case. */
uint32_t document_checksum(const struct document *document, const char *except);

/** Unless `holds`, record a fault of the last key. Returns whether there is still none. */
[[gnu::format(printf, 3, 4)]] bool document_require(struct document *document, bool holds,
                                                    const char *format, ...);

/** nullptr if it is missing. */
const json_t *document_get(struct document *document, const json_t *object, const char *key);
const json_t *document_object(struct document *document, const json_t *object, const char *key);
const json_t *document_list(struct document *document, const json_t *object, const char *key,
                            size_t most);

/** An entry of a list, which must be an object. Faults then point at its first key. */
const json_t *document_entry(struct document *document, const json_t *list, size_t index);

double document_number(struct document *document, const json_t *object, const char *key,
                       double fallback, double least, double most);
int64_t document_integer(struct document *document, const json_t *object, const char *key,
                         int64_t fallback, int64_t least, int64_t most);
bool document_flag(struct document *document, const json_t *object, const char *key, bool fallback);

/** The number of one of `words`, which end with nullptr. */
int document_choice(struct document *document, const json_t *object, const char *key,
                    const char *const words[], int fallback);

/** Copy a list of `least` to `most` numbers, and return how many; 0 for nullptr or a fault. */
int document_numbers(struct document *document, const json_t *list, int least, int most,
                     double out[]);

/** A file's name, which counts from the document's folder; nullptr for nullptr or a fault. */
const char *document_path(struct document *document, const json_t *value);

#endif
