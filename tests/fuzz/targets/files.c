/* The JSON files that a user names: listings, baselines, policies and sessions. */
#include "proto/baseline.h"
#include "proto/listing.h"
#include "proto/policy_file.h"
#include "proto/session_file.h"
#include "tests/fuzz/fuzz.h"

#define MOST_LISTED 100

typedef int file_parser(struct slice text, cJSON **ret, struct error *err);

static int accept_rule(const char *id, struct error *err)
{
    (void)id, (void)err;
    return 0;
}

static int parse_policy(struct slice text, cJSON **ret, struct error *err)
{
    return policy_file_parse_with(text, accept_rule, ret, err);
}

static int parse_listing(struct slice text, cJSON **ret, struct error *err)
{
    return listing_parse(text, NULL, MOST_LISTED, ret, err);
}

/* The client checks a file and the worker reads it again, so both must agree. */
static void check_file(file_parser *parse, struct slice text)
{
    scoped_json cJSON *file = NULL;
    scoped_json cJSON *again = NULL;
    struct error err = { 0 };

    if (!accepted(parse(text, &file, &err), &err)) {
        REQUIRE(!file);
        return;
    }
    REQUIRE(cJSON_IsObject(file));
    if (parse == parse_listing)
        return;
    scoped_free char *saved = json_text(file, JSON_INDENTED);
    REQUIRE(parse(slice_str(saved), &again, &err) == 0 && json_equal(file, again));
}

static void check_session_body(struct slice body)
{
    scoped_json cJSON *message = json_new_object();
    scoped_buf struct buf back = { 0 };

    session_file_put_body(message, body);
    REQUIRE(session_file_get_body(message, &back) == (body.len > 0));
    if (same_bytes(buf_slice(&back), body))
        return;
    scoped_json cJSON *sent = tree_of(body);
    scoped_json cJSON *replayed = tree_of(buf_slice(&back));
    REQUIRE(sent && replayed && json_equal(sent, replayed));
}

FUZZ_TARGET(files, FUZZ_JSON)
{
    check_file(parse_listing, input);
    check_file(baseline_parse, input);
    check_file(parse_policy, input);
    check_file(session_file_parse, input);
    check_session_body(input);
}
