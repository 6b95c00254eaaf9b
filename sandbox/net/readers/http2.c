/* HTTP/2. nghttp2 gets one whole frame at a time, so that a frame which it refuses or passes over
 * is known, and is recorded as it came. */
#include "proto/base/alloc.h"
#include "proto/h2_frame.h"
#include "sandbox/net/answers/respond.h"
#include "sandbox/net/readers/h2_reply.h"
#include "sandbox/net/readers/h2_request.h"

#define MAX_STREAMS 256
#define MAX_QUEUED_FRAMES 2048
#define WINDOW_BYTES (16 * MIB)
#define ASIDE_PIECE_BYTES (64 * KIB)

/* For all of a connection's unanswered requests. A compressed header can be repeated for a byte. */
#define MAX_HEAD_BYTES MIB

struct stream {
    struct connection *connection;
    int32_t id;
    bool arriving;
    struct h2_request request;
    struct response *response; /* while the answer is to come from elsewhere */
    struct h2_reply *reply;
    TAILQ_ENTRY(stream) link;
};

struct connection {
    struct flow *flow;
    nghttp2_session *session;
    TAILQ_HEAD(, stream) streams;
    size_t head_bytes;
    bool greeted;
    bool understood;  /* the library passed the current frame's content on */
    bool within_head; /* and it is passing on a block of headers */
    struct buf aside; /* gathered, so that data spread over many small frames stays together */
    size_t input_recorded;
};

static void record_unfinished(struct stream *stream, bool forget)
{
    scoped_buf struct buf text = { 0 };

    if (!stream->arriving)
        return;
    h2_request_take_unrecorded(&stream->request, &text, forget);
    flow_record_stream(stream->connection->flow, buf_slice(&text));
}

static void release_request(struct stream *stream)
{
    record_unfinished(stream, true);
    stream->arriving = false;
    stream->connection->head_bytes -= stream->request.head_bytes;
    h2_request_free(&stream->request);
}

static void stream_free(struct stream *stream)
{
    if (stream->response)
        respond_cancel(stream->response);
    release_request(stream);
    h2_reply_free(stream->reply);
    TAILQ_REMOVE(&stream->connection->streams, stream, link);
    free(stream);
}

static void on_answer(void *context, struct answer *answer)
{
    struct stream *stream = context;

    stream->reply = h2_reply_submit(stream->connection->session, stream->id, answer,
                                    !str_eq(stream->request.http.method, "HEAD"));
    release_request(stream);
    if (stream->response)
        flow_resume(stream->connection->flow);
    stream->response = NULL;
}

static void serve(struct stream *stream)
{
    struct connection *connection = stream->connection;
    struct question question = { .request = &stream->request.http,
                                 .version = "2",
                                 .spilled = stream->request.spilled };

    if (h2_request_is_valid(&stream->request)) {
        stream->arriving = false;
        stream->response = respond(connection->flow, question, on_answer, stream);
    } else {
        release_request(stream);
        (void)nghttp2_submit_rst_stream(connection->session, NGHTTP2_FLAG_NONE, stream->id,
                                        NGHTTP2_PROTOCOL_ERROR);
    }
}

static struct stream *arriving_stream(nghttp2_session *session, int32_t id)
{
    struct stream *stream = nghttp2_session_get_stream_user_data(session, id);
    return stream && stream->arriving ? stream : NULL;
}

static int on_head(nghttp2_session *session, const nghttp2_frame *frame, void *context)
{
    struct connection *connection = context;

    if (frame->hd.type == NGHTTP2_HEADERS && frame->headers.cat == NGHTTP2_HCAT_REQUEST) {
        struct stream *stream = xmalloc(sizeof *stream);
        *stream = (struct stream){ .connection = connection,
                                   .id = frame->hd.stream_id,
                                   .arriving = true };
        TAILQ_INSERT_TAIL(&connection->streams, stream, link);
        (void)nghttp2_session_set_stream_user_data(session, stream->id, stream);
    }
    connection->within_head = arriving_stream(session, frame->hd.stream_id);
    connection->understood = connection->within_head;
    return 0;
}

