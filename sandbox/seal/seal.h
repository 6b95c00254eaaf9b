/* Seals a process of the worker before it parses hostile bytes, so that a fault in a parser gives
 * away as little as it can. Sealing is for good, and comes before the first thread. */
#pragma once

#include "proto/evidence.h"
#include "proto/job.h"

enum seal_role {
    SEAL_READER = 1 << 0,  /* judges text that it holds: no socket, and it opens no file */
    SEAL_WATCHER = 1 << 1, /* watches a sandbox: the job's files and network, and /proc */
    SEAL_REMOTE = 1 << 2,  /* the host's network, with the files that names and TLS need */
    SEAL_GATEWAY = 1 << 3, /* the same, and it writes the download cache */
    SEAL_HOST = 1 << 4,    /* speaks to a server that runs on the host */
};

/* Replaces the root folder with a read-only one that has only what the role needs. A descriptor of
 * a host folder still leads out, so the caller closes them all, but for one that it may pass as
 * `folder`: that is replaced by one that leads nowhere else, or by -1. */
int seal_files(enum seal_role role, int *folder, struct error *err);

/* Installs the role's seccomp filter. Any call that it doesn't list gets ENOSYS. */
int seal_calls(enum seal_role role, struct error *err);

/* The resident memory that the auditor of a job with these limits may have. */
int64_t seal_memory_limit(const struct job_limits *limits);

/* Makes allocation fail once the calling process has grown by this much. */
void seal_bound_growth(int64_t bytes);

/* From a descriptor of a process's /proc/PID/statm; 0 if it can't be read. */
int64_t seal_resident_bytes(int statm);
