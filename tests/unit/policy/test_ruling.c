#include "tests/unit/policy/story.h"

#include "policy/batch/repeat.h"
#include "policy/batch/waivers.h"
#include "policy/report.h"
#include "policy/report/ruling.h"

#define FINDING(print, severity, tool)                                                             \
    "{'rule':'desc/injection','severity':'" severity "','tool':" tool ",'fingerprint':'" print "'" \
    "}"
#define TOOLS "'tools':[{'name':'a','approval':'auto'},{'name':'b','approval':'auto'}]"
#define REPORT(findings, more) "{'incomplete':[],'findings':[" findings "]," TOOLS more "}"

static cJSON *parsed(const char *quoted)
{
    scoped_free char *text = xstrdup(quoted);

    for (char *at = text; (at = strchr(at, '\''));)
        *at = '"';
    return json_parse_builtin(text);
}

/* The verdict and the approvals, as in "fail block auto". */
static void expect(const char *report_text, const char *policy_text, struct ruling ruling,
                   const char *expected)
{
    scoped_json cJSON *report = parsed(report_text), *policy = parsed(policy_text);
    scoped_buf struct buf outcome = { 0 };

    ruling.policy = policy;
    ruling_apply(report, &ruling);
    scoped_json cJSON *once = json_copy(report);
    ruling_apply(report, &ruling);
    ruling_apply(report, &(struct ruling){ 0 });
    assert_true(json_equal(once, report));
    buf_add_str(&outcome, json_get_string(report, "verdict"));
    json_each(tool, json_get(report, "tools"))
        buf_printf(&outcome, " %s", json_get_string(tool, "approval"));
    assert_string_equal(buf_str(&outcome), expected);
}

TEST(a_waiver_holds_through_its_last_day_and_for_its_server)
{
    const char *report = REPORT(FINDING("1", "critical", "'a'"), "");
    const char *policy = "{'waivers':[{'fingerprint':'1','expires':'2030-05-06','server':'s'}]}";

    expect(report, policy, (struct ruling){ .today = "2030-05-06", .server = "s" },
           "pass ask auto");
    expect(report, policy, (struct ruling){ .today = "2030-05-07", .server = "s" },
           "fail block auto");
    expect(report, policy, (struct ruling){ .today = "2030-05-06", .server = "t" },
           "fail block auto");
    expect(report, policy, (struct ruling){ .server = "s" }, "fail block auto");
}

TEST(approvals_follow_the_chosen_severity)
{
    const char *report = REPORT(FINDING("1", "low", "null"), "");

    expect(report, "{}", (struct ruling){ .fail_on = "low" }, "fail auto auto");
    expect(report, "{'severities':{'desc/injection':'warning'}}", (struct ruling){ 0 },
           "fail ask ask");
    expect(report, "{'severities':{'desc/injection':'critical'}}", (struct ruling){ 0 },
           "fail block block");
}

TEST(findings_that_were_left_out_still_stand)
{
    scoped_buf struct buf events = { 0 };
    scoped_json cJSON *policy = json_new_object();

    for (int i = 0; i < 201; i++)
        buf_printf(&events, LOOKS_UP("h%d.example"), i);
    scoped_json cJSON *report = story_judge(buf_str(&events));
    cJSON *waivers = json_put_array(policy, "waivers");
    json_each(finding, json_get(report, "findings"))
        json_put_string(json_put_object(waivers, NULL), "fingerprint",
                        json_get_string(finding, "fingerprint"));
    ruling_apply(report, &(struct ruling){ policy });
    assert_int_equal(json_get_int(json_get(report, "counts"), "warning", -1), 0);
    assert_int_equal(report_exit_status(report), 2);

    scoped_buf struct buf sarif = { 0 }, junit = { 0 };
    report_write(&sarif, report, REPORT_SARIF);
    report_write(&junit, report, REPORT_JUNIT);
    assert_contains(buf_str(&sarif), "can't be waived");
    assert_contains(buf_str(&junit), "failures=\"1\"");
}

TEST(a_batchs_waiver_is_unused_only_if_no_server_used_it)
{
    scoped_json cJSON *batch = parsed("{'servers':[{'report':{'unusedWaivers':[1,2,2]}},"
                                      "{'report':{'unusedWaivers':[1,3]}}]}");

    batch_gather_unused_waivers(batch);
    scoped_free char *unused = json_text(json_get(batch, "unusedWaivers"), JSON_COMPACT);
    assert_string_equal(unused, "[1]");
}

TEST(a_damaged_report_is_no_pass_in_any_format)
{
    static const char *const damaged[] = {
        "{'verdict':7,'findings':[1,{'rule':'no/such'}],'tools':[null,{'approval':'auto'}]}",
        "{'servers':[1,{'name':2,'report':[]}]}",
        "{'servers':[]}",
    };
    static const char *const signs[REPORT_FORMAT_COUNT] = {
        [REPORT_SARIF] = "\"executionSuccessful\": false",
        [REPORT_JUNIT] = "<error",
        [REPORT_MARKDOWN] = "INCOMPLETE",
        [REPORT_CLAUDE_CODE] = "\"allow\": []",
        [REPORT_CODEX] = "INCOMPLETE",
        [REPORT_GEMINI] = "INCOMPLETE",
    };

    for (size_t i = 0; i < ARRAY_LEN(damaged); i++) {
        for (enum report_format format = 0; format < REPORT_FORMAT_COUNT; format++) {
            scoped_json cJSON *report = parsed(damaged[i]);
            scoped_buf struct buf out = { 0 };
            if (!signs[format])
                continue;
            report_write(&out, report, format);
            assert_contains(buf_str(&out), signs[format]);
        }
    }
}

TEST(what_a_tool_did_in_any_repeat_counts_against_it)
{
    scoped_json cJSON *quiet =
        parsed("{'report':{'tools':[{'name':'a','approval':'auto','observed':['fetches']},"
               "{'name':'b','approval':'auto','observed':[]}]}}");
    scoped_json cJSON *busy =
        parsed("{'report':{'tools':[{'name':'a','approval':'ask','observed':['sends']},"
               "{'name':'b','approval':'auto','observed':[]}]}}");
    scoped_json cJSON *result = repeat_fold((cJSON *[]){ quiet, busy, quiet }, 3);
    scoped_json cJSON *wanted =
        parsed("[{'name':'a','approval':'ask','observed':['fetches','sends']},"
               "{'name':'b','approval':'auto','observed':[]}]");

    assert_true(json_equal(json_get(json_get(result, "report"), "tools"), wanted));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_waiver_holds_through_its_last_day_and_for_its_server),
        cmocka_unit_test(approvals_follow_the_chosen_severity),
        cmocka_unit_test(findings_that_were_left_out_still_stand),
        cmocka_unit_test(a_batchs_waiver_is_unused_only_if_no_server_used_it),
        cmocka_unit_test(a_damaged_report_is_no_pass_in_any_format),
        cmocka_unit_test(what_a_tool_did_in_any_repeat_counts_against_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
