#include "sandbox/net/flow.h"

#include <event2/buffer.h>
#include <netinet/tcp.h>

#include "proto/base/alloc.h"
#include "proto/base/clock.h"
#include "proto/base/fd.h"
#include "proto/base/utf8.h"
#include "sandbox/net/tls.h"

#define MAX_FLOWS 512
#define CHUNK_BYTES (64 * KIB)
#define MAX_UNREAD_BYTES MIB

/* Making an event takes several times its size. */
#define EVENT_BYTES MIB

/* Past these, an unfinished message goes to the log in pieces. */
#define MAX_HELD_BYTES (16 * MIB)
#define MAX_HELD_BYTES_IN_ALL (64 * MIB)

/* A turn of the loop leaves room for others. A flush takes all that two socket buffers hold. */
#define CHUNKS_PER_TURN 16
#define CHUNKS_PER_FLUSH 1024

/* A client that stops in mid-exchange keeps the sink busy for this long. */
#define BUSY_MS 200

#define GREETING_DELAY_MS 100
#define OPENING_PATIENCE_MS 5000
#define DOWNLOAD_PATIENCE_MS 60000
#define HTTP_PORT 80
#define HTTPS_PORT 443

cJSON *flow_event(const struct flow *flow, const char *type)
{
    cJSON *event = evidence_event(flow->sink->log, type, flow->process);
    json_put_int(event, "flow", flow->id);
    return event;
}

void flow_record_stream(const struct flow *flow, struct slice data)
{
    while (data.len > 0 && !flow->sink->log->cut) {
        struct slice piece = utf8_head(data, EVENT_BYTES);
        cJSON *event = flow_event(flow, "stream");

        if (flow->reader->protocol)
            json_put_string(event, "protocol", flow->reader->protocol);
        json_put_bytes(event, "data", piece);
        evidence_write(flow->sink->log, event);
        (void)slice_skip(&data, piece.len);
    }
}

static size_t held_by_reader(const struct flow *flow)
{
    return flow->reader->held ? flow->reader->held(flow) : 0;
}

static void record_held(struct flow *flow, bool forget)
{
    if (flow->reader->record)
        flow->reader->record(flow, forget);
}

static bool waiting(const struct flow *flow)
{
    return flow->file >= 0 || (flow->reader->waiting && flow->reader->waiting(flow));
}

static bool blocked(const struct flow *flow)
{
    return !flow->reader->multiplexed && waiting(flow);
}

/* Whether the client has yet to begin or to finish saying something. */
static bool midway(const struct flow *flow)
{
    return flow->reader == &detecting_reader || flow->input.len > 0 || held_by_reader(flow) > 0 ||
           (flow->tls && tls_midway(flow->tls));
}

void flow_switch(struct flow *flow, const struct reader *reader)
{
    record_held(flow, true);
    if (flow->reader->close)
        flow->reader->close(flow);
    flow->reader = reader;
    flow->state = NULL;
    if (reader->open)
        reader->open(flow);
}

static void run_readers(struct flow *flow)
{
    for (const struct reader *ran = NULL; ran != flow->reader && !blocked(flow);) {
        ran = flow->reader;
        ran->read(flow);
    }
}

/* From here on the connection's bytes are recorded as they are. */
static void give_up_reading(struct flow *flow)
{
    flow_switch(flow, &raw_reader);
    if (flow->tls)
        tls_abandon(ptr_move(flow->tls), &flow->input);
    fd_drop(&flow->file);
    flow_end(flow);
}

static void decrypt(struct flow *flow, struct slice wire)
{
    if (tls_receive(flow->tls, wire, &flow->input))
        return;
    run_readers(flow);
    tls_say_goodbye(flow->tls);
    give_up_reading(flow);
}

void flow_start_tls(struct flow *flow)
{
    scoped_buf struct buf wire = flow->input;
    flow->input = (struct buf){ 0 };
    flow->tls = tls_open(flow);
    decrypt(flow, buf_slice(&wire));
}

static void account(struct flow *flow)
{
    size_t held = flow->input.len + held_by_reader(flow);
    flow->sink->held_bytes += held - flow->held_bytes;
    flow->held_bytes = held;
}

static void advance(struct flow *flow)
{
    run_readers(flow);
    if (blocked(flow) && flow->input.len > MAX_UNREAD_BYTES)
        give_up_reading(flow);
    account(flow);
    if (flow->held_bytes > MAX_HELD_BYTES || flow->sink->held_bytes > MAX_HELD_BYTES_IN_ALL) {
        record_held(flow, true);
        account(flow);
    }
    flow_transmit(flow);
}

/* A loaded client can be slow to speak, so it gets longer wherever it can't be awaiting the sink.
 */
static int patience_ms(const struct flow *flow)
{
    bool web_port = flow->to.port == HTTP_PORT || flow->to.port == HTTPS_PORT;

    if (detect_greeter(flow))
        return GREETING_DELAY_MS;
    if (sink_downloading(flow->sink))
        return DOWNLOAD_PATIENCE_MS;
    if (flow->reader == &detecting_reader && (web_port || (flow->tls && tls_midway(flow->tls))))
        return OPENING_PATIENCE_MS;
    return flow->reader->patience_ms;
}

static void await_client(struct flow *flow)
{
    int ms = patience_ms(flow);
    struct timeval patience = { ms / 1000, (suseconds_t)(ms % 1000) * 1000 };

    if (flow->input.len == 0)
        buf_free(&flow->input);
    if ((midway(flow) || flow->reader->ends_when_idle) && !waiting(flow))
        (void)event_add(flow->silence, &patience);
    else
        (void)event_del(flow->silence);
}

