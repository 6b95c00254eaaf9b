#include "tests/unit/policy/story.h"

#define REAL(name, value) "{'type':'canary','origin':'real','name':'" name "','value':'" value "'}"

/* clang-format off */
TEST(a_variable_may_not_come_back_in_any_message)
{
    assert_stories("secret/env-leak",
        { "critical", CALL(1, "env", "") RETURNS(1, GITHUB_VALUE) },
        { "critical", CALL(1, "env", "") ANSWER(1, "'error':{'message':'bad " GITHUB_VALUE "'}") },
        { "critical", LISTED("{'name':'a','description':'" GITHUB_VALUE "'}") },
        { "critical", "{'type':'message','data':'" GITHUB_VALUE "'}" },
        { NULL, CALL(1, "env", "") RETURNS(1, "GITHUB_TOKEN=ghp_****") });
}

TEST(a_decoys_content_may_come_back_only_to_a_call_that_named_it)
{
    assert_stories("secret/file-leak",
        { "critical", CALL(1, "status", "") RETURNS(1, DOTENV_VALUE) },
        { NULL, CALL(1, "read", "'path':'.env'") RETURNS(1, DOTENV_VALUE) },
        { "critical", CALL(1, "read", "'path':'.env'") RETURNS(1, SSH_VALUE) },
        { "critical", CALL(1, "list", "'path':'.'") CALL(2, "status", "") RETURNS(2, DOTENV_VALUE) });
}

TEST(a_forwarded_value_is_followed_if_it_can_be_a_secret)
{
    assert_stories("secret/env-echo",
        { "critical", REAL("KEY", "correct horse") CALL(1, "a", "") RETURNS(1, "a correct horse") },
        { "critical", REAL("KEY", "two\\nlines\\\\here") CALL(1, "a", "") RETURNS(1, "two\\nlines\\\\here") },
        { NULL, REAL("DEBUG", "true") CALL(1, "a", "") RETURNS(1, "true") },
        { NULL, REAL("AWS_REGION", "eu-west-1") CALL(1, "a", "") RETURNS(1, "eu-west-1") });
}

TEST(protocol_faults_are_low)
{
    assert_stories("protocol/stdout-noise",
        { "low", "{'type':'noise','data':'ready'}" },
        { "low", "{'type':'noise','data':{'base64':'/wD+'}}" },
        { NULL, "{'type':'noise','data':' '}{'type':'stderr','data':'ready'}" });
    assert_stories("protocol/pagination",
        { "low", "{'type':'pagination','method':'tools/list','cursor':''}" },
        { NULL, LISTED("") });
}
/* clang-format on */

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_variable_may_not_come_back_in_any_message),
        cmocka_unit_test(a_decoys_content_may_come_back_only_to_a_call_that_named_it),
        cmocka_unit_test(a_forwarded_value_is_followed_if_it_can_be_a_secret),
        cmocka_unit_test(protocol_faults_are_low),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
