/* Looks at a job's threads to tell whether it has gone quiet, so that nothing sleeps a fixed time.
 */
#pragma once

#include <dirent.h>
#include <stdbool.h>
#include <stdint.h>

struct activity {
    bool running;    /* a thread is on a CPU, or waiting for one or for the disk */
    bool timer_near; /* a thread sleeps on a timer that ends within the horizon */
    long newest_pid; /* as activity_newest_pid gives it, but only if nothing is running */
};

#define ACTIVITY_KEPT_THREADS 64
#define ACTIVITY_KEPT_PROCESSES 8

/* Opening a thread's files costs more than reading them, so they stay open between samples. Starts
 * zeroed. */
struct activity_watch {
    struct kept_thread {
        long id; /* 0 for a free place */
        int stat, syscall;
    } threads[ACTIVITY_KEPT_THREADS];
    struct kept_thread *ran_last;
    struct kept_process {
        long id;
        DIR *tasks;
    } processes[ACTIVITY_KEPT_PROCESSES];
    DIR *proc;
    long pids_at;
};
void activity_watch_close(struct activity_watch *watch);

/* `proc` is the job's own /proc, the same each time. A horizon of 0 skips the look at timers. */
struct activity activity_sample(struct activity_watch *watch, int proc, int64_t horizon_ms);

/* Pids in a namespace only grow, so this tells whether a process has been born and still lives. */
long activity_newest_pid(struct activity_watch *watch, int proc);
