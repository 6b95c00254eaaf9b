/* A baseline file, as docs/reference/baselines.md defines it. */
#pragma once

#include "proto/json.h"

#define BASELINE_VERSION 1
#define BASELINE_MAX_BYTES ((size_t)128 << 20)

/* Room for whatever a listing may hold. */
#define BASELINE_MAX_DEPTH 900
#define BASELINE_MAX_VALUES 20000000

/* An empty one, for the caller to fill. */
cJSON *baseline_new(void);

/* Gives -ENOTSUP for a later format, and another error for a damaged file. */
int baseline_parse(struct slice text, cJSON **ret, struct error *err);
int baseline_check(const cJSON *baseline, struct error *err);
