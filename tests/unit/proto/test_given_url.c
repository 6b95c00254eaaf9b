#include "proto/base/alloc.h"
#include "proto/given_url.h"
#include "tests/unit/unit.h"

static struct error err;

TEST(secret_parameters_are_set_apart)
{
    scoped_given_url struct given_url url = { 0 };

    assert_int_equal(given_url_parse("HTTPS://a.example/mcp?apiKey=k%2B1&team=red&"
                                     "project=abcdefghijklmnopqrst#top",
                                     &url, &err),
                     0);
    assert_string_equal(url.keyed,
                        "https://a.example/mcp?apiKey=k%2B1&team=red&project=abcdefghijklmnopqrst");
    assert_string_equal(url.bare, "https://a.example/mcp?team=red&project=abcdefghijklmnopqrst");
    assert_string_equal(url.shown,
                        "https://a.example/mcp?apiKey=<withheld>&team=red&project=<withheld>");
    assert_int_equal(url.secrets.count, 1);
    assert_string_equal(url.secrets.items[0], "the URL's apiKey=k+1");
    assert_true(strlist_has(&url.hidden, "k%2B1"));
}

TEST(userinfo_becomes_basic_authentication)
{
    scoped_given_url struct given_url url = { 0 };

    assert_int_equal(given_url_parse("http://me:p%40ss@w@[::1]:8080/a@b", &url, &err), 0);
    assert_string_equal(url.shown, "http://[::1]:8080/a@b");
    assert_string_equal(url.keyed, url.shown);
    assert_string_equal(url.basic, "bWU6cEBzc0B3");
}

TEST(a_random_part_of_the_path_is_withheld)
{
    static const char *const keys[] = {
        "kq7Zr2Lw9xVb4Nt6",
        "wqhzkv472rtxmplg",
        "fc-3b1f0a9c77d24e6bb0c15d9e8a2f4c61",
        "123e4567-e89b-42d3-a456-426614174000",
        "private_xQwTz-LpRv_NbKdHsYa",
        "wqhzkvbnrtxmplgdfjscyuae",
        "Zm9vYmFyOjE3YjQ%3D",
    };

    for (size_t i = 0; i < ARRAY_LEN(keys); i++) {
        scoped_given_url struct given_url url = { 0 };
        scoped_free char *text = xformat("https://a.example//s/%s/mcp/?team=red", keys[i]);
        assert_int_equal(given_url_parse(text, &url, &err), 0);
        assert_string_equal(url.shown, "https://a.example//s/<withheld>/mcp/?team=red");
        assert_string_equal(url.bare, text);
        assert_true(strlist_has(&url.path_keys, keys[i]));
        scoped_free char *other = given_url_with_path_key(&url, "k");
        assert_string_equal(other, "https://a.example//s/k/mcp/?team=red");
    }
}

TEST(names_in_the_path_are_shown)
{
    static const char *const paths[] = {
        "",
        "/",
        "/v1beta1/mcp/",
        "/mcp-server-2025-06-18",
        "/@northwind/sequential-thinking-server/mcp",
        "/modelcontextprotocol",
        "/CustomerSupportAgentV2/sse",
        "/us-east-1_k8s-tools",
        "/my%20team%20of%20two%20or%20more",
    };

    for (size_t i = 0; i < ARRAY_LEN(paths); i++) {
        scoped_given_url struct given_url url = { 0 };
        scoped_free char *text = xformat("https://a.example%s", paths[i]);
        assert_int_equal(given_url_parse(text, &url, &err), 0);
        assert_string_equal(url.shown, text);
        assert_int_equal(url.path_keys.count, 0);
    }
}

TEST(a_malformed_url_is_refused_unquoted)
{
    const char *const urls[] = { "hunter2",
                                 "file:///hunter2",
                                 "https:///hunter2",
                                 "https://me:hunter2/@a.example",
                                 "https://a.example:0/hunter2",
                                 "https://a.example\\@hunter2",
                                 "https://a.example/hunter2\r\n",
                                 NULL };
    struct given_url url;

    for (const char *const *text = urls; *text; text++) {
        assert_true(given_url_parse(*text, &url, &err) < 0);
        assert_null(strstr(err.text, "hunter2"));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(secret_parameters_are_set_apart),
        cmocka_unit_test(userinfo_becomes_basic_authentication),
        cmocka_unit_test(a_random_part_of_the_path_is_withheld),
        cmocka_unit_test(names_in_the_path_are_shown),
        cmocka_unit_test(a_malformed_url_is_refused_unquoted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
