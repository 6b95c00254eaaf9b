#include "proto/given_url.h"

#include <ctype.h>
#include <strings.h>

#include "proto/base/alloc.h"
#include "proto/base/base64.h"

#define MAX_URL_BYTES (8 * KIB)
#define LONGEST_PLAIN_VALUE 15
#define MOST_PLAIN_SWITCHES 4
#define LONGEST_PLAIN_RUN 23
#define MOST_DIGITS_IN_LONG_WORD 2

bool given_url_names_secret(const char *name)
{
    static const char *const anywhere[] = { "token",  "secret",     "passw", "credential",
                                            "bearer", "authorizat", "cookie" };
    static const char *const last[] = { "key", "auth", "sig",     "signature", "pass",
                                        "pwd", "jwt",  "session", "sessionid", "session_id" };
    scoped_free char *lower = str_lower(xstrdup(name));

    for (size_t i = 0; i < ARRAY_LEN(anywhere); i++)
        if (strstr(lower, anywhere[i]))
            return true;
    for (size_t i = 0; i < ARRAY_LEN(last); i++)
        if (str_ends(lower, last[i]))
            return true;
    return str_in(lower, "code", "pat");
}

static char *decoded(struct slice text)
{
    struct buf out = { 0 };

    for (uint8_t c; slice_u8(&text, &c);) {
        int high = c == '%' && text.len >= 2 ? hex_digit(text.at[0]) : -1;
        int low = high >= 0 ? hex_digit(text.at[1]) : -1;
        if (low >= 0 && high + low > 0 && slice_skip(&text, 2))
            c = (uint8_t)(high << 4 | low);
        buf_add_char(&out, (char)c);
    }
    return buf_take(&out);
}

/* `name` is NULL for a text that only may be a secret. */
static void hide(struct given_url *url, const char *name, struct slice written)
{
    scoped_free char *raw = xstrndup((const char *)written.at, written.len);
    scoped_free char *plain = decoded(written);

    strlist_add_once(&url->hidden, raw);
    strlist_add_once(&url->hidden, plain);
    if (name)
        strlist_add_owned(&url->secrets, xformat("%s=%s", name, plain));
}

/* With no password, the user name is the token. */
static void take_userinfo(struct given_url *url, struct slice userinfo)
{
    struct slice user, password = userinfo;
    scoped_buf struct buf basic = { 0 };

    if (!slice_split(&password, ':', &user) || user.len + password.len == 0)
        return;
    hide(url, "the URL's password", password.len > 0 ? password : user);
    scoped_free char *plain_user = decoded(user), *plain_password = decoded(password);
    scoped_free char *pair = xformat("%s:%s", plain_user, plain_password);
    base64_encode(&basic, slice_str(pair));
    url->basic = buf_take(&basic);
}

static void add_parameter(struct buf *url, struct slice parameter)
{
    buf_add_char(url, slice_contains(buf_slice(url), "?") ? '&' : '?');
    buf_add_slice(url, parameter);
}

static void take_query(struct given_url *url, struct slice query, struct buf *bare,
                       struct buf *shown)
{
    for (struct slice parameter; slice_split(&query, '&', &parameter);) {
        struct slice name = parameter, value = parameter;
        if (slice_contains(parameter, "="))
            (void)slice_split(&value, '=', &name);
        else
            name.len = 0;
        scoped_free char *plain_name = decoded(name);
        scoped_free char *label = xformat("the URL's %.*s", (int)name.len, (const char *)name.at);
        bool secret = value.len > 0 && given_url_names_secret(plain_name);

        if (!secret)
            add_parameter(bare, parameter);
        if (!secret && value.len <= LONGEST_PLAIN_VALUE) {
            add_parameter(shown, parameter);
            continue;
        }
        hide(url, secret ? label : NULL, value);
        add_parameter(shown, slice_head(parameter, parameter.len - value.len));
        buf_add_str(shown, URL_WITHHELD);
    }
}

/* Words seldom switch between letters and digits, or to a capital, and are soon over. */
static bool looks_random(const char *text)
{
    size_t switches = 0, digits = 0, run = 0, longest_run = 0;
    uint8_t previous = 0;

    for (const uint8_t *c = (const uint8_t *)text; *c; previous = *c++) {
        run = isalnum(*c) ? run + 1 : 0;
        longest_run = run > longest_run ? run : longest_run;
        digits += isdigit(*c) != 0;
        switches +=
            run > 1 && (!isdigit(*c) != !isdigit(previous) || (isupper(*c) && islower(previous)));
    }
    if (longest_run > LONGEST_PLAIN_VALUE && digits > MOST_DIGITS_IN_LONG_WORD)
        return true;
    return strlen(text) > LONGEST_PLAIN_VALUE &&
           (switches > MOST_PLAIN_SWITCHES || longest_run > LONGEST_PLAIN_RUN ||
            digits > LONGEST_PLAIN_VALUE);
}

