/* Gets a server started without hints, by giving it the variables that it asks for. */
#pragma once

#include "daemon/worker/start_watch.h"

/* Starts zeroed. */
struct starting {
    struct worker *worker;
    struct strlist *env; /* the server's */
    struct start_watch watch;
    struct strlist made;    /* NAME=VALUE for all that was learnt, even if withdrawn since */
    struct strlist guesses; /* the names that only a document asked for, while they are set */
    int attempts;
    int silent_port; /* as the watch had it, when silence on stdio turned the audit to HTTP */
};

/* Before the first launch: adds to `env` what the documents ask for. */
void starting_prepare(struct starting *starting, struct worker *worker, struct strlist *env);

/* After a failed start: true if the variables or the transport have changed, so another attempt may
 * fare better. Otherwise it records what to try next, and may improve `why`. */
bool starting_mend(struct starting *starting, struct error *why);

void starting_free(struct starting *starting);
