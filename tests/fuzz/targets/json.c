/* The JSON wrapper, JSON with comments, and JSON-RPC's quoting from a message's source. */
#include "proto/jsonc.h"
#include "proto/jsonrpc.h"
#include "tests/fuzz/fuzz.h"

/* Each look-up reads the whole source again. */
#define MOST_LOOK_UPS 8

static void check_round_trip(const cJSON *tree, unsigned style)
{
    scoped_free char *text = json_text(tree, style);
    struct json_parsing parsing = { 0 };
    scoped_json cJSON *again = NULL;
    struct error err;

    REQUIRE(is_safe_to_show(slice_str(text)));
    REQUIRE(json_parse(slice_str(text), &parsing, &again, &err) == 0);
    REQUIRE((parsing.anomalies & ~JSON_DUPLICATE_KEY) == 0);
    scoped_free char *text_again = json_text(again, style);
    REQUIRE(str_eq(text, text_again));
    REQUIRE(json_equal(tree, again));
}

static void check_source(struct slice source, struct slice whole, const cJSON *value)
{
    scoped_json cJSON *again = tree_of(source);
    REQUIRE(lies_within(source, whole));
    REQUIRE(again && json_equal(value, again));
}

static void check_sources(struct slice text, const cJSON *tree)
{
    struct slice items = text, item;
    size_t look_ups = 0;

    json_each(value, tree) {
        if (cJSON_IsArray(tree)) {
            REQUIRE(json_source_next(&items, &item));
            check_source(item, text, value);
        } else if (look_ups++ < MOST_LOOK_UPS) {
            check_source(jsonrpc_member(text, value->string), text, json_get(tree, value->string));
        }
    }
    REQUIRE(!cJSON_IsArray(tree) || !json_source_next(&items, &item));
}

static void check_response(struct slice text, const cJSON *request)
{
    scoped_json cJSON *response = jsonrpc_response(text);
    jsonrpc_put_error(response, -32601, "no such method");
    scoped_free char *sent = json_text(response, JSON_COMPACT);
    scoped_json cJSON *received = tree_of(slice_str(sent));

    REQUIRE(jsonrpc_kind(received) == JSONRPC_RESPONSE);
    REQUIRE(jsonrpc_error_code(received) == -32601);
    REQUIRE(json_equal(json_get(received, "id"), json_get(request, "id")));
    if (cJSON_IsNumber(json_get(request, "id")) && json_get_int(request, "id", 0) == 1)
        REQUIRE(jsonrpc_answers(received, 1));
}

static void check_any_bytes(struct slice bytes)
{
    scoped_json cJSON *holder = json_new_object();
    scoped_buf struct buf back = { 0 };

    json_put_bytes(holder, "data", bytes);
    scoped_free char *text = json_text(holder, JSON_COMPACT);
    scoped_json cJSON *again = tree_of(slice_str(text));
    REQUIRE(json_bytes(json_get(again, "data"), &back) && same_bytes(buf_slice(&back), bytes));
}

static void check_comments(struct slice text, bool is_json)
{
    scoped_buf struct buf blanked = { 0 };

    buf_add_slice(&blanked, text);
    jsonc_blank(&blanked);
    REQUIRE(blanked.len == text.len);
    for (size_t i = 0; i < text.len; i++)
        REQUIRE((uint8_t)blanked.data[i] == text.at[i] ||
                (!is_json && blanked.data[i] == ' ' && text.at[i] != '\n'));
}

FUZZ_TARGET(json, FUZZ_BYTES)
{
    scoped_json cJSON *tree = NULL;
    struct error err = { 0 };
    bool is_json = accepted(json_parse(input, NULL, &tree, &err), &err);

    check_any_bytes(input);
    check_comments(input, is_json);
    if (!is_json)
        return;
    check_round_trip(tree, JSON_COMPACT);
    check_round_trip(tree, JSON_INDENTED | JSON_SORTED);
    check_sources(input, tree);
    if (jsonrpc_kind(tree) == JSONRPC_REQUEST)
        check_response(input, tree);
}
