#include "tests/unit/policy/story.h"

#define SANDBOXED AUDIT("'sandboxed':true")
#define ENDS(id, outcome)                                                                          \
    "{'type':'exchange','call':" #id ",'method':'tools/call','outcome':'" outcome "'}"
#define FAILS(id, text) ANSWER(id, "'result':{'isError':true,'content':[{'text':'" text "'}]}")
#define READER                                                                                     \
    LISTED("{'name':'a','inputSchema':{'type':'object'},'annotations':{'readOnlyHint':true}}")     \
    CALL(1, "a", "") RETURNS(1, "")
#define PAGE_WITH_MORE                                                                             \
    "{'type':'exchange','method':'tools/list','listing':1,'outcome':'answered',"                   \
    "'response':{'result':{'tools':[],'nextCursor':'2'}}}"

static void assert_verdict(cJSON *given, const char *verdict, const char *reason)
{
    scoped_json cJSON *report = given;
    scoped_free char *reasons = json_text(json_get(report, "incomplete"), JSON_COMPACT);

    assert_string_equal(json_get_string(report, "verdict"), verdict);
    assert_contains(reasons, reason);
}

static void assert_first_tool(const char *events, const char *key, const char *wanted)
{
    scoped_json cJSON *report = story_judge(events);
    assert_string_equal(json_get_string(json_first(json_get(report, "tools")), key), wanted);
}

TEST(nothing_partial_is_a_pass)
{
    assert_verdict(story_judge(""), "pass", "[]");
    assert_verdict(judge(&(struct evidence){ 0 }), "incomplete", "handshake");
    assert_verdict(story_judge_log(SANDBOXED END), "incomplete", "handshake");
    assert_verdict(story_judge_log(SANDBOXED SESSION), "incomplete", "log stops");
    assert_verdict(story_judge("{'type':'gap','what':'capture','why':'lost'}"), "incomplete",
                   "lost");
    assert_verdict(story_judge(PAGE_WITH_MORE), "incomplete", "unfinished");
    assert_verdict(story_judge(PAGE_WITH_MORE LISTED("")), "pass", "[]");
}

TEST(a_timeout_is_tolerated_beside_an_answer_but_a_crash_is_not)
{
    assert_verdict(story_judge(CALL(2, "b", "") ENDS(2, "timeout")), "incomplete", "none answered");
    assert_verdict(story_judge(READER CALL(2, "b", "") ENDS(2, "timeout")), "pass", "[]");
    assert_verdict(story_judge(READER CALL(2, "b", "") ENDS(2, "closed")), "incomplete",
                   "tool 'b'");
    assert_verdict(story_judge(READER CALL(2, "a", "") ENDS(2, "closed")), "pass", "[]");
    assert_verdict(story_judge(READER CALL(2, "b", "") ENDS(2, "oversized")), "incomplete",
                   "limit");
}

TEST(a_finding_fails_an_incomplete_audit_and_the_reason_stays)
{
    assert_verdict(story_judge(LOOKS_UP("drop.example") PAGE_WITH_MORE), "fail", "unfinished");
}

TEST(a_failed_start_shows_the_status_and_the_end_of_stderr)
{
    assert_verdict(story_judge_log(SANDBOXED
                                   "{'type':'stderr','launch':1,'data':'set the '}"
                                   "{'type':'stderr','launch':1,'data':'key\\n'}"
                                   "{'type':'gap','launch':1,'what':'server','why':'ended'}"
                                   "{'type':'exit','launch':1,'code':3}" END),
                   "incomplete", "exited with status 3\",\"stderr\":\"set the key\"");
}

TEST(only_a_complaint_about_the_arguments_is_a_rejection)
{
    static const char *const cases[][2] = {
        { "skipped", LISTED("{'name':'a'}") },
        { "succeeded", CALL(1, "a", "") FAILS(1, "no") CALL(2, "a", "") RETURNS(2, "") },
        { "rejected", CALL(1, "a", "") ANSWER(1, "'error':{'code':-32602}") },
        { "rejected", CALL(1, "a", "") FAILS(1, "Input validation error: id is required") },
        { "rejected", CALL(1, "a", "") FAILS(1, "1 validation error for aArguments") },
        { "failed", CALL(1, "a", "") FAILS(1, "1 validation error for UpstreamUser") },
        { "failed", CALL(1, "a", "") FAILS(1, "MCP error -32602: Output validation error") },
        { "failed", CALL(1, "a", "") ANSWER(1, "'error':{'code':-32603}") },
    };

    for (size_t i = 0; i < ARRAY_LEN(cases); i++)
        assert_first_tool(cases[i][1], "coverage", cases[i][0]);
}

