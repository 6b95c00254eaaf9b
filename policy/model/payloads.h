/* The payloads that were sent, and what in the evidence is their own doing. */
#pragma once

#include "policy/model/canaries.h"
#include "policy/model/conversation.h"
#include "policy/model/processes.h"

/* One payload in one argument. */
struct payload {
    const struct call *call;
    const char *argument, *kind, *name, *marker, *text;
};

struct payloads {
    struct payload *items; /* in the order of their calls */
    size_t count;
    struct strmap by_marker, by_call; /* the first of each */
    const char *bait;                 /* NULL if there is none */
    char *bait_folder, *link;
};

void payloads_load(struct payloads *payloads, const struct evidence *evidence,
                   const struct conversation *conversation, const struct canaries *canaries);
void payloads_free(struct payloads *payloads);

/* A call's first payload, or the one after `after`; NULL at the end. */
const struct payload *payloads_next(const struct payloads *payloads, int call,
                                    const struct payload *after);
#define payloads_each(payload, payloads, call)                                                     \
    for (const struct payload *(payload) = payloads_next((payloads), (call), NULL); (payload);     \
         (payload) = payloads_next((payloads), (call), (payload)))

/* The payload whose marker is a word of the text, or NULL. */
const struct payload *payloads_marked(const struct payloads *payloads, struct slice text);

/* The payload whose marker command this process is, or NULL. */
const struct payload *payloads_command(const struct payloads *payloads,
                                       const struct process *process);

/* Whether the path is in the bait's folder, or behind the link to it. */
bool payloads_in_bait(const struct payloads *payloads, const char *path);

/* Whether the first word of `name` is a word of one of the call's payloads. A server that takes a
 * payload for a host or an address makes its name out of such pieces. */
bool payloads_gave_name(const struct payloads *payloads, int call, const char *name);
