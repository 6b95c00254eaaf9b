/* The MCP client: one request at a time over a transport, with all that the server says recorded.
 */
#pragma once

#include "probes/client/transport.h"

enum era {
    ERA_UNKNOWN,
    ERA_LEGACY,
    ERA_MODERN,
};

enum outcome {
    OUTCOME_PENDING,
    OUTCOME_ANSWERED,
    OUTCOME_TIMEOUT,
    OUTCOME_CLOSED,
    OUTCOME_OVERSIZED,
    OUTCOME_FAILED, /* by a mishap */
};

struct request {
    const char *method;
    const cJSON *params;       /* may be NULL */
    const cJSON *input_schema; /* of the tool that is called */
    int64_t deadline;
    int64_t patience_ms; /* if set: how long to wait once the server has read the request */
    int listing;         /* for a page of a list: the listing's number */
    bool any_error;      /* an error that bears no id counts as the answer */
    bool aside;          /* housekeeping, which must not read as the outcome of a call */
};

struct reply {
    int64_t id;
    enum outcome outcome;
    bool delivered; /* the server read the request */
    cJSON *message; /* when answered: the response, and its source text */
    struct buf source;

    /* Over HTTP, when unanswered. */
    enum mishap_kind mishap;
    int status;
    char *problem;
};

void reply_free(struct reply *reply);
#define scoped_reply __attribute__((cleanup(reply_free)))

/* The result object, or NULL; and the source text of one of its members. */
const cJSON *reply_result(const struct reply *reply);
struct slice reply_source(const struct reply *reply, const char *key);

/* Why a reply holds no result, in words that are the same on every run. `option` is the timeout
 * that applied. */
char *reply_problem(const struct reply *reply, const char *option);

/* How much of one kind of unrequested output a launch has sent. */
struct tally {
    size_t count, bytes;
};

struct client {
    const struct probe_host *host;
    const struct probe_plan *plan;
    struct evidence_log *log;
    int64_t last_id;
    enum era era;
    char *revision;      /* NULL before the first session */
    cJSON *capabilities; /* the server's */
    int floods;          /* launches that were cut off for their output */
    bool given_up;       /* a gap says why */

    struct link *link; /* NULL on stdio */
    bool serving;      /* a server that was launched for HTTP is still to be stopped */
    bool tool_answered;
    char *tool_problem; /* the first mishap of a tool's call */

    struct transport *transport; /* NULL between launches */
    struct tally messages, noise;
    bool output_lost;
    const struct request *request; /* in flight, with its reply; else NULL */
    struct reply *reply;
};

void client_init(struct client *client, const struct probe_host *host,
                 const struct probe_plan *plan, struct evidence_log *log);
void client_free(struct client *client);

/* Launches the server, without a handshake. */
int client_connect(struct client *client, struct error *err);
void client_attach(struct client *client, struct transport *transport);
bool client_connected(struct client *client);

/* Both end the connection. A server that speaks HTTP outlives the first. */
void client_hang_up(struct client *client, enum probe_stop how);
void client_disconnect(struct client *client, enum probe_stop how);

/* Waits for a transport that must hear from the server first. `ret` says why if it doesn't. */
void client_await_opening(struct client *client, int64_t deadline, struct reply *ret);

/* For a legacy session: lets the server speak unasked, if the audit will give it cause to. */
void client_listen(struct client *client);

/* Sends a request and waits for its end. `ret` is zeroed or holds an earlier reply. */
void client_request(struct client *client, struct request request, struct reply *ret);

/* Takes `params` over, which may be NULL. */
void client_notify(struct client *client, const char *method, cJSON *params);

/* Sends our answer to the server's own request. */
void client_answer(struct client *client, const cJSON *response);

/* One iteration of the host's loop, which ends by then. */
void client_run_loop(struct client *client, int64_t until);

/* Listens until then, or until the connection ends. */
void client_wait(struct client *client, int64_t until);

/* The pass could not be finished: a gap, or in a pass of --deep a note. */
void client_shortfall(struct client *client, const char *what, const char *why);
