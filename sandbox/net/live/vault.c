#include "sandbox/net/live/vault.h"

#include <ctype.h>
#include <curl/curl.h>
#include <strings.h>

#include "proto/base/alloc.h"
#include "proto/base/base64.h"
#include "sandbox/decoys/canary.h"
#include "sandbox/net/live/permit.h"

#define MAX_SECRETS 1024
#define SHORTEST_TOKEN 8
#define SHORTEST_SIGNATURE 32
#define LONGEST_TOKEN (16 * KIB)
#define LONGEST_FORM (64 * KIB)

/* Where one response's tokens come from, and go to. */
struct adoption {
    struct vault *vault;
    const struct url *url;
    cJSON *issued;
    bool overflowed, is_cookie;
};

static struct vault_secret *keep(struct vault *vault, struct swaps *hidden, const char *real,
                                 const char *canary)
{
    struct vault_secret *secret = array_push(vault->secrets, vault->count);

    secret->real = xstrdup(real);
    secret->canary = xstrdup(canary);
    (void)swaps_add(hidden, real, canary);
    return secret;
}

void vault_pair(struct vault *vault, const cJSON *reals, const cJSON *canaries)
{
    json_each(real, reals) {
        const char *canary = json_get_string(canaries, real->string);
        if (canary && *canary && slice_str(json_string(real)).len > 0)
            job_secret_hosts(vault->job, real->string,
                             &keep(vault, &vault->given, json_string(real), canary)->hosts);
    }
}

static bool goes_to(const struct vault_secret *secret, const struct url *url)
{
    strlist_each(host, &secret->hosts)
        if (permit_same_host(host, url->host))
            return secret->came_in_clear || str_eq(url->scheme, "https");
    return false;
}

bool vault_serves(const struct vault *vault, const struct url *url)
{
    for (size_t i = 0; i < vault->count; i++)
        if (goes_to(&vault->secrets[i], url))
            return true;
    return false;
}

char *vault_reveal(const struct vault *vault, const struct url *url, const char *name,
                   const char *value, struct swaps *echoes)
{
    scoped_swaps struct swaps reals = { 0 };
    scoped_buf struct buf text = { 0 }, pair = { 0 };
    const size_t scheme_len = strlen("Basic ");
    bool is_cookie = strcasecmp(name, "cookie") == 0;

    if (!is_cookie && !permit_is_authentication(name))
        return xstrdup(value);
    for (size_t i = 0; i < vault->count; i++)
        if (goes_to(&vault->secrets[i], url) && (!is_cookie || vault->secrets[i].is_cookie))
            (void)swaps_add(&reals, vault->secrets[i].canary, vault->secrets[i].real);
    buf_add_str(&text, value);
    if (swaps_apply(&reals, &text) || strncasecmp(value, "Basic ", scheme_len) != 0)
        return buf_take(&text);

    const char *digits = value + scheme_len + strspn(value + scheme_len, " ");
    if (base64_decode(&pair, slice_trim(slice_str(digits))) && swaps_apply(&reals, &pair)) {
        buf_truncate(&text, scheme_len);
        base64_encode(&text, buf_slice(&pair));
        (void)swaps_add(echoes, buf_str(&text) + scheme_len, digits);
    }
    return buf_take(&text);
}

static bool names_a_token(const char *key)
{
    scoped_buf struct buf letters = { 0 };

    for (; key && *key; key++)
        if (!strchr("_-", *key))
            buf_add_char(&letters, (char)tolower((uint8_t)*key));
    return str_in(buf_str(&letters), "accesstoken", "refreshtoken", "idtoken", "authtoken",
                  "sessiontoken", "bearertoken", "apitoken", "clienttoken", "clientsecret",
                  "secretaccesskey", "jwt");
}

/* A client may read a JWT's claims, and they are worthless without its signature. */
static const char *secret_part(const char *token)
{
    const char *dot = str_starts(token, "eyJ") ? strrchr(token, '.') : NULL;
    return dot && strlen(dot) > SHORTEST_SIGNATURE ? dot + 1 : token;
}

