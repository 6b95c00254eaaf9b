/* Which program each thread of a launch is running, and the `exec` events that say so. */
#pragma once

#include <sys/types.h>

#include "proto/base/strmap.h"
#include "proto/evidence.h"

struct process {
    pid_t pid;
    unsigned long long started; /* tells a reused pid apart */
    int id;                     /* in the evidence; 0 while it is still the launcher */
    const struct image *image;  /* what it ran when last looked at */
    bool first, image_is_stale;
};

/* Starts zeroed, apart from the first three. */
struct processes {
    struct evidence_log *log;
    int root; /* the job's root folder */
    pid_t init;

    struct strmap by_pid, by_image, threads;
    struct thread *last_thread; /* most calls come from the same one as the call before */
    int last_id;
    bool launcher_started, installing;
};

/* Forgets the last launch. While `installing`, lifecycle scripts are recognised. */
void processes_reset(struct processes *processes, bool installing);

/* NULL if the thread has gone. */
struct process *processes_find(struct processes *processes, pid_t thread);

/* Records an attempt by `process`, through `thread`, to run `path`. */
void processes_exec(struct processes *processes, struct process *process, pid_t thread,
                    const char *path, uint64_t argv, uint64_t envp);
