#pragma once

#include "daemon/worker/worker.h"

/* Wires the sandbox, the probes and the policy into one audit. Returns the exit status. */
int audit_run(struct worker *worker);
