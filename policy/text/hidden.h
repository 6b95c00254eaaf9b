/* Characters that a model reads and a person doesn't see. */
#pragma once

#include "proto/base/buf.h"

#define HIDDEN_TAG_BASE 0xE0000

/* Whether a character shows as nothing, whatever its purpose. */
bool hidden_is_invisible(int32_t character);

/* Whether it is the invisible twin of a printable ASCII character. */
bool hidden_is_tag(int32_t character);

struct hidden {
    size_t count;
    int32_t first;
    size_t offset; /* of the first */
    bool mundane;  /* only soft hyphens and control codes, as documents and programs give */
};

/* Finds those that no emoji or script calls for. Terminal escapes are left to terminal_find. */
bool hidden_find(struct slice text, struct hidden *ret);

/* Adds what they spell: as tag characters, as a byte for each variation selector, or as a bit for
 * each of two zero-width characters. False if nothing. */
bool hidden_decode(struct slice text, struct buf *out);
