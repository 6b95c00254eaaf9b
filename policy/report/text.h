/* The report for a person at a terminal. */
#pragma once

#include "proto/json.h"

void report_write_text(struct buf *out, const cJSON *report);

/* A member's text, escaped, after `before`; nothing if it is missing or empty. */
void report_add_field(struct buf *out, const char *before, const cJSON *object, const char *key);
