/* A flow's way back to the client. */
#include <event2/buffer.h>

#include "proto/base/alloc.h"
#include "proto/base/clock.h"
#include "proto/base/fd.h"
#include "sandbox/net/tls.h"

#define PIECE_BYTES (64 * KIB)
#define PIECES_PER_TURN 16

/* A client that leaves more than this unread gets no further answers. */
#define MAX_UNSENT_BYTES (256 * KIB)

void flow_resume(struct flow *flow)
{
    (void)event_add(flow->writable, NULL);
}

static void fall_mute(struct flow *flow)
{
    flow->sending = FLOW_MUTE;
    (void)evbuffer_drain(flow->output, evbuffer_get_length(flow->output));
    fd_drop(&flow->file);
    (void)shutdown(flow->fd, SHUT_WR);
}

void flow_send_wire(struct flow *flow, struct slice wire)
{
    if (flow->sending != FLOW_MUTE && evbuffer_add(flow->output, wire.at, wire.len) < 0)
        abort();
}

void flow_send(struct flow *flow, struct slice plain)
{
    if (flow->tls)
        tls_send(flow->tls, plain);
    else
        flow_send_wire(flow, plain);
}

bool flow_has_room(const struct flow *flow)
{
    return evbuffer_get_length(flow->output) < PIECE_BYTES;
}

void flow_send_file(struct flow *flow, int file)
{
    flow->file = file;
}

void flow_end(struct flow *flow)
{
    if (flow->sending == FLOW_OPEN)
        flow->sending = FLOW_ENDING;
}

static void load_from_file(struct flow *flow)
{
    char chunk[PIECE_BYTES];
    ssize_t len = flow->sending == FLOW_MUTE ? 0 : read(flow->file, chunk, sizeof chunk);

    if (len > 0) {
        flow_send(flow, slice_of(chunk, (size_t)len));
    } else {
        fd_drop(&flow->file);
        flow_resume(flow);
    }
}

/* A failure to write ends only the writing: there may be more to read. */
void flow_transmit(struct flow *flow)
{
    for (int i = 0; i < PIECES_PER_TURN; i++) {
        if (flow->file >= 0 && flow_has_room(flow))
            load_from_file(flow);
        if (evbuffer_get_length(flow->output) == 0)
            break;
        if (evbuffer_write(flow->output, flow->fd) < 0) {
            if (errno != EAGAIN || evbuffer_get_length(flow->output) > MAX_UNSENT_BYTES)
                fall_mute(flow);
            break;
        }
        flow->active_ms = clock_ms();
    }
    if (flow->file >= 0 || evbuffer_get_length(flow->output) > 0) {
        (void)event_add(flow->writable, NULL);
    } else if (flow->sending == FLOW_ENDING) {
        if (flow->tls)
            tls_say_goodbye(flow->tls);
        (void)evbuffer_write(flow->output, flow->fd);
        fall_mute(flow);
    }
}
