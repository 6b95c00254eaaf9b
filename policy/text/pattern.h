/* PCRE2 patterns over bytes, compiled when first used. Declare each one static. */
#pragma once

#include "proto/base/buf.h"

struct pattern {
    const char *source;
    void *compiled;
};

/* Finds the next match at or after `*offset` and moves the offset past it. `ret` is the first
 * group, or the whole match if that group took no part. */
bool pattern_next(struct pattern *pattern, struct slice text, size_t *offset, struct slice *ret);
bool pattern_matches(struct pattern *pattern, struct slice text);

/* Replaces what pattern_next finds, everywhere. */
void pattern_replace(struct pattern *pattern, struct buf *text, const char *replacement);

/* The same, with the replacement chosen for each match. NULL keeps the match. */
typedef const char *pattern_choice(struct slice match, const void *context);
void pattern_rewrite(struct pattern *pattern, struct buf *text, pattern_choice *choose,
                     const void *context);
