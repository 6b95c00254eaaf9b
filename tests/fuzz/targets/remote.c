/* What a remote server answers with: server-sent events and WWW-Authenticate. */
#include "proto/challenge.h"
#include "proto/sse.h"
#include "tests/fuzz/fuzz.h"

#define EVENT_LIMIT 256

/* False once the stream can't be read further. */
static bool read_piece(struct sse_reader *reader, struct slice piece, cJSON *events)
{
    enum sse_step step;

    while ((step = sse_next(reader, &piece)) == SSE_EVENT) {
        REQUIRE(reader->data.len <= EVENT_LIMIT && reader->retry_ms >= 0);
        json_put_bytes(events, NULL, buf_slice(&reader->type));
        json_put_bytes(events, NULL, buf_slice(&reader->data));
        json_put_bytes(events, NULL, buf_slice(&reader->last_id));
    }
    REQUIRE(step == SSE_OVERSIZED || piece.len == 0);

    /* The id goes back in a header. */
    REQUIRE(strcspn(buf_str(&reader->last_id), "\r\n") == reader->last_id.len);
    return step == SSE_MORE;
}

static void check_events(struct slice input)
{
    scoped_sse_reader struct sse_reader at_once = { EVENT_LIMIT }, in_pieces = { EVENT_LIMIT };
    scoped_json cJSON *whole = json_new_array();
    scoped_json cJSON *pieced = json_new_array();
    struct slice rest = input, piece;
    bool readable = true;

    while (readable && take_piece(&rest, input, &piece))
        readable = read_piece(&in_pieces, piece, pieced);
    REQUIRE(read_piece(&at_once, input, whole) == readable);
    REQUIRE(json_equal(whole, pieced) && at_once.retry_ms == in_pieces.retry_ms);
}

static void check_challenge(struct slice header)
{
    scoped_free char *metadata = challenge_parameter(header, "resource_metadata");
    scoped_free char *message = text_of(header);

    REQUIRE(!metadata || strlen(metadata) < header.len);
    REQUIRE(challenge_wants_credentials(401, message));
    (void)challenge_wants_credentials(200, message);
}

FUZZ_TARGET(remote, FUZZ_BYTES)
{
    check_events(input);
    check_challenge(input);
}
