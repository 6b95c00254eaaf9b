/* Where each of a job's descriptors comes from, so that it can be opened again. `sources` has an
 * item for each, in their order: `path` with what identifies the file there, `copy` or `file`. */
#pragma once

#include "daemon/server/intake/submitter.h"
#include "proto/frame.h"
#include "proto/job.h"

struct sourcing {
    const char *state, *id;
    const struct submitter *submitter;
    int64_t room;
};

/* Replaces the client's descriptors of folders by the daemon's own, and copies what it can't reach.
 * The job's files go to disk only with `keep_files`. */
int sources_settle(struct sourcing *sourcing, struct job *job, bool keep_files, cJSON *sources,
                   struct error *err);

int sources_reopen(const struct sourcing *sourcing, const cJSON *sources, struct frame *into,
                   struct error *err);