static void adopt(struct adoption *adoption, const char *name, const char *token)
{
    struct vault *vault = adoption->vault;
    const char *real = secret_part(token);
    size_t len = slice_str(real).len;

    if (len < SHORTEST_TOKEN || len > LONGEST_TOKEN || strpbrk(real, " \t\r\n"))
        return;
    for (size_t i = 0; i < vault->count; i++)
        if (str_in(real, vault->secrets[i].real, vault->secrets[i].canary))
            return;
    if (vault->count >= MAX_SECRETS) {
        adoption->overflowed = true;
        return;
    }
    scoped_free char *canary = canary_from_shape("{a:48}");
    struct vault_secret *secret = keep(vault, &vault->issued, real, canary);
    secret->is_cookie = adoption->is_cookie;
    secret->came_in_clear = !str_eq(adoption->url->scheme, "https");
    if (secret->came_in_clear)
        strlist_add(&secret->hosts, adoption->url->host);
    else
        permit_token_hosts(vault->job, adoption->url->host, &secret->hosts);

    cJSON *item = json_put_object(adoption->issued, NULL);
    json_put_string(item, "name", name);
    json_put_string(item, "value", canary);
    json_put_strings(item, "hosts", &secret->hosts);
}

/* A bare "token" is as often a cursor or a word of a text, so it counts only from a sign-in. */
static bool signs_in(const struct url *url)
{
    scoped_free char *path = str_lower(xstrdup(url->path));

    for (char *rest = path, *word; (word = strsep(&rest, "/_-."));)
        if (str_in(word, "token", "tokens", "login", "signin", "auth", "oauth", "oauth2",
                   "authenticate", "session", "sessions"))
            return true;
    return false;
}

static void adopt_from_json(struct adoption *adoption, const cJSON *container)
{
    json_each(member, container) {
        if (names_a_token(member->string) ||
            (str_eq(member->string, "token") && signs_in(adoption->url)))
            adopt(adoption, member->string, json_string(member));
        adopt_from_json(adoption, member);
    }
}

/* A form, or a URL with the token in its query or fragment. */
static void adopt_from_form(struct adoption *adoption, struct slice text)
{
    scoped_free char *form = xstrndup((const char *)text.at, text.len);

    for (char *rest = form, *field; (field = strsep(&rest, "?#&\r\n"));) {
        const char *name = strsep(&field, "=");
        if (!field || !names_a_token(name))
            continue;
        char *real = curl_easy_unescape(NULL, field, 0, NULL);
        adopt(adoption, name, real);
        curl_free(real);
    }
}

bool vault_adopt(struct vault *vault, const struct url *url, struct slice text, cJSON *issued)
{
    struct adoption adoption = { vault, url, issued, false };
    scoped_json cJSON *json = NULL;
    struct error ignored;

    if (json_parse(text, NULL, &json, &ignored) == 0)
        adopt_from_json(&adoption, json);
    else if (text.len <= LONGEST_FORM && !slice_contains(slice_trim(text), " "))
        adopt_from_form(&adoption, text);
    return !adoption.overflowed;
}

bool vault_adopt_cookie(struct vault *vault, const struct url *url, const char *header,
                        cJSON *issued)
{
    struct adoption adoption = { vault, url, issued, .is_cookie = true };
    scoped_free char *pair = xstrndup(header, strcspn(header, ";"));
    const char *value = strchr(pair, '=');

    if (value && strcasestr(header + strlen(pair), "httponly"))
        adopt(&adoption, "cookie", value + 1);
    return !adoption.overflowed;
}

/* The user's secrets go first: a server that has upstream echo a "token" of its own choice could
 * otherwise test guesses against them. */
void vault_hide(const struct vault *vault, const struct swaps *echoes, struct buf *text)
{
    (void)swaps_apply(echoes, text);
    (void)swaps_apply(&vault->given, text);
    (void)swaps_apply_in_base64(&vault->given, text, base64_encode);
    (void)swaps_apply(&vault->issued, text);
    (void)swaps_apply_in_base64(&vault->issued, text, base64_encode);
}
