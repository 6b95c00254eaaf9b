/* Counts over finished reports. */
#pragma once

#include "proto/json.h"

/* How many of a report's tools declare which hints. */
cJSON *census_of(const cJSON *report);

/* Adds `verdicts`, `counts`, `census` and, if there are URLs, `sweep`, over a batch's servers. */
void census_put_totals(cJSON *batch, const cJSON *servers);
