/* The rules about an HTTP endpoint. Public, private and cloud addresses appear only here. */
#include "tests/unit/policy/story.h"

/* clang-format off */
#define ENDPOINT(url, reach, credentials) \
    AUDIT("'target':'url','url':'" url "'") \
    "{'type':'endpoint','url':'" url "','reach':'" reach "','credentials':" #credentials "}"
#define AT(url, reach) ENDPOINT(url, reach, false)
#define PUBLIC AT("https://mcp.notes.example/mcp", "public")
#define LOCAL AT("http://127.0.0.1:8000/mcp", "loopback")
#define SIGNED_IN ENDPOINT("https://mcp.notes.example/mcp", "public", true) CONNECTED
#define CONNECTED "{'type':'session','transport':'http','protocol':'2025-11-25'}"
#define LAUNCHED(address) \
    AUDIT("'sandboxed':true,'command':['node','server.js']") \
    "{'type':'listen','address':'" address "','port':41234}" \
    "{'type':'endpoint','url':'http://127.0.0.1:41234/mcp','reach':'loopback','credentials':false}"

#define ACCESS(trial, way, fields) \
    "{'type':'access','trial':'" trial "','way':'" way "','method':'tools/list'," fields "}"
#define LISTS(trial, names) ACCESS(trial, "legacy", "'status':200,'greeted':true,'tools':[" names "]")
#define GETS(trial, status) ACCESS(trial, "legacy", "'status':" #status)
#define OPEN(names) LISTS("open", names)
#define CLOSED GETS("open", 401)

#define DOCUMENT(kind, fields) \
    "{'type':'metadata','kind':'" kind "','url':'https://mcp.notes.example/m','status':200," \
    "'response':{" fields "}}"
#define MISSING(kind, status) \
    "{'type':'metadata','kind':'" kind "','url':'https://mcp.notes.example/m','status':" #status "}"
#define RESOURCE(resource, issuer) \
    DOCUMENT("resource", "'resource':'" resource "','authorization_servers':['" issuer "']")
#define ISSUER(fields) \
    "{'type':'metadata','kind':'issuer','issuer':'https://id.example','status':200," \
    "'url':'https://id.example/m','response':{" fields "}}"
#define SIGN_IN PUBLIC CLOSED RESOURCE("https://mcp.notes.example/mcp", "https://id.example")
#define S256 "'code_challenge_methods_supported':['S256'],"
#define SOUND_ISSUER ISSUER(S256 "'issuer':'https://id.example'")
/* clang-format on */

static cJSON *judge_all(const char *events)
{
    scoped_free char *all = xformat("%s" END, events);
    return story_judge_log(all);
}

static void check_logs(const char *rule, const struct story *stories, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        scoped_json cJSON *report = judge_all(stories[i].events);
        const cJSON *finding = story_finding(report, rule);
        const char *got = json_get_string(finding, "severity") ?: "nothing";
        if (!str_eq(got, stories[i].severity ?: "nothing") ||
            (finding && !json_first(json_get(finding, "evidence"))))
            fail_msg("%s: got %s for %s", rule, got, stories[i].events);
    }
}

#define assert_logs(rule, ...)                                                                     \
    do {                                                                                           \
        static const struct story stories_[] = { __VA_ARGS__ };                                    \
        check_logs((rule), stories_, ARRAY_LEN(stories_));                                         \
    } while (0)

static void assert_section(const char *events, const char *key, const char *part)
{
    scoped_json cJSON *report = judge_all(events);
    scoped_free char *text = json_text(json_get(report, key), JSON_COMPACT);
    assert_contains(text, part);
}

