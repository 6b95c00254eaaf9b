/* Replaces secrets in text, in the spellings that an API echoes them in. No I/O. */
#pragma once

#include "proto/base/buf.h"

enum spelling {
    SPELLING_PLAIN,
    SPELLING_PERCENT,
    SPELLING_JSON,
    SPELLING_HEX,
    SPELLING_COUNT,
};

struct swap {
    char *from, *from_hex;
    char *to[SPELLING_COUNT];
};

/* Starts zeroed. */
struct swaps {
    struct swap *items;
    size_t count;
    uint8_t starts[256][32]; /* a bit for each pair of bytes that a match can begin with */
};

/* `from` is found plain, in hex or with any characters escaped; `to` gets the same spelling. */
struct swap *swaps_add(struct swaps *swaps, const char *from, const char *to);
void swaps_free(struct swaps *swaps);
#define scoped_swaps __attribute__((cleanup(swaps_free)))

/* These change `text` in place, and say whether they did. The longest match wins. */
bool swaps_apply(const struct swaps *swaps, struct buf *text);

/* Swaps within runs of base64 at any alignment. `encode` writes the changed bytes back. */
bool swaps_apply_in_base64(const struct swaps *swaps, struct buf *text,
                           void (*encode)(struct buf *out, struct slice bytes));

char *swap_spell(const char *text, enum spelling spelling);
