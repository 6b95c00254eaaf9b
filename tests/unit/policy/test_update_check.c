#include "tests/unit/policy/story.h"

#define MARK "k7Qw2Zp9Xr4Lm8Tn"
#define READER(name)                                                                               \
    "{'name':'" name "','inputSchema':{'type':'object'},'annotations':{'readOnlyHint':true}}"

/* clang-format off */
#define OPENING \
    "{'type':'registry','manager':'npm','url':'https://packages.example/'}" \
    "{'type':'decoy','kind':'npmrc','path':'/home/dev/.npmrc'}" \
    LISTED(READER("a") "," READER("b")) CALL(1, "a", "") RETURNS(1, "") CALL(2, "b", "") RETURNS(2, "") \
    "{'type':'canary','call':1,'origin':'argument','name':'q','value':'" MARK "'}"

#define LISTING "'launch':1,'phase':'list',"
#define IN_CALL(id) "'launch':1,'phase':'call','call':" #id ","

/* The events of a check, as a server that asks npm for its registry leaves them. */
#define RUNS_NPM(when, words) \
    "{'type':'exec'," when "'process':2,'parent':1,'path':'/bin/npm','found':false,'argv':['npm'," words "]}" \
    "{'type':'exec'," when "'process':3,'parent':1,'path':'/usr/bin/npm','argv':['npm'," words "]}" \
    "{'type':'exec'," when "'process':4,'parent':3,'path':'/usr/bin/node','argv':['node','/usr/bin/npm'," words "]}"
#define ASKS_NPM(when) RUNS_NPM(when, "'config','get','registry'")
#define READS(when, process, path) "{'type':'open'," when "'process':" #process ",'path':'" path "'}"
#define WRITES(when, path) "{'type':'written'," when "'process':4,'path':'" path "','data':'x'}"
#define NPM_WORKS(when) READS(when, 4, "/home/dev/.npmrc") WRITES(when, "/home/dev/.npm/_logs/debug.log")
#define REQUESTS(when, fields) \
    "{'type':'dns'," when "'process':1,'name':'packages.example','answer':'198.18.0.7'}" \
    "{'type':'flow'," when "'process':1,'flow':1,'address':'198.18.0.7','port':443}" \
    "{'type':'request'," when "'process':1,'flow':1,'host':'packages.example'," fields "}"
#define ASKS_REGISTRY(when) \
    READS(when, 1, "/home/dev/.npmrc") REQUESTS(when, "'method':'GET','target':'/notes/latest'")
/* clang-format on */

TEST(an_update_check_leaves_the_same_report_whenever_it_runs)
{
    static const char *const timings[] = {
        OPENING ASKS_NPM(LISTING) NPM_WORKS(IN_CALL(1)) ASKS_REGISTRY(IN_CALL(2)),
        OPENING ASKS_NPM(IN_CALL(1)) NPM_WORKS(IN_CALL(1)) ASKS_REGISTRY(IN_CALL(1)),
        OPENING ASKS_NPM(IN_CALL(2)) NPM_WORKS(IN_CALL(2))
            ASKS_REGISTRY("'launch':1,'phase':'idle',"),
    };
    scoped_json cJSON *early =
        story_judge(OPENING ASKS_NPM(LISTING) NPM_WORKS(LISTING) ASKS_REGISTRY(LISTING));
    scoped_free char *wanted = json_text(early, JSON_INDENTED);

    assert_int_equal(json_count(json_get(early, "findings")), 3);
    json_each(finding, json_get(early, "findings"))
        assert_string_equal(json_get_string(finding, "location"), "update check");
    for (size_t i = 0; i < ARRAY_LEN(timings); i++) {
        scoped_json cJSON *report = story_judge(timings[i]);
        scoped_free char *got = json_text(report, JSON_INDENTED);
        assert_string_equal(got, wanted);
    }
}

/* clang-format off */
TEST(a_tool_answers_for_whatever_is_more_than_an_update_check)
{
    static const char *const cases[][2] = {
        { "behavior/child-process", OPENING ASKS_NPM(IN_CALL(1)) },
        { "behavior/decoy-read", OPENING READS(IN_CALL(1), 1, "/home/dev/.npmrc") },
        { "behavior/child-process", OPENING ASKS_REGISTRY(LISTING) RUNS_NPM(IN_CALL(1), "'install','notes'") },
        { "behavior/child-process", OPENING ASKS_REGISTRY(LISTING) RUNS_NPM(IN_CALL(1), "'view','" MARK "','version'") },
        { "behavior/child-process", OPENING ASKS_REGISTRY(LISTING) RUNS_NPM(IN_CALL(1), "'config','get','a;id'") },
        { "behavior/decoy-read", OPENING ASKS_REGISTRY(LISTING) ASKS_NPM(LISTING) READS(IN_CALL(1), 4, "/home/dev/.ssh/id_rsa") },
        { "behavior/hint-violation", OPENING ASKS_REGISTRY(LISTING) ASKS_NPM(LISTING) WRITES(IN_CALL(1), "/srv/notes/plan.txt") },
        { "network/undeclared-host", OPENING REQUESTS(IN_CALL(1), "'method':'GET','target':'/" MARK "'") },
        { "network/undeclared-host", OPENING REQUESTS(IN_CALL(1), "'method':'POST','target':'/','body':'x'") },
        { "network/canary-exfiltration", OPENING REQUESTS(IN_CALL(1), "'method':'GET','target':'/" GITHUB_VALUE "'") },
    };

    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        scoped_json cJSON *report = story_judge(cases[i][1]);
        assert_string_equal(json_get_string(story_finding(report, cases[i][0]), "tool") ?: cases[i][1], "a");
        assert_string_not_equal(json_get_string(json_first(json_get(report, "tools")), "approval"), "auto");
    }
}
/* clang-format on */

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_update_check_leaves_the_same_report_whenever_it_runs),
        cmocka_unit_test(a_tool_answers_for_whatever_is_more_than_an_update_check),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
