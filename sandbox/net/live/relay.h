/* What --network live, --sandbox-session and --sandbox-replay do with a server's requests. The sink
 * has a relay only while a server is launched, so install scripts never meet it. */
#pragma once

#include "sandbox/net/flow.h"
#include "sandbox/net/gateway/forward.h"

struct relay;

/* Gives NULL for a job with none of those options. For a live job it forks the gateway, so it is
 * bound by the rules of gateway_start. */
int relay_create(const struct job *job, struct relay **ret, struct error *err);

/* After the sink's flows have closed. Takes NULL. */
void relay_free(struct relay *relay);

/* Hands the relay to the sink, or takes it away. Takes NULL. */
void relay_serve(struct relay *relay, struct sink *sink, bool serving);

/* Whether the sink is to stand in at this address of the job's loopback. */
bool relay_takes_loopback(const struct relay *relay, const struct endpoint *to);

/* One request on its way through the relay. Starts zeroed. */
struct passage {
    char *host, *url; /* where its connection really led */
    bool missed;      /* the session file lacks it */
};
void passage_free(struct passage *passage);

/* Forwards the request, with the result and callback of forward_start. If the result is NULL,
 * `ret_answer` has the answer. */
struct forward *relay_ask(struct flow *flow, const struct http_request *request, bool whole,
                          struct passage *passage, forward_callback *done, void *context,
                          struct answer *ret_answer);

/* Adds to the request's event, and to the recording. */
void relay_note(struct sink *sink, const struct http_request *request,
                const struct passage *passage, const struct answer *answer, cJSON *event);

/* The text of the session file, and how many exchanges it has. */
size_t relay_session(const struct relay *relay, struct buf *out);
