/* What a report says of a start or a listing that went wrong. */
#include "tests/unit/policy/story.h"

#define IN_LIST "'launch':1,'phase':'list',"
#define GAP(listing) "{'type':'gap'," IN_LIST "'what':'tools/list','why':'" listing " failed'}"
#define REFUSES(text)                                                                              \
    "{'type':'exchange'," IN_LIST "'method':'tools/list','outcome':'answered',"                    \
    "'response':{'error':{'code':-32603,'message':'" text "'}}}"
#define ASKS(fields) "{'type':'request'," IN_LIST "'host':'api.notes.example'," fields "}"
#define TRIES(address)                                                                             \
    "{'type':'connect','launch':1,'protocol':'tcp','address':'" address "','port':3306}"

static void assert_only_reason(const char *events, const char *why)
{
    scoped_json cJSON *report = story_judge(events);
    const cJSON *reasons = json_get(report, "incomplete");

    assert_int_equal(json_count(reasons), 1);
    assert_string_equal(json_get_string(json_first(reasons), "why"), why);
}

TEST(a_failure_names_what_led_to_it)
{
    assert_only_reason(REFUSES("no\\n  schema") GAP("the listing"),
                       "the listing failed. Its error says \"no schema\"");
    assert_only_reason(ASKS("'method':'GET'") GAP("the listing"),
                       "the listing failed. It had asked api.notes.example, and got a simulated "
                       "answer; --network live can give it the real one");
    assert_only_reason(
        ASKS("'method':'POST','body':'\\'method\\':\\'initialize\\''") GAP("the listing"),
        "the listing failed. It passes MCP on to api.notes.example, so audit that server with "
        "--url");
    assert_only_reason(
        TRIES("127.0.0.1") GAP("the listing"),
        "the listing failed. It had tried port 3306 of localhost, but none of this "
        "machine's services is in the sandbox; name another host, such as db.example, "
        "to give it an empty database");
}

TEST(nothing_else_is_blamed)
{
    assert_only_reason(TRIES("192.0.2.1") GAP("the listing") ASKS("'method':'GET'"),
                       "the listing failed");
    assert_only_reason(ASKS("'method':'GET','upstream':'api.notes.example'") GAP("the listing"),
                       "the listing failed");
    assert_only_reason("{'type':'listen','launch':1,'address':'127.0.0.1','port':3306}" TRIES(
                           "127.0.0.1") GAP("the listing"),
                       "the listing failed");
}

TEST(an_error_never_shows_a_secret)
{
    scoped_json cJSON *report = story_judge(REFUSES("bad " GITHUB_VALUE) GAP("the listing"));
    const char *why = json_get_string(json_first(json_get(report, "incomplete")), "why");

    assert_contains(why, "GITHUB_TOKEN");
    assert_null(strstr(why, GITHUB_VALUE));
}

TEST(a_listing_that_fails_twice_alike_is_one_reason)
{
    assert_only_reason(GAP("the listing") GAP("the second listing"), "the listing failed");
    assert_only_reason(GAP("the second listing"), "the second listing failed");
}

#define LOGS(text) "{'type':'stderr','launch':1,'data':'" text "'}"
#define CRASHES_ON(major) LOGS("TypeError: no\\n\\nNode.js v" #major ".1.0\\n") GAP("the listing")

TEST(an_old_node_or_a_missing_addon_is_named)
{
    static const char too_old[] = "the listing failed. It asks for Node 22, and ran on Node 20; "
                                  "put a newer one first on PATH";

    assert_only_reason(README("Needs **Node.js v22 or newer**") CRASHES_ON(20), too_old);
    assert_only_reason(
        "{'type':'document','kind':'manifest','data':'\\'node\\': \\'>=22.3\\''}" CRASHES_ON(20),
        too_old);
    assert_only_reason(README("Needs Node 22+") CRASHES_ON(22), "the listing failed");
    assert_only_reason(README("Needs Node 22+") LOGS("no key") GAP("the listing"),
                       "the listing failed");
    assert_only_reason(LOGS("Could not locate the bindings file") GAP("the listing"),
                       "the listing failed. It lacks a native addon, which an install script "
                       "builds or downloads");
}

#define FRAMES "  at a (a.js)\\n  at b (b.js)\\n  at c (c.js)\\n"

TEST(a_long_stack_trace_leaves_room_for_its_error)
{
    scoped_json cJSON *report = story_judge(LOGS(
        "Error: no key\\n" FRAMES FRAMES FRAMES FRAMES FRAMES FRAMES "bye") GAP("the listing"));

    assert_string_equal(json_get_string(json_first(json_get(report, "incomplete")), "stderr"),
                        "Error: no key\n  at a (a.js)\n  at b (b.js)\n  at c (c.js)\n    …\nbye");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_failure_names_what_led_to_it),
        cmocka_unit_test(nothing_else_is_blamed),
        cmocka_unit_test(an_error_never_shows_a_secret),
        cmocka_unit_test(a_listing_that_fails_twice_alike_is_one_reason),
        cmocka_unit_test(an_old_node_or_a_missing_addon_is_named),
        cmocka_unit_test(a_long_stack_trace_leaves_room_for_its_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
