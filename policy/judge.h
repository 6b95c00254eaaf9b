/* The verdict, as a pure function of the evidence: no process, socket, file or clock is touched. */
#pragma once

#include "proto/evidence.h"

/* The report that docs/report.md defines. Evidence with anything missing gives `incomplete`. */
cJSON *judge(const struct evidence *evidence);

/* The same, and the baseline of what was seen: NULL if the audit is incomplete. */
cJSON *judge_and_pin(const struct evidence *evidence, cJSON **ret_baseline);
