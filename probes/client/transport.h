/* One connection to a server. A transport moves whole texts and knows nothing of their meaning. */
#pragma once

#include "probes/probe.h"

/* Called from the host's loop, whoever runs it. Returning false ends the connection. */
struct transport_listener {
    void *context;
    bool (*on_text)(void *context, struct slice text);

    /* A text passed the size limit. Called again each time that it grows by as much. */
    bool (*on_oversized)(void *context, struct slice head);
};

struct transport {
    const char *name;

    /* Queues a message. Never blocks. */
    void (*send)(struct transport *transport, struct slice message);

    /* Whether the server has taken in all that was sent. */
    bool (*delivered)(struct transport *transport);

    /* Whether more can arrive. Before saying no, it hands over what is left. */
    bool (*alive)(struct transport *transport);

    /* Ends the server, listening to the last, and frees the transport. */
    void (*close)(struct transport *transport, enum probe_stop how);
};

/* Launches the server and speaks to it in lines over its standard input and output. */
int transport_open_stdio(const struct probe_host *host, struct transport_listener listener,
                         size_t text_limit, struct transport **ret, struct error *err);
