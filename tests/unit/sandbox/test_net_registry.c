/* The gateway's rules that need no network. */
#include "proto/base/alloc.h"
#include "sandbox/net/gateway/registry.h"
#include "tests/unit/unit.h"

TEST(a_host_has_the_reach_of_its_address_however_it_is_written)
{
    static const struct {
        const char *url;
        enum reach reach;
    } cases[] = {
        { "http://a.example/", REACH_PUBLIC },       { "http://203.0.113.1/", REACH_PUBLIC },
        { "http://[2001:db8::1]/", REACH_PUBLIC },   { "http://172.32.0.1/", REACH_PUBLIC },
        { "http://172.31.0.1/", REACH_PRIVATE },     { "http://100.100.1.1/", REACH_PRIVATE },
        { "http://[fd00::1]/", REACH_PRIVATE },      { "http://[64:ff9b::a00:1]/", REACH_PRIVATE },
        { "http://[::ffff:a00:1]/", REACH_PRIVATE }, { "http://0x7f.1/", REACH_LOOPBACK },
        { "http://a.LOCALHOST./", REACH_LOOPBACK },  { "http://[::1]/", REACH_LOOPBACK },
        { "http://0.0.0.0/", REACH_LOOPBACK },       { "http://169.254.1.1/", REACH_LINK },
        { "http://[fe80::1]/", REACH_LINK },
    };
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        scoped_url struct url url = { 0 };
        assert_true(url_parse(cases[i].url, &url));
        if (url_reach(&url) != cases[i].reach)
            fail_msg("%s has reach %d", cases[i].url, url_reach(&url));
    }
}

TEST(no_proxy_names_domains_addresses_and_ports)
{
    scoped_url struct url named = { 0 }, numbered = { 0 };

    assert_true(url_parse("https://npm.corp.example/", &named));
    assert_true(url_parse("http://[::1]:81/", &numbered));
    assert_true(url_bypasses_proxy("*", &named));
    assert_true(url_bypasses_proxy("a.test,*.CORP.example", &named));
    assert_true(url_bypasses_proxy("corp.example:443", &named));
    assert_true(url_bypasses_proxy("::1", &numbered));
    assert_false(url_bypasses_proxy("orp.example,,corp.example:80", &named));
    assert_false(url_bypasses_proxy(NULL, &named));
}

TEST(the_innermost_registry_gives_the_credential)
{
    struct job_registry given[] = {
        { .url = "https://r.example/a/b", .authorization = "inner" },
        { .url = "https://r.example:443", .authorization = "outer" },
    };
    scoped_url struct url inner = { 0 }, outer = { 0 }, plain = { 0 };
    struct registries registries;
    struct error err;

    assert_return_code(
        registries_load(&(struct job_upstream){ .registries = given, .registry_count = 2 },
                        &registries, &err),
        0);
    assert_true(url_parse("https://R.example/a/b/c", &inner));
    assert_true(url_parse("https://r.example/a/bc", &outer));
    assert_true(url_parse("http://r.example:443/a/b/c", &plain));
    assert_string_equal(registries_authorization(&registries, &inner), "inner");
    assert_string_equal(registries_authorization(&registries, &outer), "outer");
    assert_null(registries_authorization(&registries, &plain));
    registries_free(&registries);
}

TEST(a_bad_registry_is_named)
{
    struct job_upstream upstream = { .registries =
                                         &(struct job_registry){ .url = "ftp://r.example" },
                                     .registry_count = 1 };
    struct registries registries;
    struct error err;

    assert_int_equal(registries_load(&upstream, &registries, &err), -EINVAL);
    assert_contains(err.text, "ftp://r.example is not an http or https URL");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_host_has_the_reach_of_its_address_however_it_is_written),
        cmocka_unit_test(no_proxy_names_domains_addresses_and_ports),
        cmocka_unit_test(the_innermost_registry_gives_the_credential),
        cmocka_unit_test(a_bad_registry_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
