/* One TCP connection to the sink. The flow moves bytes and ends TLS; a reader, chosen by what the
 * bytes look like, makes sense of them. */
#pragma once

#include "sandbox/net/sink.h"

struct flow {
    struct sink *sink;
    int id, process;
    struct endpoint to;
    bool from_gateway; /* it ends when the gateway closes */

    const struct reader *reader;
    void *state;      /* the reader's */
    struct buf input; /* after TLS; the reader drops what it has dealt with */
    struct tls *tls;

    int fd;
    struct event *readable, *writable, *silence;
    struct evbuffer *output;
    int file; /* to be sent after `output`, or -1 */
    enum {
        FLOW_OPEN,
        FLOW_ENDING,
        FLOW_MUTE
    } sending;
    int64_t active_ms;
    size_t held_bytes;
    TAILQ_ENTRY(flow) link;
};

/* A protocol. Only `read` is required. */
struct reader {
    const char *protocol; /* for its `stream` events */

    void (*open)(struct flow *flow);

    /* Deals with `input`, or hands over with flow_switch. */
    void (*read)(struct flow *flow);

    /* How many bytes of an unfinished message it holds besides `input`, and recording those that it
     * hasn't yet. With `forget` it frees them too. */
    size_t (*held)(const struct flow *flow);
    void (*record)(struct flow *flow, bool forget);

    /* Whether an answer is still to come from elsewhere. */
    bool (*waiting)(const struct flow *flow);
    void (*close)(struct flow *flow);

    /* How long a client may be silent in mid-message before it is told that no answer will come. */
    int patience_ms;
    bool ends_when_idle; /* the patience applies between messages too */
    bool multiplexed;    /* it reads on while it is waiting */
};

extern const struct reader detecting_reader, http_reader, http2_reader, websocket_reader,
    smtp_reader, postgres_reader, mysql_reader, redis_reader, dns_reader, raw_reader;

/* The reader that is to speak first if the client stays silent, or NULL. */
const struct reader *detect_greeter(const struct flow *flow);

/* For readers. */
void flow_switch(struct flow *flow, const struct reader *reader);
void flow_start_tls(struct flow *flow);
cJSON *flow_event(const struct flow *flow, const char *type);
void flow_record_stream(const struct flow *flow, struct slice data);
void flow_send(struct flow *flow, struct slice plain);
void flow_send_wire(struct flow *flow, struct slice wire);

/* False while enough is waiting to be written. */
bool flow_has_room(const struct flow *flow);

/* Writes out what has been sent, as far as the socket takes it. The flow does this after `read`. */
void flow_transmit(struct flow *flow);

/* Takes the file over. The reader isn't called again until it has been sent. */
void flow_send_file(struct flow *flow, int file);

/* Closes the sink's half once all is sent. Whatever the client still sends is recorded. */
void flow_end(struct flow *flow);

/* Carries on after an answer that came from outside `read`. */
void flow_resume(struct flow *flow);

/* For the sink. flow_open takes the descriptor over. */
void flow_open(struct sink *sink, int fd, bool from_gateway);
bool flows_busy(const struct sink *sink);
void flows_flush(struct sink *sink);
void flows_close(struct sink *sink, bool only_from_gateway);

/* Closes the stalest flow, with a gap. False if there is none. */
bool flows_evict(struct sink *sink);
