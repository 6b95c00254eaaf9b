/* What becomes of a whole request, in any version of HTTP: it is forwarded or answered here, and
 * recorded with its answer. */
#pragma once

#include "sandbox/net/answers/answer.h"
#include "sandbox/net/flow.h"

struct question {
    const struct http_request *request; /* must last until it is answered or cancelled */
    const char *version;                /* "1.0", "1.1" or "2" */
    bool spilled;                       /* the start of the body is in earlier `stream` events */
};

/* The answer is only lent, but its `file` and `body` may be taken. */
typedef void respond_callback(void *context, struct answer *answer);

/* Calls `done` once. If it has done so already, the result is NULL. Else the call comes from the
 * loop, and the result is valid until then. */
struct response *respond(struct flow *flow, struct question question, respond_callback *done,
                         void *context);

/* Records the request all the same. `done` won't be called. */
void respond_cancel(struct response *response);
