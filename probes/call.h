/* One use of a tool, prompt or resource, from its `call` event until the job is quiet again. */
#pragma once

#include "probes/listing.h"

struct call {
    int number;
    const char *method, *name_key;
    const struct listed *target;
    const cJSON *arguments; /* may be NULL */
    const cJSON *payload;   /* for the `call` event; NULL for a valid call */
};

/* Goes through the rounds and tasks that the server asks for, all within one call timeout. `ret`
 * is zeroed or holds an earlier reply, and gets the last one. The session must be ready. */
void call_make(struct client *client, const struct call *call, struct reply *ret);
