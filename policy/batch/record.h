/* A batch's record: its plan, and the results of some or all of its servers. A shard saves one,
 * and every batch report is made from one, so merged shards give an unsharded run's bytes.
 * docs/reference/batch.md defines the format. */
#pragma once

#include "proto/json.h"

#define RECORD_VERSION 1
#define RECORD_MAX_BYTES ((size_t)2 << 30)
#define RECORD_MAX_SHARDS 10000

/* Takes the plan over. `shard` is below `shards`. */
cJSON *record_new(cJSON *plan, int64_t shard, int64_t shards, const char *today);

/* Whether the server at this place in the plan is that shard's. */
bool record_covers(const cJSON *record, int64_t position);

/* Takes the result over. They are added in the plan's order. */
void record_add_result(cJSON *record, int64_t position, cJSON *result);

/* A reason why the batch is incomplete that isn't part of its plan. */
void record_add_gap(cJSON *record, const char *what, const char *why);

/* Checks everything that the other functions rely on. */
int record_parse(struct slice text, cJSON **ret, struct error *err);

/* Makes the incomplete report of a server that no shard audited. */
typedef cJSON *record_stand_in(const char *why);

/* One record from those of shards, each with the file that it came from as its `source`. A missing
 * shard becomes a gap; a doubled or foreign one is an error. */
int record_merge(const cJSON *records, record_stand_in *stand_in, cJSON **ret, struct error *err);

/* The batch report. */
cJSON *record_report(const cJSON *record);
