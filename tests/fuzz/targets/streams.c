/* The readers of HTTP/1 requests and of HTTP/2 and WebSocket frames. */
#include "proto/h2_frame.h"
#include "proto/http.h"
#include "proto/websocket.h"
#include "tests/fuzz/fuzz.h"

static void put_request(cJSON *requests, const struct http_request *request)
{
    cJSON *parts = json_put_array(requests, NULL);
    scoped_free char *host = http_host(request);

    json_put_string(parts, NULL, request->method);
    json_put_bytes(parts, NULL, slice_str(host));
    json_put_bytes(parts, NULL, buf_slice(&request->target));
    json_put_bytes(parts, NULL, buf_slice(&request->body));
    for (size_t i = 0; i < request->header_count; i++) {
        json_put_bytes(parts, NULL, buf_slice(&request->headers[i].name));
        json_put_bytes(parts, NULL, buf_slice(&request->headers[i].value));
    }
}

static cJSON *read_requests(struct slice input, bool in_pieces)
{
    cJSON *requests = json_new_array();
    struct http_reader reader = { 0 };
    enum http_progress progress = HTTP_MORE;
    struct slice rest = in_pieces ? input : slice_str(""), piece = input;
    size_t taken = 0;

    piece.len = input.len - rest.len;
    http_reader_next(&reader);
    while (progress != HTTP_INVALID && (piece.len > 0 || take_piece(&rest, input, &piece))) {
        size_t before = piece.len;
        progress = http_read(&reader, &piece);
        taken += before - piece.len;
        REQUIRE(progress != HTTP_MORE || piece.len == 0);
        REQUIRE(reader.framing.len + reader.request.body.len == taken);
        if (progress == HTTP_COMPLETE) {
            put_request(requests, &reader.request);
            http_reader_next(&reader);
            taken = 0;
        }
    }
    http_reader_free(&reader);
    return requests;
}

/* The library is stricter at some points if the input breaks there, so one reading may end before
 * the other. What is left unread is recorded raw. */
static void check_http(struct slice input)
{
    scoped_json cJSON *whole = read_requests(input, false);
    scoped_json cJSON *pieced = read_requests(input, true);

    for (const cJSON *a = json_first(whole), *b = json_first(pieced); a && b;
         a = a->next, b = b->next)
        REQUIRE(json_equal(a, b));
}

static void check_http2(struct slice input)
{
    struct slice rest = input;
    size_t taken = 0;

    for (struct h2_frame frame; h2_frame_take(&rest, &frame) == H2_FRAME_TAKEN;) {
        REQUIRE(frame.whole.at == input.at + taken && lies_within(frame.payload, frame.whole));
        REQUIRE(lies_within(h2_frame_aside(&frame), frame.whole));
        taken += frame.whole.len;
    }
    REQUIRE(taken + rest.len == input.len);
}

static void check_websocket(struct slice input)
{
    struct slice rest = input, piece;

    for (struct websocket_frame frame;
         websocket_take_head(&rest, &frame) == WEBSOCKET_HEAD_TAKEN;) {
        scoped_buf struct buf whole = { 0 }, pieced = { 0 };
        struct websocket_frame same_frame = frame;
        struct slice payload = slice_head(rest, frame.length);

        bool ended = websocket_take_payload(&frame, &rest, &whole);
        REQUIRE(whole.len == payload.len && ended == (whole.len == frame.length));
        REQUIRE(!websocket_is_control(frame.opcode) || frame.length <= WEBSOCKET_MAX_CONTROL);
        while (take_piece(&payload, input, &piece))
            (void)websocket_take_payload(&same_frame, &piece, &pieced);
        REQUIRE(same_bytes(buf_slice(&whole), buf_slice(&pieced)));
    }
}

FUZZ_TARGET(streams, FUZZ_BYTES)
{
    check_http(input);
    check_http2(input);
    check_websocket(input);
}
