/* A batch's baseline: each server's own, by its name. docs/reference/baselines.md defines the file.
 */
#pragma once

#include "proto/json.h"

#define BATCH_BASELINE_VERSION 1

int batch_pins_parse(struct slice text, cJSON **ret, struct error *err);

/* `added` and `gone`: the plan's servers that the baseline lacks, and the other way round. */
cJSON *batch_pins_compare(const cJSON *baseline, const cJSON *plan);

/* The baseline of a whole record. A server with an incomplete audit keeps what `old` has for it,
 * which may be NULL, and its name is added to `unpinned`. */
cJSON *batch_pins_renew(const cJSON *old, const cJSON *record, struct strlist *unpinned);
