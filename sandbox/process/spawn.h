/* The last steps before a launch's program runs. Called by the job's init. */
#pragma once

#include <linux/filter.h>
#include <sys/types.h>

#include "proto/job.h"

struct spawn {
    struct strlist argv, env;
    const char *cwd;
    const int *stdio;                /* three descriptors */
    const struct sock_fprog *filter; /* NULL on the host */
    const struct job_limits *limits; /* NULL if a control group enforces them */
};

/* The process leads its own session, and ends as the caller's child. A program that can't be run
 * says so on its stderr and exits 126 or 127. */
int spawn_process(const struct spawn *spawn, pid_t *ret_pid, int *ret_listener, struct error *err);

/* fork, with more clone flags. */
pid_t spawn_fork(unsigned long flags);
