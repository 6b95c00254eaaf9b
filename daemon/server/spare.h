/* One worker that is started ahead of its job, so that the job needn't wait for its libraries to
 * load. It learns nothing, not even a setting, until it is taken, and it runs only that one job. */
#pragma once

#include <stdint.h>

#include "daemon/common/idle_worker.h"

/* Starts zeroed. */
struct spare {
    struct idle_worker worker; /* there is none while its pid is 0 */
    int64_t due_ms;            /* when to start one, if there is none */
    int64_t pause_ms;          /* after a failure; 0 if the last one did not fail */
};

/* Starts one if it is due. Call it on SIGCHLD, and at `due_ms` while there is none. */
void spare_keep(struct spare *spare);

/* NO_WORKER if there is none. The next is held back a little, to leave the job the processor. */
struct idle_worker spare_take(struct spare *spare);

/* For when a job has ended: the next need not be held back any longer. */
void spare_hasten(struct spare *spare);

void spare_dismiss(struct spare *spare);
