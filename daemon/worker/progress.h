/* Tells the daemon or the client how far the audit is. */
#pragma once

#include "proto/evidence.h"

/* Starts zeroed. */
struct progress {
    enum phase shown_phase;
};

void progress_notice(struct progress *progress, enum phase phase, const cJSON *event);
