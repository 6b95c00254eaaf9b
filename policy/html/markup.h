/* Writing HTML so that no text can become markup: only the format itself is taken as it is. */
#pragma once

#include "proto/json.h"

/* Takes %s, %d, %zu and %lld. Every %s is escaped and bounded, and may be NULL. */
void markup(struct buf *out, const char *fmt, ...) __attribute__((format(printf, 2, 3)));

/* "1 tool", "2 tools". */
void markup_count(struct buf *out, size_t count, const char *noun);

/* The first `most` strings of an array as code, then "and 4 more". */
void markup_names(struct buf *out, const cJSON *names, size_t most);

/* A label in a tone of the style sheet: bad, warn, good or plain. */
void markup_badge(struct buf *out, const char *tone, const char *text);

/* Says how many of `total` were left out, if any were. */
void markup_left_out(struct buf *out, size_t shown, size_t total, const char *noun,
                     const char *where);

/* Opens a table. `headings` has a bar after each. */
void markup_table(struct buf *out, const char *class, const char *headings);
void markup_table_end(struct buf *out);
