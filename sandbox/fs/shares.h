/* Shares: the parts of the host's files that a job sees, each held as a detached copy of its mount.
 */
#pragma once

#include "proto/evidence.h"
#include "proto/job.h"
#include "sandbox/identity.h"

struct share {
    char *path;
    int tree;
    bool folder, writable;
    bool system; /* the host's installed software: searched for secrets only where they could be */
};

/* Sorted by path, so that a share comes before those inside it. */
struct shares {
    struct share *items;
    size_t count;
};

/* For root, before it gives up its uid: copies the job's mounts so that the job's own uid stands in
 * for the submitter's. False, with nothing taken, if a file system can't do that. */
bool shares_take_mapped(struct shares *shares, const struct job *job, const struct identity *who);

/* The same without the mapping. It works on the descriptors for root, and for anyone else by path
 * in their new mount namespace, checking that the path still leads to the same folder. */
int shares_take(struct shares *shares, const struct job *job, struct error *err);

/* Adds /usr and its like, and sorts. */
int shares_add_system(struct shares *shares, struct error *err);

/* The innermost share that holds `path`, or NULL. */
const struct share *shares_find(const struct shares *shares, const char *path);
void shares_free(struct shares *shares);

/* The download cache, for the gateway alone to write with the submitter's rights; or -1. Root calls
 * it before it gives up its uid. */
int shares_take_cache(const struct job_install *install, const struct identity *who);
