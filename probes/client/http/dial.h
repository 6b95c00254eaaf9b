/* Opening a session at the URL that the link is aimed at: which transport, and which era. */
#pragma once

#include "probes/client/greeting.h"

struct dial {
    struct greeting greeting;
    int64_t deadline;
    char *problem; /* of the last attempt */
    bool hopeless; /* no other transport or path on this port would fare better */
};

/* `ms` from now, or the deadline if that is sooner. */
int64_t dial_within(const struct dial *dial, int64_t ms);

/* Whether a session was opened. `era` may be ERA_UNKNOWN. */
bool dial_endpoint(struct dial *dial, enum era era);
