/* --output-dir: what a batch leaves there, and what merge reads from it. */
#pragma once

#include "proto/json.h"

/* Makes the folder, and removes this shard's earlier record, which must not pass for this run's. */
int folder_prepare(const char *folder, const cJSON *record, struct error *err);

/* The reports, and then the record if `with_record`. */
int folder_save(const char *folder, const cJSON *record, const cJSON *batch, bool with_record,
                struct error *err);

/* Adds the folder's records to an array, each with its path as `source`. */
int folder_read_records(const char *folder, cJSON *records, struct error *err);

/* The folder below --evidence for one audit. */
char *folder_for_evidence(const char *folder, size_t position, const char *name, size_t run);
