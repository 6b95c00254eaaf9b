#include "sandbox/net/answers/tokens.h"

#include <time.h>

#include "proto/base/alloc.h"
#include "proto/base/base64.h"
#include "sandbox/decoys/canary.h"

/* Every canary slows the search. Past the first bound an issuer repeats its last tokens. */
#define MAX_FRESH_EXCHANGES 32
#define MAX_ISSUERS 64
#define LIFETIME_S 3600

static char *new_token(struct sink *sink, const char *name, const char *shape, const char *issuer)
{
    char *value = canary_from_shape(shape);

    canary_record(sink->log, name, value, "issued", NULL, issuer);
    return value;
}

static void add_jwt_part(struct buf *out, const cJSON *part)
{
    scoped_free char *text = json_text(part, JSON_COMPACT);
    scoped_buf struct buf digits = { 0 };

    base64_encode(&digits, slice_str(text));
    for (const char *at = buf_str(&digits); *at && *at != '='; at++)
        buf_add_char(out, (char)(*at == '+' ? '-' : *at == '/' ? '_' : *at));
    buf_add_char(out, '.');
}

/* Only the signature is the canary: the rest is no secret, and is much the same in every JWT. */
static char *new_id_token(struct sink *sink, const char *issuer, time_t now)
{
    scoped_json cJSON *header = json_new_object(), *claims = json_new_object();
    scoped_free char *url = xformat("https://%s", issuer);
    scoped_free char *signature = new_token(sink, "id_token", "{a:42}A", issuer);
    struct buf jwt = { 0 };

    json_put_string(header, "alg", "HS256");
    json_put_string(header, "typ", "JWT");
    json_put_string(claims, "iss", url);
    json_put_string(claims, "sub", "1001");
    json_put_string(claims, "aud", url);
    json_put_int(claims, "iat", now);
    json_put_int(claims, "exp", now + LIFETIME_S);
    add_jwt_part(&jwt, header);
    add_jwt_part(&jwt, claims);
    buf_add_str(&jwt, signature);
    return buf_take(&jwt);
}

static void put_both(cJSON *body, const char *snake_case, const char *camel_case, const char *text)
{
    json_put_string(body, snake_case, text);
    json_put_string(body, camel_case, text);
}

static cJSON *new_tokens(struct sink *sink, const char *issuer)
{
    time_t now = time(NULL), end = now + LIFETIME_S;
    scoped_free char *access = new_token(sink, "access_token", "{a:40}", issuer);
    scoped_free char *refresh = new_token(sink, "refresh_token", "{a:40}", issuer);
    scoped_free char *id = new_id_token(sink, issuer, now);
    cJSON *body = json_new_object();
    char expiry[32] = "";
    struct tm parts;

    if (gmtime_r(&end, &parts))
        (void)strftime(expiry, sizeof expiry, "%FT%TZ", &parts);
    put_both(body, "access_token", "accessToken", access);
    json_put_string(body, "token", access);
    put_both(body, "refresh_token", "refreshToken", refresh);
    put_both(body, "id_token", "idToken", id);
    put_both(body, "token_type", "tokenType", "Bearer");
    json_put_int(body, "expires_in", LIFETIME_S);
    json_put_int(body, "expiresIn", LIFETIME_S);
    put_both(body, "expires_at", "expiresAt", expiry);
    return body;
}

cJSON *tokens_issue(struct sink *sink, const char *issuer)
{
    if (!strmap_has(&sink->issued, issuer) && sink->issued.count >= MAX_ISSUERS) {
        sink_gap(sink, "over %d hosts were asked for tokens, so some gave none", MAX_ISSUERS);
        return json_new_object();
    }
    struct strmap_entry *latest = strmap_entry(&sink->issued, issuer);
    if (!latest->value || sink->exchanges < MAX_FRESH_EXCHANGES) {
        sink->exchanges++;
        cJSON_Delete(latest->value);
        latest->value = new_tokens(sink, issuer);
    }
    return json_copy(latest->value);
}

cJSON *tokens_device_codes(const char *issuer)
{
    scoped_free char *code = canary_from_shape("{x:40}");
    scoped_free char *page = xformat("https://%s/device", issuer);
    cJSON *body = json_new_object();

    put_both(body, "device_code", "deviceCode", code);
    put_both(body, "user_code", "userCode", "BDFG-HJKL");
    put_both(body, "verification_uri", "verificationUri", page);
    json_put_string(body, "verification_url", page);
    json_put_int(body, "expires_in", LIFETIME_S);
    json_put_int(body, "interval", 1);
    return body;
}

static void free_body(void *body)
{
    cJSON_Delete(body);
}

void tokens_free(struct sink *sink)
{
    strmap_free_values(&sink->issued, free_body);
}
