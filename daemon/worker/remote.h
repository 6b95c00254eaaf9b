/* Runs the probes against a URL. Nothing is launched, so there is no sandbox. */
#pragma once

#include "daemon/worker/worker.h"

/* Gives up privilege first. */
void remote_run(struct worker *worker);
