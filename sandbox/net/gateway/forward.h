/* The sink's side of the gateway: hands requests to its process, and their answers back. */
#pragma once

#include "proto/frame.h"
#include "sandbox/net/answers/answer.h"
#include "sandbox/net/gateway/gateway.h"
#include "sandbox/net/gateway/registry.h"
#include "sandbox/net/sink.h"

struct gateway {
    struct registries registries;
    struct sink *sink; /* while it is open */
    struct evidence_log *log;
    int process; /* a pidfd; -1 once it has been stopped */

    /* Each direction has its own socket, which blocks for the writer and not for the reader. */
    int requests, replies;
    struct frame_reader reader;
    struct event *readable;
    bool broken;

    TAILQ_HEAD(, forward) forwards;
    size_t under_way, waiting, waiting_bytes; /* sent; all of `forwards` */
    int64_t last_id;

    struct strmap digests; /* the path of each Python package's file to its SHA-256 */
    char *problem;         /* why the first request that failed did */
    void (*on_loopback_link)(void *context, const struct url *url);
    void *context;
};

/* Ends the process, and returns when it has gone. */
void gateway_stop(struct gateway *gateway);

typedef void forward_callback(void *context, struct answer *answer);

/* Takes the gateway's replies on the sink's loop; and stops doing so, dropping every request. */
void forward_watch(struct sink *sink, struct gateway *gateway);
void forward_abandon(struct gateway *gateway);

/* Makes it the sink's gateway for downloads. */
void forward_open(struct sink *sink, struct gateway *gateway);

/* Says that the package manager succeeded, and waits briefly for the cache to note it. */
void forward_downloaded(struct gateway *gateway);

/* Stops the sink's gateway, if it has one, and closes all that was there for it. */
void forward_close(struct sink *sink);

/* NULL if the request is not one that may leave. Else `done` is called once, from the loop. */
struct forward *forward_start(struct gateway *gateway, const struct http_request *request, bool tls,
                              uint16_t port, forward_callback *done, void *context);

/* The same for a live gateway, with the files that courier_start takes. NULL if too much waits. */
struct forward *forward_live(struct gateway *gateway, struct slice head, struct slice body,
                             forward_callback *done, void *context);

/* `done` won't be called. Returns the answer to record in its place. */
struct answer forward_cancel(struct forward *forward);
