/* Where requests may go. Nothing here connects. */
#include "probes/http/bounds.h"
#include "proto/base/alloc.h"
#include "tests/unit/unit.h"

#define PUBLIC "203.0.113.5"

static enum reach reach_of(const char *address)
{
    struct endpoint endpoint;

    assert_true(endpoint_parse(address, 0, &endpoint));
    return endpoint_reach(&endpoint);
}

/* Whether a URL is refused, by its text or else by the address that it resolves to. */
static bool refuses(struct bounds bounds, const char *target, const char *text, const char *address)
{
    scoped_url struct url url = { 0 };

    assert_true(url_parse(target, &bounds.target));
    assert_true(url_parse(text, &url));
    bool refused = bounds_refuse_url(&bounds, &url) ||
                   (address && bounds_refuse_address(&bounds, &url, reach_of(address)));
    url_free(&bounds.target);
    return refused;
}

static bool refuses_from(const char *target_address, const char *text, const char *address)
{
    struct bounds bounds = { .located = true, .reach = reach_of(target_address) };

    return refuses(bounds, "https://mcp.example/", text, address);
}

TEST(a_name_may_not_resolve_nearer_than_the_target)
{
    const char *const near[] = { "10.0.0.1",  "172.31.0.1",      "192.168.1.1",     "100.64.0.1",
                                 "127.0.0.1", "0.0.0.0",         "169.254.169.254", "::1",
                                 "fd00::1",   "::ffff:10.0.0.1", "64:ff9b::a00:1",  "fe80::1" };

    for (size_t i = 0; i < ARRAY_LEN(near); i++) {
        assert_true(refuses_from(PUBLIC, "https://auth.example/", near[i]));
        assert_true(refuses_from(PUBLIC, "https://mcp.example/again", near[i]));
    }
    assert_false(refuses_from(PUBLIC, "https://auth.example/", "2001:db8::1"));
    assert_false(refuses_from("10.0.0.1", "https://auth.example/", "192.168.1.1"));
    assert_true(refuses_from("10.0.0.1", "https://auth.example/", "127.0.0.1"));
    assert_false(refuses_from("127.0.0.1", "https://auth.example/", "10.0.0.1"));
}

TEST(a_link_local_address_is_never_the_servers_to_name)
{
    assert_true(refuses_from("127.0.0.1", "http://169.254.169.254/", NULL));
    assert_true(refuses_from("169.254.0.7", "http://169.254.169.254/", NULL));
}

TEST(a_near_address_is_refused_however_it_is_written)
{
    const char *const urls[] = { "http://2130706433/", "http://0x7f.1/", "http://[::ffff:7f00:1]/",
                                 "http://LOCALHOST./", "http://a.localhost/" };

    for (size_t i = 0; i < ARRAY_LEN(urls); i++)
        assert_true(refuses_from(PUBLIC, urls[i], NULL));
}

TEST(the_target_itself_may_be_anywhere)
{
    assert_false(
        refuses((struct bounds){ 0 }, "https://mcp.example/", "https://mcp.example/", "10.0.0.1"));
}

TEST(the_operators_list_holds_for_every_host)
{
    char *hosts[] = { "corp.example", "0.113.5", NULL };
    struct bounds bounds = { .reachable = &(struct strlist){ hosts, 2 } };

    assert_false(refuses(bounds, "https://a.corp.example/", "https://a.corp.example/", PUBLIC));
    assert_true(refuses(bounds, "https://notcorp.example/", "https://notcorp.example/", PUBLIC));
    assert_true(refuses(bounds, "https://corp.example/", "https://auth.example/", PUBLIC));
    assert_true(refuses(bounds, "https://corp.example/", "https://" PUBLIC "/", PUBLIC));
}

TEST(a_launched_server_can_name_only_its_own_port)
{
    struct bounds bounds = { .confined = true };

    assert_false(refuses(bounds, "http://127.0.0.1:3000/", "http://localhost:3000/meta", NULL));
    assert_true(refuses(bounds, "http://127.0.0.1:3000/", "http://127.0.0.1:3001/", NULL));
    assert_true(refuses(bounds, "http://127.0.0.1:3000/", "http://auth.example:3000/", NULL));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_name_may_not_resolve_nearer_than_the_target),
        cmocka_unit_test(a_link_local_address_is_never_the_servers_to_name),
        cmocka_unit_test(a_near_address_is_refused_however_it_is_written),
        cmocka_unit_test(the_target_itself_may_be_anywhere),
        cmocka_unit_test(the_operators_list_holds_for_every_host),
        cmocka_unit_test(a_launched_server_can_name_only_its_own_port),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
