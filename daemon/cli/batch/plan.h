/* A batch's plan: its servers, and all else that decides its report. Shards of one batch have
 * equal plans. It holds no variable's value. */
#pragma once

#include "daemon/cli/batch/config/roster.h"
#include "daemon/cli/options.h"

/* Completes what sources_read gave. `baseline` is the one to compare with, or NULL. */
void batch_plan_complete(cJSON *plan, const struct options *options, const struct roster *roster,
                         const cJSON *baseline);

bool batch_plan_compared_with(const cJSON *plan, const cJSON *baseline);
