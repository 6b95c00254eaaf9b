/* One try at a server's greeting and tool list, recorded as an `access` event. */
#pragma once

#include "probes/remote/caller.h"

enum step {
    STEP_GREET = 1 << 0,
    STEP_LIST = 1 << 1,
    STEP_INSIST = 1 << 2, /* list though the greeting was refused */
    STEP_ALL_PAGES = 1 << 3,
};

struct attempt {
    bool greeted, listed;
    bool refused;    /* for want of credentials */
    bool unanswered; /* nothing came, or not in time */
};

/* `sent` is a header to show as proof, or NULL. */
struct attempt attempt_run(struct caller *caller, const char *trial, unsigned steps,
                           const char *sent);

/* Adds `postTo`: the path and query of an HTTP+SSE message URL, without its ids. */
void attempt_put_message_url(cJSON *event, const struct web *web, const char *url);
