/* A job's control group, which bounds its memory and processes. */
#pragma once

#include "proto/job.h"

enum cgroup_controller {
    CGROUP_MEMORY,
    CGROUP_PIDS,
    CGROUP_CONTROLLERS,
};

/* One folder under version 2, one for each controller under version 1. */
struct cgroup {
    char *folders[CGROUP_CONTROLLERS];
    int join_fds[CGROUP_CONTROLLERS];
    bool unified;
    size_t count; /* 0 where none can be made: resource limits then stand in */
};

void cgroup_create(struct cgroup *cgroup, const struct job_limits *limits);

/* Moves the calling process in. It needs no privilege, since the descriptors carry the maker's. */
bool cgroup_join(const struct cgroup *cgroup);

/* Whether the kernel has had to enforce this limit. */
bool cgroup_was_hit(const struct cgroup *cgroup, enum cgroup_controller controller);

/* After the job's last process has been reaped. */
void cgroup_remove(struct cgroup *cgroup);
