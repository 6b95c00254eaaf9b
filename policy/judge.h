/* The verdict, as a pure function of the evidence: no process, socket, file or clock is touched. */
#pragma once

#include "proto/evidence.h"

/* The report that docs/reference/json.md defines. Evidence with anything missing gives
 * `incomplete`. */
cJSON *judge(const struct evidence *evidence);

/* The same, and what may be kept of the audit; either pointer may be NULL. The baseline is NULL if
 * the audit is incomplete. If the log holds a real secret, `withheld` gets a copy that is safe to
 * keep. */
cJSON *judge_and_keep(const struct evidence *evidence, cJSON **ret_baseline, struct buf *withheld);
