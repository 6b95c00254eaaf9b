/* Finds every canary in one pass. Text is compared by its letters and digits alone, in any case, so
 * separators, line breaks and UTF-16 hide nothing. */
#pragma once

#include "policy/model/canaries.h"

struct needles *needles_build(const struct canaries *canaries);
void needles_free(struct needles *needles);

/* `how` is the needle's own disguise, or NULL. */
typedef void needle_found(void *context, const struct canary *canary, const char *how);

/* Reports each canary at most once a `round`. Gives the work done, in bytes compared, and stops
 * early once that is over `most_work`. */
size_t needles_scan(struct needles *needles, struct slice text, size_t round, size_t most_work,
                    needle_found *found, void *context);
