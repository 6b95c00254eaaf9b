/* A remote server's URL, and what it answers with: server-sent events and WWW-Authenticate. */
#include "proto/challenge.h"
#include "proto/given_url.h"
#include "proto/sse.h"
#include "proto/url.h"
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

/* A request goes to the normalised text, which must name the place that was checked. */
static void check_url(const char *text)
{
    scoped_url struct url url = { 0 }, again = { 0 };

    if (!text || !url_parse(text, &url))
        return;
    REQUIRE(url_parse(url.text, &again));
    REQUIRE(url_same_origin(&url, &again) && url_reach(&url) == url_reach(&again));
}

static void check_urls(struct slice input)
{
    scoped_free char *text = text_of(input);
    scoped_free char *resolved = url_resolve("https://mcp.notes.example/a/b", text);
    scoped_given_url struct given_url given = { 0 };
    struct error err = { 0 };

    check_url(text);
    check_url(resolved);
    if (accepted(given_url_parse(text, &given, &err), &err))
        REQUIRE(given.keyed && given.bare && given.shown && !strchr(given.keyed, '#'));
}

FUZZ_TARGET(remote, FUZZ_BYTES)
{
    check_events(input);
    check_challenge(input);
    check_urls(input);
}
