/* Looks at a job's threads to tell whether it has gone quiet, so that nothing sleeps a fixed time.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct activity {
    bool running;    /* a thread is on a CPU, or waiting for one or for the disk */
    bool timer_near; /* a thread sleeps on a timer that ends within the horizon */
};

/* `proc` is the job's own /proc. A horizon of 0 skips the look at timers. */
struct activity activity_sample(int proc, int64_t horizon_ms);

/* Pids in a namespace only grow, so this tells whether a process has been born and still lives. */
long activity_newest_pid(int proc);
