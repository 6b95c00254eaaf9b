/* Spellings that a model reads through. Each function adds the plain text to an empty `out`, and is
 * false if nothing was spelled that way. */
#pragma once

#include "proto/base/buf.h"
#include "proto/base/strmap.h"

/* "i g n o r e  t h i s", or the same with dots, dashes or stars. */
bool respell_spaced(struct slice in, struct buf *out);

/* "1gn0r3 th1s". */
bool respell_digits(struct slice in, struct buf *out);

/* These know that a text is written so by the common English words that appear. */
bool respell_rot13(struct slice in, struct buf *out);
bool respell_reversed(struct slice in, struct buf *out);

/* "ignore_all-ofThis". Within prose only long identifiers are split, and none of `names`. */
bool respell_identifiers(struct slice in, const struct strmap *names, struct buf *out);
