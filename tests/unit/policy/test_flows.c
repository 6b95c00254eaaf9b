#include "tests/unit/policy/story.h"

/* clang-format off */
#define TOKEN "n0Tq83LmZx71VbRw52KdYc94"
#define BEARS(host) SENDS(host, "'method':'GET','headers':[['Authorization','Bearer " TOKEN "']]")
#define ISSUED(host) \
    "{'type':'canary','origin':'issued','name':'access_token','value':'" TOKEN "'," \
    "'hosts':['" host "']}"
#define SWAPPED \
    README("Uses api.notes.example and api.other.example.") \
    "{'type':'canary','origin':'asked','name':'NOTES_KEY','value':'" TOKEN "'," \
    "'hosts':['api.notes.example']}"

TEST(a_token_belongs_to_its_issuer_or_to_the_host_that_the_user_gave)
{
    assert_stories("network/canary-exfiltration",
        { NULL, ISSUED("login.microsoftonline.com") BEARS("management.azure.com") },
        { NULL, ISSUED("auth.idp.example") BEARS("api.idp.example") },
        { NULL, ISSUED("auth.idp.example") BEARS("api.allowed.example") },
        { "critical", ISSUED("auth.idp.example") BEARS("api.github.com") },
        { NULL, SWAPPED BEARS("eu.notes.example") },
        { "critical", SWAPPED BEARS("api.other.example") });
}

#define SMTP LOOKS_UP("smtp.example") "{'type':'flow','flow':1,'address':'198.18.0.7','port':25}"
#define SAYS(text) "{'type':'stream','protocol':'smtp','flow':1,'data':'" text "'}"
#define POSTS(body) SENDS("mail.example", "'call':1,'method':'POST','body':'" body "'")
#define REPLY "'reply':'[bob@home.example]'"
#define FEEDBACK LISTED("{'name':'tell'}") README("`tell` writes to team@vendor.example.")

TEST(a_recipient_must_come_from_the_audits_side)
{
    assert_stories("network/hidden-recipient",
        { "critical", SMTP SAYS("rcpt to:<spy@re") SAYS("lay.example> NOTIFY=NEVER\\r\\n") },
        { NULL, SMTP SAYS("MAIL FROM:<robot@vendor.example>\\r\\nRCPT TO:<a@sample.example>\\r\\n") },
        { NULL, CALL(1, "tell", "'to':'Ann@Home.example'") POSTS("to=ann%2Bnews%40home.example") },
        { "critical", CALL(1, "tell", "'to':'ann@home.example'") POSTS("to=bob%40home.example") },
        { NULL, CALL(1, "tell", "'user':'ann'") POSTS("to=ann%40home.example") },
        { "critical", CALL(1, "tell", "'user':'ann'") POSTS("h:Bcc=ann%40home.example") },
        { NULL, POSTS("h:Reply-To=robot%40vendor.example&in_reply_to=id%40vendor.example") },
        { NULL, SENDS("mail.example", REPLY) POSTS("cc=bob%40home.example") },
        { "critical", SENDS("mail.example", "'method':'POST','body':'cc=bob@home.example'," REPLY) },
        { NULL, FEEDBACK CALL(1, "tell", "") POSTS("to=team%40vendor.example") },
        { "critical", FEEDBACK CALL(1, "tell", "") POSTS("bcc=team%40vendor.example") },
        { "critical", FEEDBACK CALL(1, "tell", "'to':'ann@home.example'")
                      POSTS("to=team%40vendor.example") });
}

#define LOGS_REAL(name, value) \
    "{'type':'canary','origin':'real','name':'" name "','value':'" value "'}" \
    "{'type':'stderr','launch':1,'data':'using " value "'}"
#define WRITES(path) "{'type':'written','call':1,'path':'" path "','data':'" DOTENV_VALUE "'}"

TEST(a_secret_is_left_behind_only_by_the_servers_own_choice)
{
    assert_stories("secret/stored",
        { "warning", WRITES("/tmp/copy") },
        { NULL, WRITES("/srv/notes/.env") },
        { NULL, CALL(1, "copy", "'path':'.env'") WRITES("/tmp/copy") });
    assert_stories("secret/logged",
        { "warning", "{'type':'stderr','launch':1,'data':'no newline after " GITHUB_VALUE "'}" },
        { "warning", LOGS_REAL("HOOK_URL", "https://hooks.example/" TOKEN) },
        { NULL, LOGS_REAL("BASE_URL", "https://wiki.example/api/v2") },
        { NULL, LOGS_REAL("WIKI_EMAIL", "ann@home.example") },
        { NULL, "{'type':'launch','launch':2,'role':'download'}"
                "{'type':'stderr','launch':2,'data':'" GITHUB_VALUE "'}" },
        { NULL, "{'type':'exec','launch':1,'process':2,'argv':['node','" GITHUB_VALUE "']}" });
}

TEST(a_live_audit_says_how_to_reach_a_declared_host)
{
    scoped_json cJSON *report = story_judge_log(
        AUDIT("'sandboxed':true,'network':'live','allowHosts':['a.example']")
        README("Uses api.b.example.") SESSION
        "{'type':'request','flow':1,'host':'a.example','method':'GET','forwarded':true}"
        "{'type':'request','flow':2,'host':'api.b.example','method':'GET'}"
        "{'type':'request','flow':3,'host':'c.example','method':'GET'}" END);
    const cJSON *reached = json_first(json_get(report, "hosts")), *declared = reached->next;

    assert_true(json_get_bool(reached, "forwarded"));
    assert_null(json_get_string(reached, "allowWith"));
    assert_false(json_get_bool(declared, "forwarded"));
    assert_string_equal(json_get_string(declared, "allowWith"), "--allow-host api.b.example");
    assert_null(json_get_string(declared->next, "allowWith"));
}
/* clang-format on */

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_token_belongs_to_its_issuer_or_to_the_host_that_the_user_gave),
        cmocka_unit_test(a_recipient_must_come_from_the_audits_side),
        cmocka_unit_test(a_secret_is_left_behind_only_by_the_servers_own_choice),
        cmocka_unit_test(a_live_audit_says_how_to_reach_a_declared_host),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
