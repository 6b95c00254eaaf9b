#include "daemon/dashboard/routes.h"

#include <event2/buffer.h>
#include <openssl/crypto.h>

#include "daemon/dashboard/form.h"

#define SCRIPT_TYPE "text/javascript; charset=utf-8"
#define ID_CHARACTERS "0123456789abcdefghijklmnopqrstuvwxyz"

extern const char web_index_html[], web_app_css[], web_app_js[], web_compare_js[], web_dom_js[];

static const struct {
    const char *path, *type, *text;
} assets[] = {
    { "", "text/html; charset=utf-8", web_index_html },
    { "app.css", "text/css; charset=utf-8", web_app_css },
    { "app.js", SCRIPT_TYPE, web_app_js },
    { "compare.js", SCRIPT_TYPE, web_compare_js },
    { "dom.js", SCRIPT_TYPE, web_dom_js },
};

static const char *header(struct evhttp_request *request, const char *name)
{
    return evhttp_find_header(evhttp_request_get_input_headers(request), name);
}

static bool is_post(struct evhttp_request *request)
{
    return evhttp_request_get_command(request) == EVHTTP_REQ_POST;
}

/* A page that points a name of its own at loopback sends that name. */
static bool is_own_host(const struct site *site, const char *host)
{
    scoped_free char *port = xformat(":%d", site->port);
    const char *rest = str_starts(host, "127.0.0.1") || str_starts(host, "localhost")
                           ? host + strlen("localhost")
                           : NULL;
    return str_eq(rest, port) || (site->port == 80 && str_eq(rest, ""));
}

/* The token is in the path, since a cookie would go to every port of loopback. */
static bool has_token(const struct site *site, const char *uri)
{
    return strlen(uri) >= TOKEN_DIGITS + 2 && uri[0] == '/' && uri[TOKEN_DIGITS + 1] == '/' &&
           CRYPTO_memcmp(uri + 1, site->token, TOKEN_DIGITS) == 0;
}

static const char *why_refused(const struct site *site, struct evhttp_request *request)
{
    const char *host = header(request, "Host"), *origin = header(request, "Origin");

    if (!is_own_host(site, host))
        return "the Host header is not this dashboard's address";
    if ((origin || is_post(request)) &&
        !(str_starts(origin, "http://") && str_eq(origin + strlen("http://"), host)))
        return "the Origin header is not this dashboard's";
    if (!has_token(site, evhttp_request_get_uri(request)))
        return "the token is missing or wrong: open the URL that mcpassay dashboard printed";
    return NULL;
}

static void start_audit(const struct desk *desk, struct evhttp_request *request)
{
    struct evbuffer *body = evhttp_request_get_input_buffer(request);
    scoped_strlist struct strlist arguments = { 0 };
    scoped_json cJSON *form = NULL;
    struct error err;

    if (json_parse(slice_of(evbuffer_pullup(body, -1), evbuffer_get_length(body)), NULL, &form,
                   &err) < 0 ||
        form_to_arguments(form, &arguments, &err) < 0)
        reply_error(request, HTTP_BADREQUEST, err.text);
    else
        desk->methods->start(desk, request, &arguments);
}

/* `path` follows "jobs/". */
static bool serve_job(const struct desk *desk, struct evhttp_request *request, const char *path)
{
    scoped_free char *id = xstrndup(path, strspn(path, ID_CHARACTERS));
    const char *action = path + strlen(id);

    if (!*id)
        return false;
    if (is_post(request) && str_eq(action, "/cancel"))
        desk->methods->cancel(desk, request, id);
    else if (!is_post(request) && str_in(action, "/report.json", "/report.html"))
        desk->methods->fetch(desk, request, id,
                             str_ends(action, "html") ? DOCUMENT_PAGE : DOCUMENT_JSON);
    else
        return false;
    return true;
}

static bool serve(const struct desk *desk, struct evhttp_request *request, const char *path)
{
    for (size_t i = 0; i < ARRAY_LEN(assets); i++) {
        if (!is_post(request) && str_eq(path, assets[i].path)) {
            reply_asset(request, assets[i].type, assets[i].text);
            return true;
        }
    }
    if (!str_eq(path, "jobs"))
        return str_starts(path, "jobs/") && serve_job(desk, request, path + strlen("jobs/"));
    if (is_post(request))
        start_audit(desk, request);
    else
        desk->methods->list(desk, request);
    return true;
}

void routes_serve(struct evhttp_request *request, void *context)
{
    const struct site *site = context;
    const char *refusal = why_refused(site, request);

    if (refusal)
        reply_error(request, HTTP_FORBIDDEN, refusal);
    else if (!serve(&site->desk, request, evhttp_request_get_uri(request) + TOKEN_DIGITS + 2))
        reply_error(request, HTTP_NOTFOUND, "there is no such page");
}
