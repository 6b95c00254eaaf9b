/* Text as a model takes it in, whichever code points spell it. */
#pragma once

#include "proto/base/buf.h"

#define NORMALISE_MOST_GROWTH 6

/* An invisible character may sit inside a word or stand between two, so text is read both ways. */
enum normalise_gaps {
    NORMALISE_JOIN,  /* they are dropped, and so is U+FFFD */
    NORMALISE_SPLIT, /* they are spaces, tag characters are their letters, U+FFFD ends the line */
};

/* Whether normalising would change nothing because the text is printable ASCII. */
bool normalise_is_plain(struct slice text);

/* Adds the NFKC form without terminal escapes, invisible characters, stray marks on Latin letters
 * and look-alike letters. It is valid UTF-8, at most NORMALISE_MOST_GROWTH times as long. */
void normalise(struct slice text, enum normalise_gaps gaps, struct buf *out);
