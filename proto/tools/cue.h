/* Our own regular expressions with named parts, for reading what a server says. Declare each one
 * static. */
#pragma once

#include "proto/base/slice.h"

#define CUE_MOST_PARTS 6

struct cue {
    const char *source;
    void *compiled;
};

/* Starts zeroed. */
struct cue_match {
    const struct cue *cue;
    struct slice parts[CUE_MOST_PARTS];
    size_t offset;
};

/* Moves on to the next match. A search that takes too many steps finds nothing. */
bool cue_next(struct cue *cue, struct slice text, struct cue_match *match);

/* Empty if the cue has no such part, or if it took no part in the match. */
struct slice cue_part(const struct cue_match *match, const char *name);
