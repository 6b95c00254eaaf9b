/* Notices when a job has run into one of its limits. */
#pragma once

#include "proto/evidence.h"
#include "sandbox/cgroup.h"

/* Starts zeroed. */
struct exhaustion {
    bool memory, processes, scratch;
};

/* Records each limit once. `cgroup` is NULL if resource limits stand in for it. */
void exhaustion_check(struct exhaustion *seen, const struct cgroup *cgroup,
                      const struct job_limits *limits, int root, int proc,
                      struct evidence_log *log);
