/* One connection over Streamable HTTP or HTTP+SSE. channel.c sends, and flight.c reads. */
#pragma once

#include "probes/client/http/link.h"
#include "probes/client/transport.h"
#include "proto/sse.h"

enum flight_role {
    FLIGHT_REQUEST, /* its response is awaited */
    FLIGHT_NOTICE,  /* a notification, or our answer to the server */
    FLIGHT_LISTEN,  /* the GET on which the server speaks unasked */
    FLIGHT_SPENT,   /* it has had its answer, and may still bring other messages */
};

/* An HTTP request whose response has not ended. */
struct flight {
    struct channel *channel;
    struct flight *next;
    enum flight_role role;
    int64_t id, deadline;
    bool opens_session, in_session, resumable;

    struct web_call *call; /* NULL while it waits to resume */
    struct sse_reader events;
    struct event *resumption;
    int resumptions;
};

struct channel {
    struct transport transport;
    struct link *link;
    const struct probe_host *host;
    const struct probe_plan *plan;
    struct transport_listener listener;

    struct flight *flights; /* the newest first */
    char *revision;         /* for the version header; NULL until one is agreed */
    bool ended;
};

/* For HTTP+SSE it is ready once `delivered`. */
struct transport *channel_open(struct link *link, const struct probe_host *host,
                               const struct probe_plan *plan, struct transport_listener listener);

/* Starts the GET of a listening flight, or the one that resumes a flight's stream. */
void channel_get(struct channel *channel, struct flight *flight);

struct flight *flight_new(struct channel *channel, enum flight_role role, int64_t deadline);
void flight_start(struct flight *flight, struct web_request request);
void flight_free(struct flight *flight);
