/* A job's control group, which bounds its memory and processes, and gives it one share of the CPU
 * however many processes it has. */
#pragma once

#include "proto/job.h"

enum cgroup_controller {
    CGROUP_MEMORY,
    CGROUP_PIDS,
    CGROUP_CPU, /* only where the host allows */
    CGROUP_CONTROLLERS,
};

/* One folder under version 2, one for each controller under version 1. */
struct cgroup {
    struct cgroup_folder {
        char *path;
        int lock; /* held for as long as the group's maker lives */
        int join;
    } folders[CGROUP_CONTROLLERS];
    int counters[CGROUP_CPU]; /* open, since a sealed worker can't reach them by path */
    size_t count;             /* 0 where none can be made: resource limits then stand in */
};

void cgroup_create(struct cgroup *cgroup, const struct job_limits *limits);

/* Moves the calling process in. It needs no privilege, since the descriptors carry the maker's. */
bool cgroup_join(const struct cgroup *cgroup);

/* Closes all but the counters. With the rest, a worker could move any process into the group. */
void cgroup_let_go(struct cgroup *cgroup);

/* Whether the kernel has had to enforce this limit. */
bool cgroup_was_hit(const struct cgroup *cgroup, enum cgroup_controller controller);

/* After the job's last process has been reaped. */
void cgroup_remove(struct cgroup *cgroup);
