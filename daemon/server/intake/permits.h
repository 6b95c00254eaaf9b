/* What the operator lets a job do. */
#pragma once

#include <sys/types.h>

#include "daemon/server/config.h"

/* Refuses the job, or lays the operator's settings over the client's. */
int permits_apply(const struct config *config, uid_t submitter, struct job *job, struct error *err);
