#include "sandbox/net/answers/sign_in.h"

#include <ctype.h>
#include <strings.h>

#include "proto/base/alloc.h"
#include "proto/json.h"

#define MAX_BODY_BYTES (64 * KIB)
#define MAX_NAMES 256
#define JSON_LEVELS 3

/* Letters and digits in lower case, so that grant_type, grantType and grant-type are one. */
static char *folded(struct slice text)
{
    struct buf out = { 0 };

    for (uint8_t c; slice_u8(&text, &c);)
        if (isalnum(c))
            buf_add_char(&out, (char)tolower(c));
    return buf_take(&out);
}

static void add_name(struct strlist *names, struct slice name)
{
    if (names->count < MAX_NAMES)
        strlist_add_owned(names, folded(name));
}

static void add_form_names(struct strlist *names, struct slice form)
{
    for (struct slice pair, name; slice_split(&form, '&', &pair);)
        if (slice_contains(pair, "=") && slice_split(&pair, '=', &name))
            add_name(names, name);
}

static void add_multipart_names(struct strlist *names, struct slice body)
{
    for (struct slice line, part; slice_split(&body, '\n', &line);)
        if (slice_contains(line, "form-data; name=\"") && slice_split(&line, '"', &part) &&
            slice_split(&line, '"', &part))
            add_name(names, part);
}

static void add_json_names(struct strlist *names, const cJSON *object, int levels)
{
    json_each(member, levels > 0 && cJSON_IsObject(object) ? object : NULL) {
        add_name(names, slice_str(member->string));
        add_json_names(names, member, levels - 1);
    }
}

static void add_body_names(struct strlist *names, struct slice body, int json_levels)
{
    scoped_json cJSON *json = NULL;
    struct error ignored;

    if (body.len > MAX_BODY_BYTES)
        return;
    if (json_parse(body, NULL, &json, &ignored) == 0)
        add_json_names(names, json, json_levels);
    else if (slice_starts(body, "--"))
        add_multipart_names(names, body);
    else
        add_form_names(names, body);
}

static bool names_credential(const struct strlist *names)
{
    strlist_each(name, names)
        if (str_ends(name, "password") || str_ends(name, "secret") || str_ends(name, "secretkey") ||
            str_in(name, "passwd", "pwd", "refreshtoken", "assertion", "clientassertion",
                   "codeverifier", "devicecode", "secretid"))
            return true;
    return false;
}

struct route {
    struct strlist segments;
    const char *last, *parent; /* "" if there is none */
    bool under_auth;
};

static void read_route(struct route *route, struct slice path)
{
    route->last = route->parent = "";
    for (struct slice segment; slice_split(&path, '/', &segment);) {
        if (segment.len == 0)
            continue;
        if (slice_is(slice_tail(segment, 5), ".json") || slice_is(slice_tail(segment, 4), ".php"))
            segment.len -= segment.at[segment.len - 1] == 'n' ? 5 : 4;
        route->under_auth |= str_starts(route->last, "oauth") ||
                             str_in(route->last, "auth", "authentication", "oidc", "openidconnect",
                                    "login", "sso", "identity");
        strlist_add_owned(&route->segments, folded(segment));
        route->parent = route->last;
        route->last = route->segments.items[route->segments.count - 1];
    }
}

static bool is_device_step(const struct route *route)
{
    return str_in(route->last, "devicecode", "deviceauthorization", "deviceauth") ||
           (str_eq(route->parent, "device") && str_in(route->last, "code", "authorize")) ||
           (str_eq(route->last, "device") && route->under_auth);
}

static bool names_token(const char *segment)
{
    return str_ends(segment, "accesstoken") ||
           str_in(segment, "token", "gettoken", "authtoken", "refreshtoken", "apitokenauth");
}

static bool names_login(const char *segment)
{
    return str_in(segment, "login", "signin", "logon", "authenticate") ||
           (str_starts(segment, "oauth") && str_ends(segment, "access"));
}

static bool may_name_login(const struct route *route)
{
    return str_in(route->last, "auth", "authentication", "tokens", "refresh", "sessions", "jwt") ||
           str_ends(route->last, "session") || strstr(route->last, "signinwith") ||
           names_login(route->parent) || str_ends(route->parent, "accesstoken");
}

static enum sign_in classify(const struct http_request *request, const struct route *route,
                             const struct strlist *names)
{
    const char *authorization = http_header(request, "authorization");
    bool basic = authorization && strncasecmp(authorization, "basic ", 6) == 0;
    bool post = str_eq(request->method, "POST"), credential = names_credential(names);
    bool identified = basic || strlist_has(names, "apikey") || strlist_has(names, "clientid");

    if (post && is_device_step(route) && !strlist_has(names, "devicecode"))
        return SIGN_IN_DEVICE;
    if (post && str_eq(route->last, "accesstokens") &&
        strlist_has(&route->segments, "installations"))
        return SIGN_IN_INSTALLATION;
    if (names_token(route->last) &&
        (credential || (post && (route->under_auth || identified || names->count == 0)) ||
         (basic && strlist_has(names, "scope"))))
        return SIGN_IN_TOKEN;
    if (names_login(route->last) && (post || credential || basic))
        return SIGN_IN_TOKEN;
    return post && credential && may_name_login(route) ? SIGN_IN_TOKEN : SIGN_IN_NONE;
}

enum sign_in sign_in_kind(const struct http_request *request)
{
    struct slice query = buf_slice(&request->target), path = slice_str("");
    scoped_strlist struct strlist names = { 0 };
    struct route route = { 0 };

    if (!str_in(request->method, "POST", "GET"))
        return SIGN_IN_NONE;
    (void)slice_split(&query, '?', &path);
    add_form_names(&names, query);

    /* Deeper down, a grant type is more likely part of some document. */
    add_body_names(&names, buf_slice(&request->body), 1);
    if (strlist_has(&names, "granttype"))
        return SIGN_IN_TOKEN;
    add_body_names(&names, buf_slice(&request->body), JSON_LEVELS);
    read_route(&route, path);
    enum sign_in kind = classify(request, &route, &names);
    strlist_free(&route.segments);
    return kind;
}
