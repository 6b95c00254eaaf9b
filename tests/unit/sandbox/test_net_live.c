/* The live gateway's rules that need no network. */
#include "proto/base/alloc.h"
#include "sandbox/net/live/permit.h"
#include "sandbox/net/live/vault.h"
#include "tests/unit/unit.h"

TEST(only_a_host_named_exactly_may_be_near)
{
    static const struct {
        const char *host;
        enum permit permit;
    } cases[] = {
        { "notes.example", PERMIT_ANY },      { "api.notes.example", PERMIT_PUBLIC },
        { "xnotes.example", PERMIT_NONE },    { "notes.example.test", PERMIT_NONE },
        { "a/b.notes.example", PERMIT_NONE }, { "login.example", PERMIT_ANY },
        { "a.login.example", PERMIT_NONE },   { "[2001:db8::1]", PERMIT_ANY },
        { "203.0.113.7", PERMIT_NONE },
    };
    struct job job = {
        .allow_hosts = { (char *[]){ "notes.example", "2001:db8:0::1", "113.7", NULL }, 3 },
        .secrets = { (char *[]){ "TOKEN@login.example", NULL }, 1 },
    };

    for (size_t i = 0; i < ARRAY_LEN(cases); i++)
        if (permit_for(&job, cases[i].host) != cases[i].permit)
            fail_msg("%s has permit %d", cases[i].host, permit_for(&job, cases[i].host));
    for (enum reach reach = REACH_PUBLIC; reach <= REACH_LINK; reach++) {
        assert_true(permit_reaches(PERMIT_ANY, reach));
        assert_int_equal(permit_reaches(PERMIT_PUBLIC, reach), reach == REACH_PUBLIC);
        assert_false(permit_reaches(PERMIT_NONE, reach));
    }
}

TEST(headers_that_upstream_stores_are_no_authentication)
{
    assert_true(permit_is_authentication("PRIVATE-TOKEN"));
    assert_true(permit_is_authentication("Ocp-Apim-Subscription-Key"));
    assert_false(permit_is_authentication("Idempotency-Key"));
    assert_false(permit_is_authentication("X-Amz-Meta-Token"));
    assert_false(permit_is_authentication("User-Agent"));
    assert_false(permit_header("X-Note", "a\r\nHost: b"));
}

TEST(an_overlapping_match_leaves_no_part_of_a_secret)
{
    scoped_swaps struct swaps swaps = { 0 };
    scoped_buf struct buf text = { 0 };

    (void)swaps_add(&swaps, "prefix-s", "A");
    (void)swaps_add(&swaps, "s3/cr&t", "B");
    buf_add_str(&text, "prefix-s3/cr&t s3&#x2F;cr&amp;t %733%252fcr%26t s3/cr");
    assert_true(swaps_apply(&swaps, &text));
    assert_string_equal(buf_str(&text), "AB B B s3/cr");
}

TEST(issued_tokens_are_hidden_and_a_cursor_is_none)
{
    static struct job job;
    static struct vault vault = { .job = &job };
    scoped_url struct url url = { 0 };
    scoped_json cJSON *issued = json_new_array();
    scoped_buf struct buf text = { 0 };

    assert_true(url_parse("https://notes.example/authors", &url));
    assert_true(vault_adopt(&vault, &url, slice_str("{\"token\": \"page-two-cursor\"}"), issued));
    buf_add_str(&text, "scope=read&refresh_token=from%2Fupstream");
    assert_true(vault_adopt(&vault, &url, buf_slice(&text), issued));
    assert_int_equal(json_count(issued), 1);
    vault_hide(&vault, &(struct swaps){ 0 }, &text);
    assert_string_equal(strrchr(buf_str(&text), '=') + 1,
                        json_get_string(json_first(issued), "value"));

    buf_truncate(&text, 0);
    buf_add_str(&text, "{\"idToken\": \"eyJh.eyJi.signature-0123456789-0123456789-0123\"}");
    assert_true(vault_adopt(&vault, &url, buf_slice(&text), issued));
    vault_hide(&vault, &(struct swaps){ 0 }, &text);
    assert_contains(buf_str(&text), "eyJh.eyJi.");
    assert_null(strstr(buf_str(&text), "signature"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_a_host_named_exactly_may_be_near),
        cmocka_unit_test(headers_that_upstream_stores_are_no_authentication),
        cmocka_unit_test(an_overlapping_match_leaves_no_part_of_a_secret),
        cmocka_unit_test(issued_tokens_are_hidden_and_a_cursor_is_none),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
