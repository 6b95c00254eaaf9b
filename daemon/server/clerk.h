/* A clerk is a fork of the daemon that runs one errand and answers with one frame. Whatever may
 * take long is an errand, and so is all that reads a job or touches a client's files. */
#pragma once

#include <poll.h>

#include "proto/frame.h"

/* Fills in `reply`, which starts empty. It runs in the clerk, which never uses the database. */
typedef int errand(const void *context, struct frame *reply, struct error *err);

/* Starts zeroed. */
struct clerk {
    pid_t pid; /* 0 when there is no process */
    int socket;
    bool busy;
    int64_t deadline_ms;
    struct frame_reader reader;
    struct frame reply;
};

/* The clerk keeps only the descriptors in `fds`. A failure to start shows in the reply. */
void clerk_start(struct clerk *clerk, errand *run, const void *context, const int *fds,
                 size_t fd_count, int64_t time_ms);

void clerk_stop(struct clerk *clerk, const char *why);

/* Call clerk_finish when this is ready, on SIGCHLD, and at `deadline_ms`. */
struct pollfd clerk_pollfd(const struct clerk *clerk);

/* True, once, when the process has ended. `ret` is then its reply, or an `error`. */
bool clerk_finish(struct clerk *clerk, struct frame *ret);