static int on_field(nghttp2_session *session, const nghttp2_frame *frame, const uint8_t *name,
                    size_t name_len, const uint8_t *value, size_t value_len,
                    uint8_t flags __attribute__((unused)), void *context)
{
    struct connection *connection = context;
    struct stream *stream = arriving_stream(session, frame->hd.stream_id);

    if (!stream)
        return 0;
    connection->head_bytes -= stream->request.head_bytes;
    h2_request_add_field(&stream->request, slice_of(name, name_len), slice_of(value, value_len));
    connection->head_bytes += stream->request.head_bytes;
    return connection->head_bytes > MAX_HEAD_BYTES ? NGHTTP2_ERR_CALLBACK_FAILURE : 0;
}

static int on_data(nghttp2_session *session, uint8_t flags __attribute__((unused)), int32_t id,
                   const uint8_t *data, size_t len, void *context)
{
    struct stream *stream = arriving_stream(session, id);

    if (stream) {
        buf_add(&stream->request.http.body, data, len);
        ((struct connection *)context)->understood = true;
    }
    return 0;
}

static int on_frame(nghttp2_session *session, const nghttp2_frame *frame, void *context)
{
    struct connection *connection = context;
    struct stream *stream = arriving_stream(session, frame->hd.stream_id);

    connection->within_head = false;
    if (!stream || (frame->hd.type != NGHTTP2_HEADERS && frame->hd.type != NGHTTP2_DATA))
        return 0;
    connection->understood = true;
    if (frame->hd.flags & NGHTTP2_FLAG_END_STREAM)
        serve(stream);
    else if (frame->hd.type == NGHTTP2_HEADERS &&
             str_eq(http_header(&stream->request.http, "expect"), "100-continue"))
        h2_reply_continue(session, stream->id);
    return 0;
}

static int on_stream_closed(nghttp2_session *session, int32_t id,
                            uint32_t error __attribute__((unused)), void *context)
{
    struct stream *stream = nghttp2_session_get_stream_user_data(session, id);

    if (stream && stream->arriving)
        ((struct connection *)context)->within_head = false;
    if (stream)
        stream_free(stream);
    return 0;
}

static void record_aside(struct connection *connection)
{
    flow_record_stream(connection->flow, buf_slice(&connection->aside));
    buf_free(&connection->aside);
}

/* False once the session is over. */
static bool send_frames(struct connection *connection)
{
    nghttp2_session *session = connection->session;
    const uint8_t *bytes;
    ssize_t len = 0;

    while (flow_has_room(connection->flow) && (len = nghttp2_session_mem_send(session, &bytes)) > 0)
        flow_send(connection->flow, slice_of(bytes, (size_t)len));
    if (!flow_has_room(connection->flow))
        flow_resume(connection->flow);
    return len >= 0 && nghttp2_session_get_outbound_queue_size(session) <= MAX_QUEUED_FRAMES &&
           (nghttp2_session_want_read(session) || nghttp2_session_want_write(session));
}

static bool feed(struct connection *connection, struct slice bytes)
{
    return nghttp2_session_mem_recv(connection->session, bytes.at, bytes.len) ==
               (ssize_t)bytes.len &&
           send_frames(connection);
}

static bool read_frame(struct connection *connection, const struct h2_frame *frame)
{
    connection->understood = connection->within_head && frame->type == NGHTTP2_CONTINUATION;
    bool alive = feed(connection, frame->whole);
    bool missed = h2_frame_has_content(frame) && !(alive && connection->understood);

    buf_add_slice(&connection->aside, missed ? frame->payload : h2_frame_aside(frame));
    if (connection->aside.len >= ASIDE_PIECE_BYTES)
        record_aside(connection);
    return alive;
}

static bool read_preface(struct connection *connection, struct slice *in)
{
    struct slice preface = slice_head(*in, NGHTTP2_CLIENT_MAGIC_LEN);

    if (memcmp(preface.at, NGHTTP2_CLIENT_MAGIC, preface.len) != 0)
        return false;
    connection->greeted = slice_skip(in, NGHTTP2_CLIENT_MAGIC_LEN);
    return !connection->greeted || feed(connection, preface);
}

