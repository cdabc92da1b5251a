/* Reading real Matrix Market files, in coordinate or array format. */
#ifndef CG_MARKET_H
#define CG_MARKET_H

#include "apps/cg/matrix.h"
#include "apps/common/text.h"

struct market {
    struct text text;
    int64_t rows, columns;
    int64_t count; /**< of the entries that it declares */
    bool dense, pattern, symmetric;
    int64_t line;   /**< the last that has been read */
    char *at, *end; /**< the rest of the block in hand */
};

/** Gets some of the entries, in the file's order, with rows and columns counted from 0. */
typedef yoke_status market_function(void *context, const struct cg_entry entries[], int64_t count);

/** Read as far as the sizes. Close it even if this fails. */
yoke_status market_open(struct market *market, const char *path);
void market_close(struct market *market);

yoke_status market_read(struct market *market, market_function *take, void *context);

/** Put the file and the last line read in front of yoke_error(), and return YOKE_ERR_INPUT. */
yoke_status market_blame(const struct market *market);

#define MARKET_REQUIRE(market, condition, ...)                                                     \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            yoke_set_error(__VA_ARGS__);                                                           \
            return market_blame(market);                                                           \
        }                                                                                          \
    } while (0)

#endif