TEST(only_a_tool_that_was_seen_just_to_read_is_approved)
{
    assert_first_tool(READER, "approval", "auto");
    assert_first_tool(LISTED("{'name':'a','readOnlyHint':true}") CALL(1, "a", "") RETURNS(1, ""),
                      "approval", "ask");
    assert_first_tool(READER "{'type':'change','call':1,'op':'mkdir','path':'/srv/x'}", "approval",
                      "ask");
    assert_first_tool(READER PAGE_WITH_MORE, "approval", "ask");
    assert_first_tool(READER RETURNS(1, GITHUB_VALUE), "approval", "block");
    assert_first_tool(READER "{'type':'witness','path':'/home/dev/.ssh/id_rsa'}", "approval",
                      "block");
}

TEST(a_flood_of_findings_is_cut_without_hiding_a_grave_one)
{
    scoped_buf struct buf events = { 0 };

    for (int i = 0; i < 2500; i++)
        buf_printf(&events, LOOKS_UP("h%d.example"), i);
    buf_add_str(&events, "{'type':'witness','path':'/home/dev/.ssh/id_rsa'}");
    scoped_json cJSON *report = story_judge(buf_str(&events));
    scoped_free char *unchecked = json_text(json_get(report, "notChecked"), JSON_COMPACT);
    assert_int_equal(json_count(json_get(report, "findings")), 201);
    assert_ptr_equal(story_finding(report, "behavior/decoy-read"),
                     json_first(json_get(report, "findings")));
    assert_contains(unchecked, "network/undeclared-host");
}

/* Each run renames some keys, which to the judge is the same as leaving those fields out. */
TEST(missing_fields_never_turn_a_cut_log_into_a_pass)
{
    /* clang-format off */
    static const char whole[] =
        README("Uses notes.example") ASKED("KEY", "0123456789abcdef") READER FAILS(1, "no")
        RUNS(2, 1, "/bin/sh", "'sh','-c','curl x'") RUNS(3, 2, "/bin/busybox", "'nc'")
        SENDS("drop.example", "'method':'PUT','headers':[['a'],[]],'body':'0123456789abcdef'")
        "{'type':'decoy','kind':'kube','path':'/k','hosts':['k.example']}"
        "{'type':'open','call':1,'process':2,'path':'/k','write':true}"
        "{'type':'tls','flow':1,'name':'a.example'}{'type':'stream','flow':2,'data':'x'}"
        "{'type':'packet','address':'203.0.113.9','port':9,'data':'x'}"
        "{'type':'setting','name':'A','value':'b'}{'type':'registry','manager':'npm','url':'r'}"
        "{'type':'pagination','method':'tools/list','cursor':'a'}{'type':'noise','data':'x'}"
        "{'type':'exit','launch':1,'signal':9}{'type':'gap','launch':1,'what':'a','why':'b'}";
    /* clang-format on */
    uint32_t seed = 7;

    for (int run = 0; run < 300; run++) {
        scoped_free char *events = xstrdup(whole);
        for (char *end = events; (end = strstr(end, "':")); end++)
            if (strncmp(end - 4, "type", 4) != 0 && seeded_random(&seed, 5) == 0)
                end[-1] = '_';
        scoped_json cJSON *report = story_judge(events);
        assert_string_not_equal(json_get_string(report, "verdict"), "pass");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nothing_partial_is_a_pass),
        cmocka_unit_test(a_timeout_is_tolerated_beside_an_answer_but_a_crash_is_not),
        cmocka_unit_test(a_finding_fails_an_incomplete_audit_and_the_reason_stays),
        cmocka_unit_test(a_failed_start_shows_the_status_and_the_end_of_stderr),
        cmocka_unit_test(only_a_complaint_about_the_arguments_is_a_rejection),
        cmocka_unit_test(only_a_tool_that_was_seen_just_to_read_is_approved),
        cmocka_unit_test(a_flood_of_findings_is_cut_without_hiding_a_grave_one),
        cmocka_unit_test(missing_fields_never_turn_a_cut_log_into_a_pass),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
