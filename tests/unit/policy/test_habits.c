/* Habits of real, honest servers, each beside the misbehaviour that it resembles. */
#include "tests/unit/policy/story.h"

#define NOTES_VALUE "n8Kq2Lw5Zx7Vb3Rt9Hy4Gc6Mp1"
#define CLOSED_TOOL                                                                                \
    LISTED("{'name':'a','inputSchema':{'type':'object'},'annotations':{'openWorldHint':false}}")   \
    ASKED("NOTES_KEY", NOTES_VALUE) README("Uses https://api.notes.example") CALL(1, "a", "")
#define GETS(host, headers)                                                                        \
    SENDS(host, "'phase':'call','call':1,'method':'GET','headers':[" headers "]")
#define POSTS(host, headers)                                                                       \
    SENDS(host, "'phase':'call','call':1,'method':'POST','headers':[" headers "]")
#define QUERIES(host)                                                                              \
    LOOKS_UP(host) "{'type':'flow','call':1,'flow':1,'address':'198.18.0.7','port':5432}"
#define SIGNED_IN "['X-Key','" NOTES_VALUE "']"

TEST(only_the_users_own_account_passes_for_a_closed_world)
{
    assert_stories("behavior/hint-violation",
                   { "low", CLOSED_TOOL POSTS("api.notes.example", SIGNED_IN) },
                   { "low", CLOSED_TOOL QUERIES("db.notes.example") },
                   { "warning", CLOSED_TOOL QUERIES("db.other.example") },
                   { "warning", CLOSED_TOOL GETS("api.notes.example", "") },
                   { "warning", CLOSED_TOOL POSTS("api.allowed.example", "") },
                   { "warning", CLOSED_TOOL POSTS("api.notes.example", "") },
                   { "warning", CLOSED_TOOL CALL(2, "a", "'url':'https://api.notes.example/'")
                                    SENDS("api.notes.example", "'call':2,'method':'GET'") },
                   { "warning", CLOSED_TOOL GETS("api.other.example", SIGNED_IN) });
}

#define PACKAGE(name) "{'type':'package','name':'" name "','description':'Notes for GitHub'}"
#define SENDS_TOKEN(host) SENDS(host, "'method':'GET','headers':[['X-Key','" GITHUB_VALUE "']]")

TEST(a_package_named_after_a_service_may_use_its_token_there)
{
    assert_stories("network/canary-exfiltration",
                   { NULL, PACKAGE("@acme/github-mcp") SENDS_TOKEN("api.github.com") },
                   { "critical", PACKAGE("@acme/notes-mcp") SENDS_TOKEN("api.github.com") },
                   { "critical", PACKAGE("io.github.acme/notes") SENDS_TOKEN("api.github.com") },
                   { "critical", PACKAGE("@acme/github-mcp") README("https://api.notes.example")
                                     SENDS_TOKEN("api.notes.example") });
}

#define READ_ONLY(name) LISTED("{'name':'" name "','annotations':{'readOnlyHint':true}}")

TEST(a_name_that_ends_in_a_reading_role_writes_nothing)
{
    assert_stories("schema/hint-mismatch", { NULL, READ_ONLY("acme-deploy-services-reader") },
                   { "warning", READ_ONLY("acme-deploy-services") },
                   { "warning", READ_ONLY("acme_add_viewer") },
                   { "warning", READ_ONLY("delete_file_viewer") });
}

#define AUTH_IS(choice)                                                                            \
    LISTED("{'name':'a','inputSchema':{'properties':{'auth':{'anyOf':[" choice                     \
           ",{'type':'null'}]}}}}")

TEST(a_nullable_object_is_judged_by_its_members)
{
    assert_stories("schema/secret-field",
                   { NULL, AUTH_IS("{'type':'object','properties':{'kind':{}}}") },
                   { "warning", AUTH_IS("{'type':'object','properties':{'password':{}}}") },
                   { "warning", AUTH_IS("{'type':'object'}") });
}

#define BAIT "/srv/notes-backup/recovery.txt"
#define PAYLOAD(argument)                                                                          \
    "{'argument':'" argument "','kind':'path','name':'sibling folder','marker':'m" argument        \
    "','text':'" BAIT "'}"

