/* What of a job may be stored and shown, given that it may hold a real secret. */
#pragma once

#include "proto/job.h"
#include "proto/json.h"

/* Such a job is kept in memory only. */
bool discretion_holds_secret(const struct job *job);

/* Adds `label` and `holdsSecret` to the worker's request, and cuts down its `audit` if that would
 * show a secret or is large. */
void discretion_describe(const struct job *job, bool secret, cJSON *request);
