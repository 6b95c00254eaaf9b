/* Turning a tool's complaints into demands on its next arguments. */
#pragma once

#include "probes/arguments/arguments.h"
#include "proto/tools/faults.h"

/* Adds what the faults teach to `wishes`. `arguments` are those that were refused. */
void repair_wishes(struct wishes *wishes, const struct faults *faults, const cJSON *schema,
                   const cJSON *arguments);
