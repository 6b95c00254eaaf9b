/* Everything that the server said in MCP, parsed once. */
#pragma once

#include "proto/evidence.h"

/* An `exchange`, a `message` or a saved `listing`. */
struct message {
    const struct evidence_record *record;
    const char *method;  /* of our request, or of the server's own; NULL for a saved listing */
    cJSON *json;         /* NULL if nothing arrived, or it couldn't be read */
    const cJSON *result; /* its result object; for a saved listing, the whole */
    bool defines;        /* a handshake, a page of a list or a saved listing */
    struct json_parsing parsing;
};

struct messages {
    struct message *items;
    size_t count;
};

void messages_load(struct messages *messages, const struct evidence *evidence);
void messages_free(struct messages *messages);
