/* A worker process that has been told nothing yet. It waits for one request, and ends by itself if
 * its socket is closed first. */
#pragma once

#include <sys/types.h>

#include "proto/base/error.h"

struct idle_worker {
    pid_t pid;
    int socket; /* non-blocking */
};
#define NO_WORKER ((struct idle_worker){ 0, -1 })

int idle_worker_start(struct idle_worker *ret, struct error *err);
