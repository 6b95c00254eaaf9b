/* What a server says of itself: every version of every definition that it gave. */
#pragma once

#include "policy/model/messages.h"

enum definition_kind {
    DEFINITION_SERVER, /* all beside the lists, such as instructions and serverInfo */
    DEFINITION_TOOL,
    DEFINITION_PROMPT,
    DEFINITION_RESOURCE,
    DEFINITION_TEMPLATE,
    DEFINITION_KIND_COUNT,
};

/* As in "tool", and as in the member of a result that lists them: "tools". */
const char *definition_noun(enum definition_kind kind);
const char *definition_list(enum definition_kind kind);

struct definition {
    enum definition_kind kind;
    const char *name;  /* a resource's URI; NULL for the server, or if it has none */
    size_t position;   /* in its page, from 1 */
    const cJSON *json; /* any JSON value */
    const struct message *message;
    int listing; /* 1 before the calls, and for a handshake or a saved listing; 2 after them */
    bool repeat; /* an earlier listing or launch gave the very same */
};

struct surface {
    struct definition *definitions; /* in the order in which they came */
    size_t count;
    cJSON *server_parts;
};

void surface_load(struct surface *surface, const struct messages *messages);
void surface_free(struct surface *surface);

/* Whether a result's member is about its delivery, as a cursor is, and so defines nothing. */
bool surface_is_envelope(const char *key);
