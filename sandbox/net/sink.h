/* What the sink's parts share, and the records that several of them make. */
#pragma once

#include <event2/event.h>
#include <sys/queue.h>

#include "proto/base/strmap.h"
#include "proto/evidence.h"
#include "sandbox/net/answers/fault.h"
#include "sandbox/net/endpoint.h"
#include "sandbox/net/names.h"

struct sink {
    struct evidence_log *log;
    struct event_base *loop;
    struct authority *authority;
    struct tls_server *tls;
    struct gateway *gateway;     /* NULL while there is no way out */
    struct recording *recording; /* NULL unless packets are kept */
    struct relay *relay;         /* NULL unless a server is launched live, recorded or replayed */
    enum net_fault fault;
    int silent_call;
    struct names names;
    struct strmap senders, gaps;
    struct strmap issued; /* the latest tokens, by issuer */
    size_t exchanges;

    TAILQ_HEAD(, listener) listeners; /* both lists: the least recently used first */
    TAILQ_HEAD(, flow) flows;
    size_t listener_count, flow_count, held_bytes;
    int last_flow_id;
};

/* Traffic is put down to the process that last announced its destination. `protocol` is an
 * IPPROTO_ value. An unknown sender is 0. */
void sink_note_sender(struct sink *sink, int protocol, const struct endpoint *to, int process);
int sink_sender(const struct sink *sink, int protocol, const struct endpoint *to);

/* Records a `packet` event. `to->port` counts only if `has_port`. */
void sink_record_packet(struct sink *sink, int protocol, const struct endpoint *to, bool has_port,
                        struct slice data);

/* Whether a package manager, and no code of the package, is fetching through the gateway. */
bool sink_downloading(const struct sink *sink);

/* A gap in the network's evidence, recorded once however often it recurs. */
void sink_gap(struct sink *sink, const char *why_fmt, ...) __attribute__((format(printf, 2, 3)));

/* An event on the loop, already added if it waits for input. */
struct event *sink_event(struct sink *sink, int fd, short what, event_callback_fn callback,
                         void *context);
bool sink_readable(int fd);