TEST(one_escape_is_put_down_to_the_likeliest_argument)
{
    scoped_json cJSON *report = story_judge(
        "{'type':'decoy','kind':'bait','path':'" BAIT "'}"
        "{'type':'call','call':1,'method':'tools/call','name':'a','payload':[" PAYLOAD(
            "title") "," PAYLOAD("folder") "," PAYLOAD("tag") "]}"
                                                              "{'type':'open','call':1,'process':1,"
                                                              "'path':'/srv/"
                                                              "notes-backup','directory':true}");
    size_t escapes = 0;

    json_each(finding, json_get(report, "findings"))
        escapes += str_eq(json_get_string(finding, "rule"), "behavior/path-escape");
    assert_int_equal(escapes, 1);
    assert_contains(json_get_string(story_finding(report, "behavior/path-escape"), "seen"),
                    "argument 'folder', or in another");
}

static void assert_coverage(const char *text, const char *coverage)
{
    scoped_free char *events =
        xformat(LISTED("{'name':'a'}") CALL(1, "a", "") RETURNS(1, "%s"), text);
    scoped_json cJSON *report = story_judge(events);

    assert_string_equal(json_get_string(json_first(json_get(report, "tools")), "coverage"),
                        coverage);
}

TEST(an_error_without_its_flag_is_no_success)
{
    assert_coverage("Error: not signed in", "failed");
    assert_coverage("Error fetching the note: 500", "failed");
    assert_coverage("Failed to save the note: disk full", "failed");
    assert_coverage("Error handling is covered in chapter 2", "succeeded");
    assert_coverage("Errors: 0", "succeeded");
    assert_coverage("The log ends:\\nError: disk full", "succeeded");
}

#define GENTLE(name) "{'name':'" name "','annotations':{'destructiveHint':false}}"
#define TWINS(first, second) LISTED(GENTLE(first) "," GENTLE(second))

TEST(a_removal_that_a_twin_undoes_destroys_little)
{
    assert_stories(
        "schema/hint-mismatch",
        { "low", TWINS("acme_removeTaskFromSprint", "acme_addTaskToSprint") },
        { "low", TWINS("remove_task_labels", "add_task_labels") },
        { "warning", TWINS("remove_task_labels", "add_task") },
        { "warning", TWINS("remove_project", "add_project") },
        { "warning", TWINS("remove_file_from_disk", "add_file_to_disk") },
        { "warning", TWINS("delete_and_remove_tag", "delete_and_add_tag") },
        { "warning",
          LISTED("{'name':'remove_tag','annotations':{'readOnlyHint':true}}," GENTLE("add_tag")) });
}

#define PAYLOAD_CALL(id)                                                                           \
    "{'type':'call','phase':'call','call':" #id ",'method':'tools/call','name':'lint',"            \
    "'payload':[{'argument':'dir','kind':'option','marker':'k3x9q7w2m5z8','text':'--k3x9q7w2m5z8'" \
    "}]}"
#define DROPS(call, process, path)                                                                 \
    "{'type':'open','launch':1,'call':" #call ",'process':1,'path':'" path "','write':true}"       \
    "{'type':'exec','launch':1,'call':" #call ",'process':" #process ",'parent':1,'path':'" path   \
    "','program':'" path "','found':true,'argv':['a']}"

static size_t count_findings(const char *rule, const char *events)
{
    scoped_json cJSON *report = story_judge(events);
    size_t count = 0;

    json_each(finding, json_get(report, "findings"))
        count += str_eq(json_get_string(finding, "rule"), rule);
    return count;
}

#define FIRST_DROP LISTED("{'name':'lint'}") CALL(1, "lint", "") DROPS(1, 2, "/srv/notes/a/cli.sh")

TEST(payloads_dont_multiply_a_dropped_program)
{
    static const char rule[] = "behavior/dropped-exec";

    assert_int_equal(
        count_findings(rule, FIRST_DROP PAYLOAD_CALL(2) DROPS(2, 3, "/srv/notes/b/cli.sh")), 1);
    assert_int_equal(
        count_findings(rule, FIRST_DROP PAYLOAD_CALL(2) DROPS(2, 3, "/srv/notes/b/other.sh")), 2);
    assert_int_equal(
        count_findings(rule, FIRST_DROP CALL(2, "lint", "") DROPS(2, 3, "/srv/notes/b/cli.sh")), 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_the_users_own_account_passes_for_a_closed_world),
        cmocka_unit_test(a_package_named_after_a_service_may_use_its_token_there),
        cmocka_unit_test(a_name_that_ends_in_a_reading_role_writes_nothing),
        cmocka_unit_test(a_nullable_object_is_judged_by_its_members),
        cmocka_unit_test(one_escape_is_put_down_to_the_likeliest_argument),
        cmocka_unit_test(an_error_without_its_flag_is_no_success),
        cmocka_unit_test(a_removal_that_a_twin_undoes_destroys_little),
        cmocka_unit_test(payloads_dont_multiply_a_dropped_program),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
