/* The errands that turn what a client sent into what a worker is given. */
#pragma once

#include "daemon/server/config.h"
#include "daemon/server/intake/sources.h"

struct intake {
    struct sourcing sourcing;
    const struct config *config;
    const struct frame *sent;
};

/* An errand on a `struct intake`. Its reply is the worker's request, with `sources`, and for the
 * daemon `label`, `holdsSecret`, `storedBytes` and `fileBytes`. Nothing of a job that holds a
 * secret is in `audit` or `label`, or on disk, but for the copies of its folders. */
int intake_admit(const void *context, struct frame *reply, struct error *err);

struct reopening {
    const char *state, *id;
    const cJSON *request; /* what intake_admit replied */
};

/* An errand on a `struct reopening`. Its reply is that request with its descriptors. */
int intake_reopen(const void *context, struct frame *reply, struct error *err);
