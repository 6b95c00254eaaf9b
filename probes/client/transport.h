/* One connection to a server. A transport moves whole texts, and leaves it to the client to act on
 * them. */
#pragma once

#include "probes/probe.h"

enum mishap_kind {
    MISHAP_NONE,
    MISHAP_REFUSED, /* a whole response came, and was no answer */
    MISHAP_BROKEN,
    MISHAP_SESSION_LOST,
    MISHAP_UNREACHED,
    MISHAP_FINAL, /* no further request may be made */
};

/* Over HTTP a request can end without an answer, though the connection goes on. */
struct mishap {
    int64_t id; /* 0 for whichever is in flight */
    enum mishap_kind kind;
    int status;
    bool sent;
    const char *why;
    struct slice body; /* what came in place of messages */
};

/* What HTTP says about a message beside its text. */
struct envelope {
    bool modern;
    const char *revision;      /* NULL until one is agreed */
    const cJSON *input_schema; /* of the tool that is called, or NULL */
    int64_t deadline;
};

/* Called from the host's loop, whoever runs it. Returning false ends the connection. */
struct transport_listener {
    void *context;
    bool (*on_text)(void *context, struct slice text);

    /* A text passed the size limit. Called again each time that it grows by as much. */
    bool (*on_oversized)(void *context, struct slice head);

    /* False if that request had ended already. */
    bool (*on_mishap)(void *context, const struct mishap *mishap);
};

struct transport {
    const char *name;

    /* Queues a message. Never blocks. */
    void (*send)(struct transport *transport, struct slice message,
                 const struct envelope *envelope);

    /* Whether the server has taken in all that was sent. */
    bool (*delivered)(struct transport *transport);

    /* Whether more can arrive. Before saying no, it hands over what is left. */
    bool (*alive)(struct transport *transport);

    /* Frees the transport. On stdio that ends the server, which is heard to the last. */
    void (*close)(struct transport *transport, enum probe_stop how);

    /* Optional. The request in flight has ended: gives how far an unanswered one got, or NULL. */
    const char *(*release)(struct transport *transport, bool answered);

    /* Optional. Opens the way on which a legacy server speaks unasked. */
    void (*listen)(struct transport *transport);
};

/* Launches the server and speaks to it in lines over its standard input and output. */
int transport_open_stdio(const struct probe_host *host, struct transport_listener listener,
                         size_t text_limit, struct transport **ret, struct error *err);
