/* One pass over a server: the session, and the calls that have been made in it. */
#pragma once

#include "probes/arguments/arguments.h"
#include "probes/call.h"

/* A tool that took these arguments, and answered in time. */
struct visit {
    const struct listed *tool;
    cJSON *arguments;
};

struct tour {
    struct client client;
    struct samples samples;
    struct visit *visits; /* in the order of their calls; they last as long as their listing */
    size_t visit_count;
    int used_launch; /* the one that got the last call */
};

/* Numbers the call and makes it, restarting the server if it must. Whether it was answered. `ret`
 * is zeroed or holds an earlier reply. */
bool tour_call(struct tour *tour, struct call call, struct reply *ret);

/* Takes the arguments over. */
void tour_remember(struct tour *tour, const struct listed *tool, cJSON *arguments);
void tour_forget(struct tour *tour);