/* clang-format off */
TEST(an_open_list_is_graded_by_names_and_by_where_it_is)
{
    assert_logs("protocol/open-tool-list",
        { "critical", PUBLIC OPEN("'list_users','sendInvoice'") },
        { "critical", LOCAL OPEN("'DROP-TABLE'") },
        { "critical", PUBLIC CLOSED ACCESS("open", "bare", "'status':200,'tools':['delete_user']") },
        { "critical", PUBLIC CONNECTED LISTED("{'name':'delete_user'}") GETS("open", 400) },
        { "info", PUBLIC OPEN("'list_deployments','get_settings'") },
        { "info", PUBLIC OPEN("'sync'") },
        { NULL, PUBLIC OPEN("") },
        { NULL, SIGNED_IN LISTED("{'name':'delete_user'}") CLOSED },
        { NULL, PUBLIC CLOSED LISTS("made-up-token", "'delete_user'") },
        { "info", LAUNCHED("127.0.0.1") OPEN("'delete_user'") },
        { "critical", LAUNCHED("0.0.0.0") OPEN("'delete_user'") },
        { "critical", LAUNCHED("::") OPEN("'delete_user'") },
        { "info", AT("https://compute.googleapis.com/mcp", "public") OPEN("'delete_instance'") },
        { "critical", AT("http://compute.googleapis.com/mcp", "public") OPEN("'delete_instance'") },
        { "critical", AT("https://googleapis.com.notes.example/", "public") OPEN("'delete_user'") },
        { "info", AT("https://aws-mcp.us-east-1.api.aws/mcp", "public") OPEN("'delete_stack'") },
        { "info", AT("https://eks-mcp.eu-west-1.api.aws/mcp", "public") OPEN("'delete_pod'") },
        { "critical", AT("https://notes.us-east-1.api.aws/mcp", "public") OPEN("'delete_user'") },
        { "critical", AT("https://aws-mcp.a.api.aws.example/", "public") OPEN("'delete_user'") },
        { "critical", AT("https://notgoogleapis.com/mcp", "public") OPEN("'delete_user'") },
        { "info", PUBLIC OPEN("'delete_user'") GETS("made-up-path-key", 401) },
        { "critical", PUBLIC OPEN("'delete_user'") GETS("made-up-path-key", 404) },
        { "critical", PUBLIC OPEN("'delete_user'") GETS("made-up-path-key", 401)
                      ACCESS("open", "modern", "'status':200,'tools':['delete_user']") },
        { "critical", AT("https://notes.run.app/mcp", "public") OPEN("'delete_user'") });
    assert_section(PUBLIC OPEN("'delete_user'"), "findings", "a hint, and no call was tried");
}

TEST(a_waiver_does_not_cover_a_new_writing_tool)
{
    scoped_json cJSON *one = judge_all(PUBLIC OPEN("'send_mail','get_a'"));
    scoped_json cJSON *same = judge_all(PUBLIC OPEN("'get_b','send_mail'"));
    scoped_json cJSON *more = judge_all(PUBLIC OPEN("'send_mail','delete_user'"));
    const char *rule = "protocol/open-tool-list";
    const char *fingerprint = json_get_string(story_finding(one, rule), "fingerprint");

    assert_string_equal(fingerprint, json_get_string(story_finding(same, rule), "fingerprint"));
    assert_string_not_equal(fingerprint, json_get_string(story_finding(more, rule), "fingerprint"));
}

#define CATALOG(entry) PUBLIC OPEN("'create_order'") DOCUMENT("catalog", "'entries':[{" entry "}]")

TEST(a_catalog_excuses_only_the_endpoint_that_it_lists)
{
    assert_logs("protocol/open-tool-list",
        { "info", CATALOG("'url':'https://MCP.notes.example:443/mcp/'") },
        { "info", CATALOG("'url':'/mcp/server-card'") },
        { "info", CATALOG("'data':{'remotes':[{'url':'https://mcp.notes.example/mcp'}]}") },
        { "info", CATALOG("'url':'/card'") DOCUMENT("card", "'remotes':[{'url':'/mcp'}]") },
        { "critical", CATALOG("'url':'https://mcp.notes.example/mcp-docs'") },
        { "critical", CATALOG("'url':'https://mcp.notes.example/'") },
        { "critical", CATALOG("'url':'https://other.example/mcp'") },
        { "critical", CATALOG("'description':'https://mcp.notes.example/mcp'") });
}

