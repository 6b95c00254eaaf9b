/* HTTP/1: reads each request and sends its answer. */
#include "proto/base/alloc.h"
#include "proto/base/fd.h"
#include "sandbox/net/answers/respond.h"

struct exchange {
    struct http_reader reader;
    size_t framing_recorded, body_recorded;
    bool spilled;              /* the start of the body went to the log, and is no longer here */
    bool upgraded;             /* by the answer to the last request */
    struct response *response; /* while the answer is to come from elsewhere */
};

static void send_answer(struct flow *flow, const struct http_request *request,
                        struct answer *answer)
{
    bool upgrade = answer->status == HTTP_STATUS_SWITCHING_PROTOCOLS;
    bool last = !request->keep_alive && !upgrade && !str_eq(request->method, "CONNECT");
    bool with_body = !str_eq(request->method, "HEAD");
    scoped_buf struct buf text = { 0 };

    buf_printf(&text, "HTTP/1.1 %d %s\r\n", answer->status, http_status_str(answer->status));
    json_each(header, answer->headers)
        buf_printf(&text, "%s: %s\r\n", header->string, json_string(header));
    if (answer->length >= 0)
        buf_printf(&text, "Content-Length: %lld\r\n", (long long)answer->length);
    buf_printf(&text, "Connection: %s\r\n\r\n",
               upgrade ? "Upgrade"
               : last  ? "close"
                       : "keep-alive");
    if (with_body)
        buf_add_slice(&text, buf_slice(&answer->body));
    flow_send(flow, buf_slice(&text));
    if (with_body && answer->file >= 0)
        flow_send_file(flow, fd_take(&answer->file));
    if (last)
        flow_end(flow);
}

static void start_exchange(struct exchange *exchange)
{
    http_reader_next(&exchange->reader);
    *exchange = (struct exchange){ .reader = exchange->reader };
}

static void record_extensions(const struct flow *flow)
{
    const struct exchange *exchange = flow->state;

    if (exchange->reader.chunk_extensions)
        flow_record_stream(flow, buf_slice(&exchange->reader.framing));
}

static void on_answer(void *context, struct answer *answer)
{
    struct flow *flow = context;
    struct exchange *exchange = flow->state;
    const struct http_request *request = &exchange->reader.request;

    record_extensions(flow);
    send_answer(flow, request, answer);
    if (exchange->response)
        flow_resume(flow);
    start_exchange(exchange);
    exchange->upgraded = answer->status == HTTP_STATUS_SWITCHING_PROTOCOLS;
}

/* Returns the reader for what follows the request. */
static const struct reader *serve(struct flow *flow)
{
    struct exchange *exchange = flow->state;
    const struct http_request *request = &exchange->reader.request;
    const char *version = exchange->reader.parser.http_minor == 0 ? "1.0" : "1.1";
    bool tunnel = str_eq(request->method, "CONNECT");

    exchange->response =
        respond(flow, (struct question){ request, version, exchange->spilled }, on_answer, flow);
    if (exchange->upgraded)
        return &websocket_reader;
    return tunnel ? &detecting_reader : &http_reader;
}

static void take_unrecorded(struct exchange *exchange, struct buf *out, bool forget)
{
    struct buf *framing = &exchange->reader.framing, *body = &exchange->reader.request.body;

    buf_add_slice(out, slice_tail(buf_slice(framing), framing->len - exchange->framing_recorded));
    buf_add_slice(out, slice_tail(buf_slice(body), body->len - exchange->body_recorded));
    if (forget) {
        exchange->spilled = true;
        buf_free(framing);
        buf_free(body);
    }
    exchange->framing_recorded = framing->len;
    exchange->body_recorded = body->len;
}

static void read_requests(struct flow *flow)
{
    struct exchange *exchange = flow->state;
    struct slice in = buf_slice(&flow->input);
    const struct reader *next = &http_reader;

    while (in.len > 0 && next == &http_reader && !exchange->response) {
        enum http_progress progress = http_read(&exchange->reader, &in);
        if (progress == HTTP_HEADERS_READ && exchange->reader.request.expects_continue)
            flow_send(flow, slice_str("HTTP/1.1 100 Continue\r\n\r\n"));
        else if (progress == HTTP_COMPLETE)
            next = serve(flow);
        else if (progress == HTTP_INVALID)
            next = &raw_reader;
    }
    buf_drop_front(&flow->input, flow->input.len - in.len);
    if (next == &raw_reader) {
        /* One piece, so that nothing is split where the parser happened to stop. */
        struct buf unread = { 0 };
        take_unrecorded(exchange, &unread, true);
        buf_add_slice(&unread, buf_slice(&flow->input));
        buf_free(&flow->input);
        flow->input = unread;
    }
    if (next != &http_reader)
        flow_switch(flow, next);
}

static size_t held(const struct flow *flow)
{
    const struct http_reader *reader = &((const struct exchange *)flow->state)->reader;
    struct slice framing = buf_slice(&reader->framing);

    /* Some clients send a spare line break after a body. */
    if (slice_is(framing, "\r\n") || slice_is(framing, "\n"))
        return 0;
    return framing.len + reader->request.body.len;
}

static void record(struct flow *flow, bool forget)
{
    struct exchange *exchange = flow->state;
    scoped_buf struct buf unrecorded = { 0 };

    if (exchange->response || held(flow) == 0)
        return;
    take_unrecorded(exchange, &unrecorded, forget);
    flow_record_stream(flow, buf_slice(&unrecorded));
}

static bool waiting(const struct flow *flow)
{
    return ((const struct exchange *)flow->state)->response;
}

static void open_exchange(struct flow *flow)
{
    flow->state = xcalloc(1, sizeof(struct exchange));
    start_exchange(flow->state);
}

static void close_exchange(struct flow *flow)
{
    struct exchange *exchange = flow->state;

    if (exchange->response) {
        respond_cancel(exchange->response);
        record_extensions(flow);
    }
    http_reader_free(&exchange->reader);
    free(exchange);
}

const struct reader http_reader = {
    .open = open_exchange,
    .close = close_exchange,
    .patience_ms = 3000,
    .read = read_requests,
    .held = held,
    .record = record,
    .waiting = waiting,
};
