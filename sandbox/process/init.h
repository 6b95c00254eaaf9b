/* The job's init: it launches what the worker asks for, reaps, and ends everything when the worker
 * goes. It speaks in frames:
 *
 *   it says   ready {cgroup} + root, /proc | failed {code, message} | started + the listener |
 *             exited {status} | cleared
 *   it obeys  launch {argv, env, cwd} + stdin, stdout, stderr | terminate | kill {pid} | clear
 */
#pragma once

#include <linux/filter.h>
#include <sys/types.h>

#include "sandbox/cgroup.h"

struct confinement {
    const struct cgroup *cgroup;
    const struct job_limits *limits;
    struct sock_fprog filter;
    int network;
};

/* With `confinement` NULL it stays on the host, and only keeps track of processes. The caller must
 * have no other thread. */
int init_start(const struct confinement *confinement, pid_t *ret_pid, int *ret_socket,
               struct error *err);