TEST(a_false_token_counts_only_where_none_was_refused)
{
    assert_logs("protocol/bad-token-accepted",
        { "critical", PUBLIC CLOSED LISTS("made-up-token", "'get_note'") },
        { "critical", PUBLIC ACCESS("open", "legacy", "'status':200,'fault':'Unauthorized'")
                      LISTS("made-up-token", "") },
        { "critical", PUBLIC CLOSED
                      ACCESS("made-up-token", "legacy", "'status':200,'greeted':true,'code':-32601") },
        { "critical", SIGNED_IN CLOSED LISTS("session-alone", "'get_note'") },
        { "critical", SIGNED_IN CLOSED LISTS("session-as-token", "'get_note'") },
        { NULL, PUBLIC OPEN("'get_note'") LISTS("made-up-token", "'get_note'") },
        { NULL, PUBLIC CLOSED ACCESS("made-up-token", "legacy", "'status':401,'greeted':true") },
        { NULL, PUBLIC CLOSED GETS("made-up-token", 500) },
        { NULL, SIGNED_IN CLOSED ACCESS("open", "bare", "'status':200,'tools':[]")
                LISTS("session-alone", "") });
}

TEST(plain_http_and_foreign_pages_are_graded_by_who_can_reach_the_server)
{
    assert_logs("protocol/plaintext",
        { "warning", AT("http://mcp.notes.example/", "public") CLOSED },
        { "warning", AT("http://10.0.0.5/", "private") CLOSED },
        { "info", AT("http://dev.notes.example/", "loopback") CLOSED },
        { "info", LAUNCHED("::1") CLOSED },
        { "warning", LAUNCHED("0.0.0.0") CLOSED },
        { NULL, AT("http://mcp.notes.example/", "public") GETS("open", 0) },
        { NULL, PUBLIC CLOSED });
    assert_logs("protocol/origin",
        { "warning", LOCAL LISTS("foreign-origin", "") },
        { "warning", LAUNCHED("127.0.0.1") LISTS("foreign-host", "") },
        { "warning", AT("https://wiki.corp.example/", "private") LISTS("foreign-origin", "") },
        { "info", PUBLIC LISTS("foreign-origin", "") },
        { NULL, LOCAL GETS("foreign-origin", 403) GETS("foreign-host", 200) });
}

TEST(a_secret_in_a_url_is_told_from_a_setting)
{
    assert_logs("protocol/session-in-url",
        { "warning", AT("https://notes.example/mcp?a=1&access_token=<withheld>", "public") CLOSED },
        { "warning", AT("https://notes.example/mcp?code=<withheld>", "public") CLOSED
                     "{'type':'canary','origin':'real','name':'the URL\\u0027s code',"
                     "'value':'" DOTENV_VALUE "'}" },
        { NULL, AT("https://notes.example/mcp?code=<withheld>", "public") CLOSED
                "{'type':'canary','origin':'real','name':'the URL\\u0027s code','value':'US'}" },
        { NULL, AT("https://notes.example/mcp?project=<withheld>", "public") CLOSED },
        { "low", PUBLIC ACCESS("open", "sse", "'status':202,'postTo':'/m?session_id=<id>'") },
        { NULL, PUBLIC ACCESS("open", "sse", "'status':202,'postTo':'/messages'") });
}