/* Adds a path, which is empty or starts with a slash. `keys` gets the parts that were replaced. */
static void add_path(struct buf *out, struct slice path, const char *stand_in, struct strlist *keys)
{
    while (slice_skip(&path, 1)) {
        const uint8_t *slash = memchr(path.at, '/', path.len);
        struct slice part = slice_head(path, slash ? (size_t)(slash - path.at) : path.len);
        scoped_free char *raw = xstrndup((const char *)part.at, part.len);
        scoped_free char *plain = decoded(part);
        bool is_key = looks_random(plain);

        buf_printf(out, "/%s", is_key ? stand_in : raw);
        if (is_key) {
            strlist_add_once(keys, raw);
            strlist_add_once(keys, plain);
        }
        (void)slice_skip(&path, part.len);
    }
}

char *given_url_with_path_key(const struct given_url *url, const char *key)
{
    const char *host = strstr(url->bare, "//") + 2, *path = host + strcspn(host, "/?");
    size_t path_len = strcspn(path, "?");
    scoped_strlist struct strlist replaced = { 0 };
    struct buf out = { 0 };

    buf_add(&out, url->bare, (size_t)(path - url->bare));
    add_path(&out, slice_of(path, path_len), key, &replaced);
    buf_add_str(&out, path + path_len);
    return buf_take(&out);
}

static int check_text(const char *text, struct error *err)
{
    if (strncasecmp(text, "http://", 7) != 0 && strncasecmp(text, "https://", 8) != 0)
        return failure(err, EINVAL, "the URL must start with http:// or https://");
    if (strlen(text) > MAX_URL_BYTES)
        return failure(err, E2BIG, "the URL is longer than %zu bytes", MAX_URL_BYTES);
    for (const char *c = text; *c; c++)
        if ((unsigned char)*c <= ' ' || *c == '\\' || *c == 0x7f)
            return failure(err, EINVAL,
                           "the URL holds a space, a backslash or a control character");
    return 0;
}

/* A slash in a password ends the host early, and leaves a piece of the password as the port. */
static int check_host(struct slice host, struct error *err)
{
    scoped_free char *text = xstrndup((const char *)host.at, host.len);
    const char *port = strchr(strchr(text, ']') ?: text, ':');

    if (host.len == 0 || port == text)
        return failure(err, EINVAL, "the URL has no host");
    if (port && (port[1 + strspn(port + 1, "0123456789")] || strtol(port + 1, NULL, 10) < 1 ||
                 strtol(port + 1, NULL, 10) > UINT16_MAX))
        return failure(err, EINVAL, "the URL's port is not a number from 1 to 65535");
    return 0;
}

int given_url_parse(const char *text, struct given_url *ret, struct error *err)
{
    if (check_text(text, err) < 0)
        return pass_on(err);
    const char *authority = strstr(text, "//") + 2, *path = authority + strcspn(authority, "/?#");
    const char *at = memrchr(authority, '@', (size_t)(path - authority));
    const char *host = at ? at + 1 : authority, *query = path + strcspn(path, "?#");
    if (check_host(slice_of(host, (size_t)(path - host)), err) < 0)
        return pass_on(err);

    struct given_url url = { 0 };
    struct buf bare = { 0 }, shown = { 0 };
    size_t query_len = strcspn(query, "#");
    buf_add(&bare, text, (size_t)(authority - text));
    (void)str_lower(bare.data);
    buf_add(&bare, host, (size_t)(path - host));
    buf_add_slice(&shown, buf_slice(&bare));
    buf_add(&bare, path, (size_t)(query - path));
    add_path(&shown, slice_of(path, (size_t)(query - path)), URL_WITHHELD, &url.path_keys);
    url.keyed = xformat("%s%.*s", buf_str(&bare), (int)query_len, query);
    if (at)
        take_userinfo(&url, slice_of(authority, (size_t)(at - authority)));
    if (query_len > 0)
        take_query(&url, slice_of(query + 1, query_len - 1), &bare, &shown);
    url.bare = buf_take(&bare);
    url.shown = buf_take(&shown);
    *ret = url;
    return 0;
}

void given_url_free(struct given_url *url)
{
    free(url->keyed);
    free(url->bare);
    free(url->shown);
    free(url->basic);
    strlist_free(&url->secrets);
    strlist_free(&url->hidden);
    strlist_free(&url->path_keys);
    *url = (struct given_url){ 0 };
}
