/* The end of a job: judges the evidence, and sends the report with the files that were asked for.
 */
#pragma once

#include "daemon/worker/worker.h"

/* Both return the process's exit status. The second judges the job's saved evidence instead of the
 * worker's own log, with the job's options laid over those that it was recorded with. */
int verdict_send(struct worker *worker);
int verdict_send_again(struct worker *worker);
