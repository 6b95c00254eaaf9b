/* Writes texts that are likely to match a regular expression. Assertions such as lookaheads are
 * left to chance, so the caller checks each text and asks for another. */
#pragma once

#include "proto/base/buf.h"
#include "proto/schema/work.h"

struct pattern;

/* Never fails: what can't be understood is left out. */
struct pattern *pattern_parse(const char *source, struct work *work);
void pattern_free(struct pattern *pattern);

/* Aims at `length` characters or more. Attempt 0 makes the plainest choices. */
void pattern_write(const struct pattern *pattern, unsigned attempt, size_t length,
                   struct work *work, struct buf *out);
