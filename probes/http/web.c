#include "probes/http/state.h"

#include "probes/http/credentials.h"
#include "proto/base/alloc.h"

#define SHORTEST_REDACTED 4

int web_open(const struct web_setup *setup, struct web **ret, struct error *err)
{
    scoped_free struct web *web = xcalloc(1, sizeof *web);

    if (given_url_parse(setup->url, &web->given, err) < 0)
        return pass_on(err);
    if (!url_parse(web->given.bare, &web->bounds.target)) {
        given_url_free(&web->given);
        return failure(err, EINVAL, "the URL's host or path is malformed");
    }
    web->setup = *setup;
    web->bounds.reachable = setup->reachable;
    web->bounds.confined = setup->open_socket;
    web->bounds.reach = url_reach(&web->bounds.target);
    if (setup->headers)
        strlist_extend(&web->credentials, setup->headers);
    if (web->given.basic)
        strlist_add_owned(&web->credentials, xformat("Authorization: Basic %s", web->given.basic));
    engine_open(&web->engine, setup->loop, web_call_on_done);
    *ret = ptr_move(web);
    return 0;
}

void web_close(struct web *web)
{
    if (!web)
        return;
    engine_close(&web->engine);
    url_free(&web->bounds.target);
    given_url_free(&web->given);
    strlist_free(&web->credentials);
    free(web);
}

const struct url *web_target(const struct web *web)
{
    return &web->bounds.target;
}

enum reach web_reach(const struct web *web)
{
    return web->bounds.reach;
}

bool web_has_credentials(const struct web *web)
{
    return web->credentials.count + web->given.secrets.count > 0;
}

static size_t longer_match(size_t longest, const char *text, const char *secret)
{
    size_t len = *text == *secret ? strlen(secret) : 0;
    return len > longest && len >= SHORTEST_REDACTED && str_starts(text, secret) ? len : longest;
}

/* The length of the longest credential that the text starts with, or 0. */
static size_t credential_at(const struct web *web, const char *text)
{
    size_t len = 0;

    strlist_each(header, &web->credentials)
        len = longer_match(len, text, credentials_secret_in(header));
    strlist_each(hidden, &web->given.hidden)
        len = longer_match(len, text, hidden);
    return len;
}

bool web_holds_credentials(const struct web *web, const char *text)
{
    for (; text && *text; text++)
        if (credential_at(web, text) > 0)
            return true;
    return false;
}

char *web_redact(const struct web *web, const char *text)
{
    struct buf out = { 0 };

    while (text && *text) {
        size_t len = credential_at(web, text);
        strlist_each(key, &web->given.path_keys)
            len = longer_match(len, text, key);
        buf_add_slice(&out, len ? slice_str(URL_WITHHELD) : slice_of(text, 1));
        text += len ?: 1;
    }
    return buf_take(&out);
}

char *web_target_with_path_key(const struct web *web, const char *key)
{
    return web->given.path_keys.count > 0 ? given_url_with_path_key(&web->given, key) : NULL;
}
