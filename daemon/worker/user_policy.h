/* The job's policy file, on its way into the evidence. Any local user may have written it, so these
 * are called only once privilege has been given up. */
#pragma once

#include "daemon/worker/worker.h"

/* Sets worker->policy, and writes the `policy` event or a gap. */
void user_policy_load(struct worker *worker);

/* For judging again: gives a saved `policy` event today's date and, if the job has a policy file,
 * that file's severities and waivers. */
int user_policy_renew(const struct job *job, cJSON *event, struct error *err);
