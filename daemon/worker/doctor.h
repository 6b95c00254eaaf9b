#pragma once

#include "daemon/worker/worker.h"

/* Builds a real sandbox, runs a system program in it, and reports what held. Returns the exit
 * status. */
int doctor_run(struct worker *worker);
