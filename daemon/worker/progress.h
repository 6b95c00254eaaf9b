/* Tells the daemon or the client how far the audit is, and how each tool call went. */
#pragma once

#include "proto/evidence.h"

#define PROGRESS_DETAIL_BYTES 120

/* Starts zeroed. */
struct progress {
    enum phase shown_phase;

    /* The tool call at hand; `call` is 0 if there is none. */
    int64_t call, started_ms, ended_ms;
    char tool[PROGRESS_DETAIL_BYTES + 1];
    const char *outcome;
    bool payload;
};

void progress_notice(struct progress *progress, enum phase phase, const cJSON *event);
