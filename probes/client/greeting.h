/* The first requests of each era, over whatever transport the client has. */
#pragma once

#include "probes/client/client.h"

struct greeting {
    struct client *client;
    int64_t deadline;
    struct reply reply; /* the last one */
};

/* Each sets the client's era. With a session it records that, and gives true. */
bool greeting_discover(struct greeting *greeting, int64_t patience_ms);
bool greeting_initialize(struct greeting *greeting);
