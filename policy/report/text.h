/* The report for a person: plain in a file or a pipe, grouped and wrapped on a terminal. */
#pragma once

#include "policy/report.h"

void report_write_text(struct buf *out, const cJSON *report);
void text_write(struct buf *out, const cJSON *report, const struct report_view *view);

/* A member's text, escaped, after `before`; nothing if it is missing or empty. */
void report_add_field(struct buf *out, const char *before, const cJSON *object, const char *key);
bool report_same_field(const cJSON *a, const cJSON *b, const char *key);
void report_add_title(struct buf *out, const char *title, const struct report_view *view);
