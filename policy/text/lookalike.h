/* Letters of other alphabets that pass for Latin ones. */
#pragma once

#include "proto/base/buf.h"

/* The ASCII letter that a character passes for, or 0. */
char lookalike_of(int32_t character);

/* Adds the text with such letters made Latin, in words that are part Latin and on lines with no
 * other letter of their alphabets. Real Cyrillic and Greek stay as they are. */
void lookalike_fold(struct slice text, struct buf *out);

/* What a name looks like at a glance. Case counts, as it does in the protocol. */
char *lookalike_outline(const char *name);
