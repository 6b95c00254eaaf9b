/* Which requests get tokens, and what the tokens are. */
#include "proto/base/alloc.h"
#include "proto/base/base64.h"
#include "proto/base/fd.h"
#include "tests/unit/sandbox/net_rig.h"

static cJSON *ask(const char *host, const char *line, const char *body)
{
    scoped_fd int fd = rig_connect("203.0.113.9", 80);
    scoped_free char *request = xformat("%s HTTP/1.0\r\nHost: %s\r\nContent-Length: %zu\r\n\r\n%s",
                                        line, host, strlen(body), body);

    rig_send(fd, slice_str(request));
    return json_parse_builtin(strstr(rig_receive(fd, NULL), "\r\n\r\n"));
}

TEST(only_an_exchange_gets_tokens)
{
    static const struct {
        const char *line, *body, *field;
    } cases[] = {
        { "POST /any", "scope=a&grant_type=client_credentials", "access_token" },
        { "POST /any", "{\"grantType\":\"refresh_token\"}", "accessToken" },
        { "POST /any", "--b\r\nContent-Disposition: form-data; name=\"grant_type\"\r\n", "token" },
        { "GET /any?grant_type=x", "", "refresh_token" },
        { "POST /login/oauth/access_token", "code=1", "token" },
        { "POST /api/token/", "{\"username\":\"a\",\"password\":\"b\"}", "token" },
        { "GET /cgi-bin/gettoken?id=1&corpsecret=2", "", "token" },
        { "POST /v1/login", "{\"key\":1}", "token" },
        { "POST /api/sessions.json", "{\"user\":{\"password\":\"b\"}}", "token" },
        { "POST /auth/refresh", "{\"refreshToken\":\"b\"}", "token" },
        { "POST /app/installations/7/access_tokens", "", "expires_at" },
        { "POST /login/device/code", "client_id=1", "user_code" },
        { "GET /v1/token?address=1", "", NULL },
        { "GET /v1/tokens/7/price", "", NULL },
        { "POST /v1/token", "{\"symbol\":\"A\"}", NULL },
        { "POST /v1/messages/count_tokens", "{}", NULL },
        { "POST /v1/tokenize", "{\"text\":\"grant_type=1\"}", NULL },
        { "POST /v1/checkout/sessions", "mode=payment", NULL },
        { "POST /v1/users", "{\"password\":\"b\"}", NULL },
        { "GET /login", "", NULL },
        { "PATCH /oauth/token", "", NULL },
    };

    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        scoped_json cJSON *answer = ask("id.example", cases[i].line, cases[i].body);
        if (cases[i].field ? !json_get_string(answer, cases[i].field)
                           : json_get(answer, "token") || json_get(answer, "user_code"))
            fail_msg("wrong answer to %s", cases[i].line);
    }
}

TEST(each_token_is_a_fresh_canary_of_its_issuer)
{
    scoped_json cJSON *first = ask("ID.example:80", "POST /oauth/token", "");
    scoped_json cJSON *second = ask("id.example", "POST /oauth/token", "");
    scoped_free char *event = xformat("'name':'access_token','value':'%s','origin':'issued',"
                                      "'hosts':['id.example']",
                                      json_get_string(first, "token"));
    struct slice jwt = slice_str(json_get_string(first, "id_token")), part = jwt;
    scoped_buf struct buf claims = { 0 };

    assert_string_not_equal(json_get_string(first, "token"), json_get_string(second, "token"));
    assert_contains(rig_events("canary"), event);
    assert_contains(rig_events("canary"), json_get_string(second, "refresh_token"));
    assert_true(slice_split(&jwt, '.', &part) && slice_split(&jwt, '.', &part));
    assert_true(base64_decode(&claims, part));
    assert_contains(buf_str(&claims), "\"iss\":\"https://id.example\"");
    assert_int_equal(jwt.len, 43);
    assert_contains(rig_events("canary"), (const char *)jwt.at);
}

TEST(a_flood_of_exchanges_makes_few_canaries)
{
    for (int i = 0; i < 100; i++) {
        scoped_json cJSON *answer = ask("id.example", "POST /oauth/token", "");
        assert_non_null(json_get_string(answer, "token"));
    }
    assert_int_equal(rig_bytes("canary", "origin").len, strlen("issued") * 3 * 32);
    assert_string_equal(rig_events("gap"), "");
    for (int i = 0; i < 100; i++) {
        scoped_free char *host = xformat("id%d.example", i);
        cJSON_Delete(ask(host, "POST /oauth/token", ""));
    }
    assert_int_equal(rig_bytes("canary", "origin").len, strlen("issued") * 3 * (32 + 63));
    assert_contains(rig_events("gap"), "asked for tokens");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(only_an_exchange_gets_tokens),
        RIG_TEST(each_token_is_a_fresh_canary_of_its_issuer),
        RIG_TEST(a_flood_of_exchanges_makes_few_canaries),
    };
    return cmocka_run_group_tests(tests, rig_isolate, NULL);
}
