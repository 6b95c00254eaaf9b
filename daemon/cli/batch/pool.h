/* Runs a batch's audits, a few at a time. */
#pragma once

#include "daemon/cli/batch/config/roster.h"
#include "daemon/cli/display.h"

/* Gives the record a result for each of its servers, whatever happens. A stop signal cancels them
 * all, and leaves a gap in the record. `baseline` is the batch's, to compare with, or NULL. */
int pool_run(struct options *options, struct display *display, const struct roster *roster,
             const cJSON *baseline, cJSON *record, struct error *err);
