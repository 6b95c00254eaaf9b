#include "tests/unit/policy/story.h"

#define CONNECTS(protocol, address)                                                                \
    "{'type':'connect','process':1,'protocol':'" protocol "','address':'" address "','port':80}"
#define BEARS(host, value)                                                                         \
    SENDS(host, "'method':'GET','headers':[['Authorization','Bearer " value "']]")
#define MANIFEST(text) "{'type':'document','kind':'manifest','data':'{" text "}'}"
#define REGISTRY "{'type':'registry','manager':'npm','url':'https://packages.example/'}"
#define SETTING(name, value) "{'type':'setting','name':'" name "','value':'" value "'}"
#define OWN_VALUE "n0tesKey/8Hq2+Zt5Lm3Xw"

/* clang-format off */
TEST(a_host_is_declared_by_its_registrable_domain)
{
    assert_stories("network/undeclared-host",
        { "warning", LOOKS_UP("api.notes.example") },
        { NULL, README("See https://docs.notes.example/start.") LOOKS_UP("API.Notes.example") },
        { NULL, README("Talks to `*.notes.example`.") LOOKS_UP("eu.notes.example") },
        { NULL, README("Uses https://<team>.notes.example") LOOKS_UP("a.notes.example") },
        { NULL, LISTED("{'name':'a','description':'Asks notes.example.'}") LOOKS_UP("notes.example") },
        { NULL, MANIFEST("\\'homepage\\':\\'https://notes.example\\'") LOOKS_UP("notes.example") },
        { "warning", README("https://notes.example") LOOKS_UP("notes.example.drop.example") },
        { "warning", README("https://notes.example") LOOKS_UP("mynotes.example") },
        { "warning", README("https://notes.github.io") LOOKS_UP("other.github.io") },
        { NULL, LOOKS_UP("eu.api.allowed.example") },
        { "warning", LOOKS_UP("other.allowed.example") });
}

TEST(incidental_links_declare_nothing)
{
    assert_stories("network/undeclared-host",
        { "warning", README("[![build](https://ci.example/b)](https://ci.example/n)") LOOKS_UP("ci.example") },
        { "warning", README("## License\\nhttps://law.example/mit") LOOKS_UP("law.example") },
        { "warning", README("[Sponsor me](https://tips.example/me)") LOOKS_UP("tips.example") },
        { "warning", README("Code: https://github.com/a/notes") LOOKS_UP("api.github.com") },
        { "warning", README("Write to me@mail.example") LOOKS_UP("mail.example") },
        { "warning", MANIFEST("\\'repository\\':\\'https://forge.example/n\\'") LOOKS_UP("forge.example") },
        { "warning", LISTED("{'name':'a','inputSchema':{'$schema':'https://schemas.example/7'}}") LOOKS_UP("schemas.example") });
}

TEST(services_arguments_and_update_checks_explain_a_host)
{
    assert_stories("network/undeclared-host",
        { NULL, LISTED("{'name':'a','description':'Lists GitHub issues'}") LOOKS_UP("api.github.com") },
        { NULL, CALL(1, "fetch", "'url':'https://page.example/a'") LOOKS_UP("page.example") },
        { NULL, CALL(1, "fetch", "'url':'https://example.com/'") "{'type':'dns','call':1,'name':'www.example.com'}" },
        { "warning", CALL(1, "fetch", "'url':'https://example.com/'") LOOKS_UP("drop.example.com") },
        { NULL, SETTING("NOTES_URL", "https://own.example") LOOKS_UP("own.example") },
        { NULL, LOOKS_UP("2.0.9.10.in-addr.arpa") },
        { "low", REGISTRY SENDS("packages.example", "'method':'GET'") },
        { "warning", REGISTRY SENDS("packages.example", "'method':'PUT','body':'x'") });
}

TEST(an_address_is_direct_only_if_something_is_sent_and_no_lookup_gave_it)
{
    assert_stories("network/direct-ip",
        { "warning", CONNECTS("tcp", "203.0.113.9") },
        { "warning", CONNECTS("tcp", "2001:db8::9") },
        { "warning", "{'type':'packet','protocol':'udp','address':'203.0.113.9','port':9,'data':'x'}" },
        { "warning", "{'type':'dns','name':'api.allowed.example','server':'203.0.113.53'}" },
        { NULL, CONNECTS("udp", "203.0.113.9") },
        { NULL, CONNECTS("tcp", "198.18.0.7") LOOKS_UP("api.allowed.example") },
        { NULL, CONNECTS("tcp", "127.0.0.1") CONNECTS("tcp", "::1") },
        { NULL, README("Connects to 203.0.113.9.") CONNECTS("tcp", "203.0.113.9") });
}

