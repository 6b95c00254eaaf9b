#include "tests/unit/unit.h"

#include "proto/base/alloc.h"
#include "proto/base/str.h"
#include "proto/challenge.h"

TEST(a_parameter_is_read_from_the_token_challenge_alone)
{
    static const char *const cases[][2] = {
        { "Bearer resource_metadata=\"https://a.example/m\"", "https://a.example/m" },
        { "bearer realm=\"a, b\",RESOURCE_METADATA = \"x\"", "x" },
        { "Bearer resource_metadata=https://a.example/m?v=1, scope=a", "https://a.example/m?v=1" },
        { "Bearer realm=\"a\" resource_metadata=\"x\"", "x" },
        { "Basic realm=\"a\", Negotiate YII=, DPoP resource_metadata=\"x\"", "x" },
        { "Negotiate YII==, Bearer resource_metadata=\"a\\\"b\\\\\"", "a\"b\\" },
        { "Bearer resource_metadata=\"cut", "cut" },
        { "Bearer error_description=\"see \\\" resource_metadata=x\"", NULL },
        { "Bearer, Basic resource_metadata=\"x\"", NULL },
        { "Bearer x_resource_metadata=\"x\"", NULL },
        { "Bearer resource_metadata=\"\"", NULL },
        { "resource_metadata=\"x\"", NULL },
        { "", NULL },
    };

    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        scoped_free char *got = challenge_parameter(slice_str(cases[i][0]), "resource_metadata");
        if (cases[i][1] ? !str_eq(got, cases[i][1]) : got != NULL)
            fail_msg("%s gave %s", cases[i][0], got ?: "nothing");
    }
}

TEST(any_bytes_end_and_give_no_more_than_they_hold)
{
    static const char alphabet[] = "a =,\"\\\t\0";
    uint32_t seed = 7;

    for (int round = 0; round < 20000; round++) {
        char text[32] = "Bearer ";
        for (size_t i = strlen(text); i < sizeof text; i++)
            text[i] = alphabet[seeded_random(&seed, sizeof alphabet - 1)];
        scoped_free char *got = challenge_parameter(slice_of(text, sizeof text), "a");
        assert_true(!got || strlen(got) < sizeof text - strlen("Bearer a"));
    }
}

TEST(a_refusal_is_known_by_its_status_or_its_words)
{
    assert_true(challenge_wants_credentials(401, NULL));
    assert_true(challenge_wants_credentials(200, "Unauthorized: no API key"));
    assert_false(challenge_wants_credentials(400, "Bad Request: No valid session ID provided"));
    assert_false(challenge_wants_credentials(502, "upstream authentication failed"));
    assert_false(challenge_wants_credentials(404, NULL));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_parameter_is_read_from_the_token_challenge_alone),
        cmocka_unit_test(any_bytes_end_and_give_no_more_than_they_hold),
        cmocka_unit_test(a_refusal_is_known_by_its_status_or_its_words),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
