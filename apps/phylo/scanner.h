/* The words of a NEXUS or Newick file, which is held whole in memory with '\n' ending its lines. */
#ifndef PHYLO_SCANNER_H
#define PHYLO_SCANNER_H

#include "apps/common/pool.h"

/** What ends a word in a command, besides space and comments. */
#define PUNCTUATION "=(),:;"

struct scanner {
    struct pool *pool;
    const char *path;
    const char *text, *at;
    char *word;  /**< the last one scanned; empty at the end of the file */
    bool quoted; /**< so that it is no punctuation */
};

/** Read a file, which may be gzipped, unless `text` is given in its place. */
yoke_status scanner_open(struct scanner *scanner, struct pool *pool, const char *path,
                         const char *text);

/** Put the file and line before the message of yoke_error(). */
yoke_status scanner_blame(const struct scanner *scanner);

#define SCAN_FAIL(scanner, ...)                                                                    \
    (yoke_set_error(__VA_ARGS__), scanner_blame(scanner), YOKE_ERR_INPUT)
#define SCAN_REQUIRE(scanner, condition, ...)                                                      \
    do {                                                                                           \
        if (!(condition))                                                                          \
            return SCAN_FAIL(scanner, __VA_ARGS__);                                                \
    } while (0)

/** Pass space and comments, and return the next character. With `in_line`, stop at a line's end. */
char scan_peek(struct scanner *scanner, bool in_line);

/** Pass a character if it is next. */
bool scan_take(struct scanner *scanner, char wanted);

/** The next word, quoted or not; or one character of `punctuation`. */
yoke_status scan_word(struct scanner *scanner, const char *punctuation);

/** Whether the last word is `word`, in any case. */
bool scan_is(const struct scanner *scanner, const char *word);

yoke_status scan_expect(struct scanner *scanner, char wanted);

/** Read the last word as a finite number; or as a whole one in a range. `what` names it. */
yoke_status scan_as_number(const struct scanner *scanner, const char *what, double *out);
yoke_status scan_as_integer(const struct scanner *scanner, const char *what, int64_t least,
                            int64_t most, int64_t *out);

/** Pass the rest of a command, with its ';'. */
yoke_status scan_past_command(struct scanner *scanner);

#endif
