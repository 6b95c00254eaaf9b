/* Which bytes of a canary tell it from everything else. */
#pragma once

#include "policy/model/canaries.h"

/* In tenths of a bit. With 64 bits, no chance match is expected in any reading of a full log. */
#define DISTINCTIVE_WEIGHT 640

/* What each byte of a secret's value adds to a match, whatever its case: nothing for a vendor's
 * prefix, a word, a URL's host or the fixed start of a key. The caller frees the array. */
uint8_t *distinctive_weights(const struct canary *canary);

/* The password in a URL, if it is long enough to be told from ordinary text; else empty. */
struct slice distinctive_password(struct slice url);

/* The run of letters and digits that identifies an argument's mark; empty if it has none. */
struct slice distinctive_run(struct slice mark);
