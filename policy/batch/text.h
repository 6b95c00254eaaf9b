/* A batch for a person at a terminal. */
#pragma once

#include "policy/report.h"

/* A row for each server, then what needs a look. */
void batch_write_text(struct buf *out, const cJSON *batch, const struct report_view *view);

/* What --dry-run prints. */
void batch_write_listing(struct buf *out, const cJSON *listing);
