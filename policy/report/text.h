/* The report for a person: plain in a file or a pipe, grouped and wrapped on a terminal. */
#pragma once

#include "policy/report.h"

void text_write(struct buf *out, const cJSON *report, const struct report_view *view);

/* One item of `incomplete`, with the end of the log and the command to try. */
void text_write_incomplete(struct buf *out, const cJSON *reason);

/* A member's text, escaped, after `before`; nothing if it is missing or empty. */
void report_add_field(struct buf *out, const char *before, const cJSON *object, const char *key);
bool report_same_field(const cJSON *a, const cJSON *b, const char *key);
void report_add_title(struct buf *out, const char *title, const struct report_view *view);