/* False once the client has closed its half, or the log is full and reading on would be in vain. */
static bool receive(struct flow *flow, int most_chunks)
{
    char chunk[CHUNK_BYTES];
    const int on = 1;
    int count = 0;

    for (; count < most_chunks; count++) {
        if (flow->sink->log->cut)
            return false;
        ssize_t len = recv(flow->fd, chunk, sizeof chunk, 0);
        if (len < 0 && (errno == EAGAIN || errno == EINTR))
            break;
        if (len <= 0)
            return false;

        /* A delayed acknowledgement would hold the client's next small write back for 40 ms. */
        (void)setsockopt(flow->fd, SOL_TCP, TCP_QUICKACK, &on, sizeof on);
        if (flow->tls)
            decrypt(flow, slice_of(chunk, (size_t)len));
        else
            buf_add(&flow->input, chunk, (size_t)len);
        advance(flow);
    }
    if (count > 0) {
        flow->active_ms = clock_ms();
        TAILQ_REMOVE(&flow->sink->flows, flow, link);
        TAILQ_INSERT_TAIL(&flow->sink->flows, flow, link);
        await_client(flow);
    }
    return true;
}

static void flow_close(struct flow *flow)
{
    give_up_reading(flow);
    record_held(flow, true);
    account(flow);
    TAILQ_REMOVE(&flow->sink->flows, flow, link);
    flow->sink->flow_count--;
    event_free(flow->readable);
    event_free(flow->writable);
    event_free(flow->silence);
    evbuffer_free(flow->output);
    buf_free(&flow->input);
    fd_drop(&flow->fd);
    free(flow);
}

static void on_event(int fd __attribute__((unused)), short what, void *context)
{
    struct flow *flow = context;

    if (what & EV_WRITE) {
        flow_transmit(flow);
        advance(flow);
        await_client(flow);
    } else if ((what & EV_READ) || sink_readable(flow->fd)) {
        if (!receive(flow, CHUNKS_PER_TURN))
            flow_close(flow);
    } else if (detect_greeter(flow)) {
        flow_switch(flow, detect_greeter(flow));
        flow_transmit(flow);
        await_client(flow);
    } else {
        record_held(flow, false);
        flow_end(flow);
        flow_transmit(flow);
    }
}

bool flows_evict(struct sink *sink)
{
    if (TAILQ_EMPTY(&sink->flows))
        return false;
    struct flow *stalest = TAILQ_FIRST(&sink->flows);
    if (receive(stalest, CHUNKS_PER_FLUSH))
        sink_gap(sink, "too many connections were open at once (the limit is %d), so some were cut",
                 MAX_FLOWS);
    flow_close(stalest);
    return true;
}

void flow_open(struct sink *sink, int fd, bool from_gateway)
{
    struct flow *flow = xmalloc(sizeof *flow);
    union socket_address local = { 0 };
    socklen_t len = sizeof local;
    const int on = 1;

    if (sink->flow_count >= MAX_FLOWS)
        (void)flows_evict(sink);
    *flow = (struct flow){
        .sink = sink,
        .id = ++sink->last_flow_id,
        .from_gateway = from_gateway,
        .reader = &detecting_reader,
        .fd = fd,
        .readable = sink_event(sink, fd, EV_READ, on_event, flow),
        .writable = sink_event(sink, fd, EV_WRITE, on_event, flow),
        .silence = sink_event(sink, -1, 0, on_event, flow),
        .output = evbuffer_new(),
        .file = -1,
        .active_ms = clock_ms(),
    };
    if (!flow->output)
        abort();
    if (getsockname(fd, &local.any, &len) < 0 || !endpoint_from_socket(&local.any, &flow->to))
        sink_gap(sink, "cannot tell where a connection was going: %m");
    (void)setsockopt(fd, SOL_TCP, TCP_NODELAY, &on, sizeof on);
    flow->process = sink_sender(sink, IPPROTO_TCP, &flow->to);
    TAILQ_INSERT_TAIL(&sink->flows, flow, link);
    sink->flow_count++;

    cJSON *event = flow_event(flow, "flow");
    json_put_string(event, "address", flow->to.text);
    json_put_int(event, "port", flow->to.port);
    evidence_write(sink->log, event);
    await_client(flow);
}

bool flows_busy(const struct sink *sink)
{
    int64_t now = clock_ms();
    const struct flow *flow;

    TAILQ_FOREACH(flow, &sink->flows, link) {
        bool expected = flow->sending == FLOW_OPEN && flow->reader != &raw_reader && midway(flow);
        bool unsent = evbuffer_get_length(flow->output) > 0;
        if (waiting(flow) || ((expected || unsent) && now - flow->active_ms < BUSY_MS) ||
            sink_readable(flow->fd))
            return true;
    }
    return false;
}

/* Reading moves a flow to the end of the list, so the walk counts its steps. */
void flows_flush(struct sink *sink)
{
    struct flow *flow = TAILQ_FIRST(&sink->flows), *next;

    for (size_t left = sink->flow_count; flow && left > 0; left--, flow = next) {
        next = TAILQ_NEXT(flow, link);
        if (receive(flow, CHUNKS_PER_FLUSH))
            record_held(flow, false);
        else
            flow_close(flow);
    }
}

void flows_close(struct sink *sink, bool only_from_gateway)
{
    for (struct flow *flow = TAILQ_FIRST(&sink->flows), *next; flow; flow = next) {
        next = TAILQ_NEXT(flow, link);
        if (only_from_gateway && !flow->from_gateway)
            continue;
        (void)receive(flow, CHUNKS_PER_FLUSH);
        flow_close(flow);
    }
}
