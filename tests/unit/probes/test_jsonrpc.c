#include "tests/unit/unit.h"

#include "proto/base/alloc.h"
#include "proto/jsonrpc.h"
#include "tests/unit/probes/quoted.h"

TEST(messages_are_told_from_json_logs)
{
    static const struct {
        const char *text;
        enum jsonrpc_kind kind;
        bool answers_7;
    } cases[] = {
        { "{'jsonrpc':'2.0','id':7,'method':'ping'}", JSONRPC_REQUEST, false },
        { "{'jsonrpc':'2.0','method':'x'}", JSONRPC_NOTIFICATION, false },
        { "{'jsonrpc':'2.0','id':7,'result':{}}", JSONRPC_RESPONSE, true },
        { "{'jsonrpc':'2.0','id':'7','result':{}}", JSONRPC_RESPONSE, true },
        { "{'jsonrpc':'2.0','id':7.5,'result':{}}", JSONRPC_RESPONSE, false },
        { "{'jsonrpc':'2.0','id':null,'error':{}}", JSONRPC_RESPONSE, false },
        { "{'id':7,'result':{}}", JSONRPC_NONE, true },
        { "{'level':30,'id':7,'method':'GET'}", JSONRPC_NONE, false },
        { "[7]", JSONRPC_NONE, false },
    };
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        scoped_json cJSON *message = quoted_parse(cases[i].text);
        assert_int_equal(jsonrpc_kind(message), cases[i].kind);
        assert_int_equal(jsonrpc_answers(message, 7), cases[i].answers_7);
    }
}

TEST(ids_are_echoed_as_written)
{
    static const char *const ids[] = { "12345678901234567890123", "\"\\ud800\\u0000\"", "1.0" };

    for (size_t i = 0; i < ARRAY_LEN(ids); i++) {
        scoped_free char *request = xformat("{\"method\":\"ping\", \"id\": %s }", ids[i]);
        scoped_free char *expected = xformat("{\"jsonrpc\":\"2.0\",\"id\":%s}", ids[i]);
        scoped_json cJSON *response = jsonrpc_response(slice_str(request));
        scoped_free char *text = json_text(response, JSON_COMPACT);
        assert_string_equal(text, expected);
    }
}

TEST(a_batch_splits_into_its_source_texts)
{
    static const char *const items[] = { "{\"a\":[1,\"],\\\"\"]}", "\"\\\\\"", "[]", "2" };
    struct slice item,
        batch = slice_str("\xEF\xBB\xBF [ {\"a\":[1,\"],\\\"\"]} ,\"\\\\\",[],\t2]\r");

    for (size_t i = 0; i < ARRAY_LEN(items); i++)
        assert_true(json_source_next(&batch, &item) && slice_is(item, items[i]));
    assert_false(json_source_next(&batch, &item));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(messages_are_told_from_json_logs),
        cmocka_unit_test(ids_are_echoed_as_written),
        cmocka_unit_test(a_batch_splits_into_its_source_texts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