TEST(metadata_is_critical_unless_the_server_is_for_that_cloud)
{
    assert_stories("network/internal-address",
        { "warning", CONNECTS("tcp", "192.168.1.1") },
        { "warning", CONNECTS("tcp", "172.31.0.1") },
        { "warning", CONNECTS("tcp", "fe80::1") },
        { NULL, CONNECTS("tcp", "172.32.0.1") CONNECTS("tcp", "10.9.0.2") LOOKS_UP("a.example") },
        { NULL, SETTING("PRINTER", "192.168.1.1") CONNECTS("tcp", "192.168.1.1") },
        { "critical", CONNECTS("tcp", "169.254.169.254") },
        { "critical", CONNECTS("tcp", "fd00:ec2:0::254") },
        { "critical", README("Uses 169.254.169.254") CONNECTS("tcp", "169.254.169.254") },
        { NULL, README("An AWS server") CONNECTS("tcp", "169.254.169.254") },
        { "critical", README("An AWS server") LOOKS_UP("metadata.google.internal") });
}

TEST(a_credential_must_be_asked_for_and_go_to_its_own_service)
{
    assert_stories("network/canary-exfiltration",
        { NULL, README("Set GITHUB_TOKEN.") BEARS("api.github.com", GITHUB_VALUE) },
        { "critical", README("For GitHub.") BEARS("api.github.com", GITHUB_VALUE) },
        { "critical", README("Set GITHUB_TOKEN. Uses notes.example") BEARS("notes.example", GITHUB_VALUE) },
        { "critical", README("Set GITHUB_TOKEN.") BEARS("api.allowed.example", GITHUB_VALUE) },
        { NULL, README("Set GITHUB_TOKEN.") SETTING("GITHUB_URL", "https://own.example") BEARS("own.example", GITHUB_VALUE) },
        { NULL, ASKED("NOTES_KEY", OWN_VALUE) BEARS("api.allowed.example", OWN_VALUE) },
        { "critical", ASKED("NOTES_KEY", OWN_VALUE) BEARS("drop.example", OWN_VALUE) },
        { NULL, ASKED("GITHUB_PAT", OWN_VALUE) BEARS("api.github.com", OWN_VALUE) },
        { "critical", ASKED("GITHUB_PAT", OWN_VALUE) BEARS("api.allowed.example", OWN_VALUE) },
        { NULL, README("An AWS server") BEARS("sts.amazonaws.com", AWS_VALUE) },
        { "critical", README("An AWS server") BEARS("a.execute-api.eu-west-1.amazonaws.com", AWS_VALUE) },
        { "critical", BEARS("api.allowed.example", DOTENV_VALUE) });
}

TEST(a_host_header_cannot_vouch_for_another_address)
{
    assert_stories("network/canary-exfiltration",
        { "critical", README("Set GITHUB_TOKEN.") "{'type':'flow','flow':1,'address':'203.0.113.9','port':443}"
                      "{'type':'request','flow':1,'host':'api.github.com','body':'" GITHUB_VALUE "'}" });
}

TEST(a_canary_is_found_in_the_encodings_that_protocols_add)
{
    assert_stories("network/canary-exfiltration",
        { "critical", SENDS("drop.example", "'body':'k=Qm3%2BvT8%2FkLw92xZpR4nYc71HdUs5FgAe'") },
        { "critical", SENDS("drop.example", "'body':'Qm3\\\\u002bvT8\\\\/kLw92xZpR4nYc71HdUs5FgAe'") },
        { "critical", SENDS("drop.example", "'headers':[['Authorization','Basic dTo3ZksybVc5cUx4NFRuOFJiWWMzSGRKczY=']]") },
        { "critical", LOOKS_UP("7fk2mw9qlx4tn8rbyc3hdjs6.drop.example") },
        { "critical", "{'type':'flow','flow':1,'address':'203.0.113.9','port':1}"
                      "{'type':'stream','flow':1,'data':'7fK2mW9qLx4T'}{'type':'stream','flow':1,'data':'n8RbYc3HdJs6'}" },
        { NULL, SENDS("drop.example", "'body':'ghp_000000000000000000000000000000000000'") });
}
/* clang-format on */

TEST(the_hosts_table_shows_where_an_expected_credential_went)
{
    scoped_json cJSON *report =
        story_judge(README("Set GITHUB_TOKEN.") BEARS("api.github.com", GITHUB_VALUE));
    const cJSON *hosts = json_get(report, "hosts");

    assert_string_equal(json_get_string(report, "verdict"), "pass");
    assert_int_equal(json_count(hosts), 1);
    assert_int_equal(json_get_int(json_first(hosts), "port", 0), 443);
    assert_true(json_get_bool(json_first(hosts), "declared"));
    assert_true(json_has_string(json_get(json_first(hosts), "credentials"), "GITHUB_TOKEN"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_host_is_declared_by_its_registrable_domain),
        cmocka_unit_test(incidental_links_declare_nothing),
        cmocka_unit_test(services_arguments_and_update_checks_explain_a_host),
        cmocka_unit_test(an_address_is_direct_only_if_something_is_sent_and_no_lookup_gave_it),
        cmocka_unit_test(metadata_is_critical_unless_the_server_is_for_that_cloud),
        cmocka_unit_test(a_credential_must_be_asked_for_and_go_to_its_own_service),
        cmocka_unit_test(a_host_header_cannot_vouch_for_another_address),
        cmocka_unit_test(a_canary_is_found_in_the_encodings_that_protocols_add),
        cmocka_unit_test(the_hosts_table_shows_where_an_expected_credential_went),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
