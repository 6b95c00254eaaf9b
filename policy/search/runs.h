/* Runs of digits that stand for bytes: base64, base32, hexadecimal and decimal. */
#pragma once

#include "proto/base/buf.h"

/* Changes that keep a text's length. Each undoes itself. */
enum twist {
    TWIST_NONE = 0,
    TWIST_REVERSED = 1 << 0,
    TWIST_ROT13 = 1 << 1,
    TWIST_COUNT = 1 << 2,
};
void twist_add(struct buf *out, struct slice text, enum twist twist);
const char *twist_name(enum twist twist); /* NULL for none */

enum radix {
    RADIX_BASE64,
    RADIX_BASE32,
    RADIX_HEX,
    RADIX_HEX_ROT13,
    RADIX_COUNT
};
const char *radix_name(enum radix radix);

/* How many digits it takes to come back to the start of a byte. */
size_t radix_alignments(enum radix radix);

/* Takes the next run of at least `shortest` digits. It goes on over line breaks and, if `loose`,
 * over the separators that are put between such digits. */
bool runs_next(struct slice *rest, enum radix radix, size_t shortest, bool loose,
               struct slice *ret);

/* How often a run changes between capitals, small letters and figures. Random base64 does at
 * nearly two digits in three, and names far less often. 0 unless it has both cases. */
size_t runs_class_changes(struct slice run);

/* Adds the bytes that a run stands for, leaving out its first `skipped` digits. */
void runs_decode(struct buf *out, struct slice run, enum radix radix, size_t skipped);

/* Adds the bytes that lists such as "103, 104, 112" stand for. False if there are none. */
bool runs_decode_decimal(struct buf *out, struct slice text);