static void read_frames(struct flow *flow)
{
    struct connection *connection = flow->state;
    struct slice in = buf_slice(&flow->input);
    bool alive = connection->greeted ? send_frames(connection) : read_preface(connection, &in);

    while (alive && connection->greeted) {
        struct h2_frame frame;
        enum h2_framing framing = h2_frame_take(&in, &frame);
        if (framing == H2_FRAME_UNFINISHED)
            break;
        alive = framing == H2_FRAME_TAKEN && read_frame(connection, &frame);
    }
    if (in.len < flow->input.len)
        connection->input_recorded = 0;
    buf_drop_front(&flow->input, flow->input.len - in.len);
    if (!alive) {
        flow_switch(flow, &raw_reader);
        flow_end(flow);
    }
}

static size_t held(const struct flow *flow)
{
    const struct connection *connection = flow->state;
    const struct stream *stream;
    size_t bytes = 0;

    TAILQ_FOREACH(stream, &connection->streams, link)
        if (stream->arriving)
            bytes += stream->request.head_bytes + stream->request.http.body.len;
    return bytes;
}

static void record(struct flow *flow, bool forget)
{
    struct connection *connection = flow->state;
    struct stream *stream;

    TAILQ_FOREACH(stream, &connection->streams, link)
        record_unfinished(stream, forget);
    record_aside(connection);

    /* With `forget`, an unfinished frame is either about to end or is the next reader's. */
    if (!forget) {
        flow_record_stream(flow, slice_tail(buf_slice(&flow->input),
                                            flow->input.len - connection->input_recorded));
        connection->input_recorded = flow->input.len;
    }
}

static bool waiting(const struct flow *flow)
{
    const struct connection *connection = flow->state;
    const struct stream *stream;

    TAILQ_FOREACH(stream, &connection->streams, link)
        if (stream->response)
            return true;
    return false;
}

static nghttp2_session *new_session(struct connection *connection)
{
    nghttp2_session_callbacks *callbacks;
    nghttp2_option *options;
    nghttp2_session *session;

    /* Only for want of memory. */
    if (nghttp2_session_callbacks_new(&callbacks) != 0 || nghttp2_option_new(&options) != 0)
        abort();
    nghttp2_session_callbacks_set_on_begin_headers_callback(callbacks, on_head);
    nghttp2_session_callbacks_set_on_header_callback(callbacks, on_field);
    nghttp2_session_callbacks_set_on_data_chunk_recv_callback(callbacks, on_data);
    nghttp2_session_callbacks_set_on_frame_recv_callback(callbacks, on_frame);
    nghttp2_session_callbacks_set_on_stream_close_callback(callbacks, on_stream_closed);

    /* The library's own checks would drop a bad request's fields before they were seen. */
    nghttp2_option_set_no_http_messaging(options, 1);
    nghttp2_option_set_no_closed_streams(options, 1);
    if (nghttp2_session_server_new2(&session, callbacks, connection, options) != 0)
        abort();
    nghttp2_option_del(options);
    nghttp2_session_callbacks_del(callbacks);
    return session;
}

static void open_connection(struct flow *flow)
{
    static const nghttp2_settings_entry settings[] = {
        { NGHTTP2_SETTINGS_MAX_CONCURRENT_STREAMS, MAX_STREAMS },
        { NGHTTP2_SETTINGS_INITIAL_WINDOW_SIZE, WINDOW_BYTES },
    };
    struct connection *connection = flow->state = xcalloc(1, sizeof *connection);

    connection->flow = flow;
    TAILQ_INIT(&connection->streams);
    connection->session = new_session(connection);
    (void)nghttp2_submit_settings(connection->session, NGHTTP2_FLAG_NONE, settings,
                                  ARRAY_LEN(settings));
    (void)nghttp2_session_set_local_window_size(connection->session, NGHTTP2_FLAG_NONE, 0,
                                                WINDOW_BYTES);
}

static void close_connection(struct flow *flow)
{
    struct connection *connection = flow->state;

    buf_drop_front(&flow->input, connection->input_recorded);
    nghttp2_session_del(connection->session);
    for (struct stream *stream = TAILQ_FIRST(&connection->streams), *next; stream; stream = next) {
        next = TAILQ_NEXT(stream, link);
        stream_free(stream);
    }
    free(connection);
}

const struct reader http2_reader = {
    .protocol = "h2",
    .open = open_connection,
    .close = close_connection,
    .patience_ms = 3000,
    .read = read_frames,
    .held = held,
    .record = record,
    .waiting = waiting,
    .multiplexed = true,
};
