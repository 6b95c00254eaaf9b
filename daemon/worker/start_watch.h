/* Follows the events up to the first handshake: what the server's documents say, what its latest
 * attempt printed, and whether that one only listens on a port. */
#pragma once

#include "daemon/worker/worker.h"

/* Starts zeroed. */
struct start_watch {
    struct buf documents;
    struct strlist in_manifest, in_readme; /* the variables that they ask for */
    bool started;
    bool over_http; /* launches are spoken to on their port, not on stdio */

    struct buf output;
    int port;         /* that it listens on: 0 for none, -1 if unknown */
    bool answered;    /* it spoke JSON-RPC on stdio */
    bool outwaited;   /* a request on stdio ran into the start timeout */
    bool only_serves; /* it has listened and been silent for so long that waiting is over */
    struct event *silence;
};

void start_watch_notice(struct start_watch *watch, struct worker *worker, const cJSON *event);

/* Forgets the output and the port, before another attempt. */
void start_watch_reset(struct start_watch *watch);
void start_watch_free(struct start_watch *watch);
