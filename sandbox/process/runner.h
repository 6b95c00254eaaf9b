/* The worker's side of the job's init: starts launches, and records their stderr and their end. */
#pragma once

#include <event2/event.h>

#include "proto/evidence.h"
#include "proto/frame.h"
#include "sandbox/process/init.h"

struct launch {
    const char *role; /* as in the `launch` event */
    const struct strlist *argv, *env;
    const char *cwd;
    const char *scenario; /* of --deep; else NULL */
};

/* Non-blocking. */
struct launch_pipes {
    int input, output;
};

struct runner {
    struct event_base *loop;
    struct evidence_log *log;
    pid_t init;
    int root, proc; /* as the job sees them */
    bool in_cgroup;

    bool running; /* the launch's first process */
    int status;   /* its wait status, once it isn't */

    int socket, errors, listener;
    struct event *socket_event, *errors_event, *wake;
    struct frame_reader reader;
    bool answered, terminated, cleared, broken;
    struct error failure;
    size_t stderr_bytes;
};

/* On failure too, the runner is to be closed. */
int runner_open(struct runner *runner, const struct confinement *confinement,
                struct event_base *loop, struct evidence_log *log, struct error *err);

/* With `ret_pipes` NULL the launch gets no input, and its output is recorded as stderr. In a
 * sandbox it waits at its first exec until `ret_listener` is served. */
int runner_launch(struct runner *runner, const struct launch *launch,
                  struct launch_pipes *ret_pipes, int *ret_listener, struct error *err);

/* One iteration of the loop, waiting at most this long for something to happen. */
void runner_pump(struct runner *runner, int64_t wait_ms);

void runner_terminate(struct runner *runner);

/* One process of a sandbox, by the pid that it has there. */
void runner_kill(struct runner *runner, pid_t pid);

/* Kills every process of the launch, and returns when they have gone. */
void runner_clear(struct runner *runner);
void runner_close(struct runner *runner);
