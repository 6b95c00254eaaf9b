/* Notices when a job has run into one of its limits. Where it has no control group, this is also
 * what holds its processes to one limit on memory. */
#pragma once

#include "sandbox/process/runner.h"

struct exhaustion {
    struct runner *runner;
    const struct cgroup *cgroup; /* NULL if resource limits stand in for it */
    const struct job_limits *limits;
    struct event *timer;
    bool memory, processes, scratch;
};

void exhaustion_start(struct exhaustion *watch, struct runner *runner, const struct cgroup *cgroup,
                      const struct job_limits *limits);

/* Records each limit once. */
void exhaustion_check(struct exhaustion *watch);
void exhaustion_stop(struct exhaustion *watch);