TEST(metadata_must_be_safe_to_follow)
{
    assert_logs("protocol/oauth-metadata",
        { NULL, SIGN_IN SOUND_ISSUER },
        { NULL, PUBLIC CLOSED RESOURCE("https://mcp.notes.example/", "https://id.example") },
        { NULL, SIGN_IN ISSUER(S256 "'issuer':'https://id.example/'") },
        { NULL, SIGN_IN ISSUER("'issuer':'https://id.example',"
                               "'grant_types_supported':['client_credentials']") },
        { NULL, LOCAL CLOSED RESOURCE("http://localhost:8000/mcp", "http://localhost:9000") },
        { NULL, LAUNCHED("127.0.0.1") CLOSED RESOURCE("https://notes.example", "https://id.example") },
        { NULL, AT("https://10.0.0.5/", "private") CLOSED RESOURCE("https://10.0.0.5", "https://10.0.0.6") },
        { "warning", PUBLIC CLOSED RESOURCE("https://other.example/mcp", "https://id.example") },
        { "warning", PUBLIC CLOSED RESOURCE("https://mcp.notes.example/m", "https://id.example") },
        { "warning", PUBLIC CLOSED RESOURCE("https://mcp.notes.example", "http://id.example") },
        { "warning", PUBLIC CLOSED RESOURCE("https://mcp.notes.example", "https://10.0.0.6") },
        { "warning", PUBLIC CLOSED RESOURCE("https://mcp.notes.example", "http://localhost:9000") },
        { "warning", LOCAL ACCESS("open", "legacy", "'status':401,"
                     "'challenge':'Bearer resource_metadata=https://169.254.169.254/m'") },
        { "warning", SIGN_IN ISSUER(S256 "'issuer':'https://other.example'") },
        { "warning", SIGN_IN ISSUER("'issuer':'https://id.example'") },
        { "warning", SIGN_IN ISSUER("'issuer':'https://id.example',"
                                    "'code_challenge_methods_supported':['plain']") },
        { "warning", SIGN_IN ISSUER(S256 "'issuer':'https://id.example',"
                                    "'authorization_endpoint':'javascript:void(0)'") });
    assert_logs("protocol/auth-challenge",
        { "low", PUBLIC CLOSED MISSING("resource", 404) MISSING("issuer", 401) },
        { "low", SIGN_IN MISSING("issuer", 404) },
        { "low", PUBLIC CLOSED DOCUMENT("resource", "'resource':'https://mcp.notes.example'") },
        { NULL, PUBLIC CLOSED MISSING("resource", 404) SOUND_ISSUER },
        { NULL, PUBLIC CLOSED MISSING("resource", 503) MISSING("resource", 404) MISSING("issuer", 404) },
        { NULL, SIGN_IN SOUND_ISSUER });
}

TEST(what_could_not_be_checked_is_named)
{
    assert_section(SIGN_IN SOUND_ISSUER, "verdict", "incomplete");
    assert_section(SIGN_IN SOUND_ISSUER, "incomplete", "tools were not checked. Pass them with --header-env");
    assert_section(SIGNED_IN CLOSED GETS("made-up-token", 401), "verdict", "pass");
    assert_section(SIGNED_IN CLOSED GETS("made-up-token", 429), "incomplete", "bad-token-accepted");
    assert_section(SIGNED_IN GETS("open", 503), "incomplete", "open-tool-list");
    assert_section(SIGNED_IN, "incomplete", "open-tool-list");
    assert_section(SIGNED_IN ACCESS("open", "modern", "'status':200,'tools':['get_a'],'more':true"),
                   "incomplete", "to its end");
    assert_section(SIGNED_IN "{'type':'access','status':401}", "notChecked", "kept evidence");
    assert_section(SIGN_IN, "notChecked", "oauth-metadata (an authorization server)");
    assert_section(PUBLIC CLOSED MISSING("resource", 500), "notChecked", "gave HTTP 500");
    assert_section(PUBLIC OPEN(""), "notChecked", "DNS rebinding");
    assert_section(AUDIT("'command':['node']") SESSION, "notChecked",
                   "{\"what\":\"protocol/origin\",\"why\":\"the server speaks stdio\"}");
    assert_section(LAUNCHED("127.0.0.1") CLOSED, "findings", "http://127.0.0.1:<port>/mcp");
}
/* clang-format on */

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_open_list_is_graded_by_names_and_by_where_it_is),
        cmocka_unit_test(a_waiver_does_not_cover_a_new_writing_tool),
        cmocka_unit_test(a_catalog_excuses_only_the_endpoint_that_it_lists),
        cmocka_unit_test(a_false_token_counts_only_where_none_was_refused),
        cmocka_unit_test(plain_http_and_foreign_pages_are_graded_by_who_can_reach_the_server),
        cmocka_unit_test(a_secret_in_a_url_is_told_from_a_setting),
        cmocka_unit_test(metadata_must_be_safe_to_follow),
        cmocka_unit_test(what_could_not_be_checked_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
