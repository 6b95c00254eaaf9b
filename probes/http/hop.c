/* One round trip through libcurl, which follows no redirect itself. */
#include <openssl/x509.h>

#include "probes/client/identity.h"
#include "probes/http/state.h"
#include "proto/base/alloc.h"

#define MOST_HEADER_BYTES (64 * KIB)

/* The address is checked as it is used, so a name can't be resolved one way and then another. */
static curl_socket_t on_socket(void *context, curlsocktype purpose __attribute__((unused)),
                               struct curl_sockaddr *address)
{
    struct web_call *call = context;
    const struct web *web = call->web;
    struct endpoint to;

    if (web->setup.open_socket)
        return web->setup.open_socket(web->setup.context, address->family);
    if (!endpoint_from_socket(&address->addr, &to))
        return CURL_SOCKET_BAD;
    const char *refusal =
        call->proxied ? NULL : bounds_refuse_address(&web->bounds, &call->url, endpoint_reach(&to));
    if (!refusal)
        return socket(address->family, address->socktype | SOCK_CLOEXEC, address->protocol);
    call->refusal = refusal;
    return CURL_SOCKET_BAD;
}

/* Also for a connection that is being reused. libcurl fixes the parameters' types. */
static int on_connected(void *context, char *address, char *local __attribute__((unused)),
                        int port __attribute__((unused)), int local_port __attribute__((unused)))
{
    struct web_call *call = context;
    struct bounds *bounds = &call->web->bounds;
    enum reach reach = url_reach(&call->url);
    struct endpoint to;

    if (!call->proxied)
        reach = endpoint_parse(address, 0, &to) ? endpoint_reach(&to) : REACH_LINK;
    call->refusal = bounds_refuse_address(bounds, &call->url, reach);
    if (call->refusal)
        return CURL_PREREQFUNC_ABORT;
    if (!bounds->located && bounds_is_home(bounds, &call->url)) {
        bounds->located = true;
        bounds->reach = reach;
    }
    call->connected = call->response.sent = true;
    return CURL_PREREQFUNC_OK;
}

static void keep_header(struct web_call *call, struct slice value)
{
    struct slice name;

    if (!slice_contains(value, ":") || !slice_split(&value, ':', &name))
        return;
    value = slice_trim(value);
    scoped_free char *lower = str_lower(xstrndup((const char *)name.at, name.len));
    strlist_add_owned(&call->response.headers,
                      xformat("%s: %.*s", lower, (int)value.len, (const char *)value.at));
}

static size_t on_header(char *bytes, size_t size, size_t count, void *context)
{
    struct web_call *call = context;
    struct slice line = slice_of(bytes, size * count);
    long status = 0;

    call->header_bytes += line.len;
    if (call->header_bytes > MOST_HEADER_BYTES) {
        web_call_fail(call, WEB_OVERSIZED, "the response's headers are over the limit of 64 KiB");
        return 0;
    }
    if (call->status)
        return line.len;
    if (slice_starts(line, "HTTP/"))
        strlist_free(&call->response.headers);
    else
        keep_header(call, line);
    (void)curl_easy_getinfo(call->easy, CURLINFO_RESPONSE_CODE, &status);
    if (slice_trim(line).len > 0 || status < 200)
        return line.len;
    call->status = (int)status;
    return web_call_take_status(call) ? line.len : 0;
}

static size_t on_body(char *bytes, size_t size, size_t count, void *context)
{
    struct web_call *call = context;
    size_t len = size * count, room = call->request.most_bytes - call->response.body.len;

    buf_add(&call->response.body, bytes, len < room ? len : room);
    event_active(call->wake, EV_TIMEOUT, 0);
    if (len <= room)
        return len;
    web_call_fail(call, WEB_OVERSIZED, "the response is over the limit of %zu bytes",
                  call->request.most_bytes);
    return 0;
}

static void add_line(struct curl_slist **list, const char *line)
{
    *list = curl_slist_append(*list, line);
    if (!*list)
        abort();
}

static void choose_headers(struct web_call *call)
{
    /* To libcurl, "Name:" removes a header and "Name;" sends an empty one. */
    add_line(&call->sent_headers, "Expect:");
    strlist_each(header, &call->headers) {
        size_t len = strcspn(header, ":");
        scoped_free char *empty = xformat("%.*s;", (int)len, header);
        add_line(&call->sent_headers, header[len + strspn(header + len, ": ")] ? header : empty);
    }
    if (call->request.credentials)
        strlist_each(header, &call->web->credentials)
            add_line(&call->sent_headers, header);
}

#define SET(option, value) (curl_easy_setopt(call->easy, CURLOPT_##option, (value)) == CURLE_OK)

/* A launched server may call itself localhost, though it was found at one address. */
static bool set_confined_route(struct web_call *call)
{
    scoped_free char *route = xformat("::%s:", call->web->bounds.target.host);

    add_line(&call->route, route);
    return SET(CONNECT_TO, call->route) && SET(PROXY, "");
}

/* The user's certificates come on top of the system's folder of them. */
static bool set_route(struct web_call *call)
{
    static const struct job_upstream direct;
    const struct job_upstream *upstream = call->web->setup.upstream ?: &direct;
    struct curl_blob trusted = { upstream->ca_pem, slice_str(upstream->ca_pem).len,
                                 CURL_BLOB_NOCOPY };

    if (call->web->bounds.confined)
        return set_confined_route(call);
    call->proxied = slice_str(upstream->proxy).len > 0 && url_reach(&call->url) != REACH_LOOPBACK &&
                    !url_bypasses_proxy(upstream->no_proxy, &call->url);
    return (!upstream->ca_pem ||
            (SET(CAINFO_BLOB, &trusted) && SET(PROXY_CAINFO_BLOB, &trusted))) &&
           SET(PROXY, call->proxied ? upstream->proxy : "") && SET(NOPROXY, "") &&
           SET(SUPPRESS_CONNECT_HEADERS, 1L);
}

static bool set_request(struct web_call *call)
{
    long alone = call->request.at_most_once;

    choose_headers(call);
    if ((call->body.len > 0 || str_eq(call->method, "POST")) &&
        !(SET(POSTFIELDSIZE_LARGE, (curl_off_t)call->body.len) &&
          SET(POSTFIELDS, buf_str(&call->body))))
        return false;
    return SET(URL, call->url.text) && SET(PROTOCOLS_STR, "http,https") &&
           SET(CUSTOMREQUEST, call->method) && SET(NOBODY, (long)str_eq(call->method, "HEAD")) &&
           SET(HTTPHEADER, call->sent_headers) && SET(USERAGENT, CLIENT_NAME "/" CLIENT_VERSION) &&
           SET(FRESH_CONNECT, alone) && SET(FORBID_REUSE, alone) &&
           SET(HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
}

/* QUICK_EXIT: or else hanging up would wait for a look-up that hangs. */
static bool set_callbacks(struct web_call *call)
{
    return SET(PRIVATE, call) && SET(NOSIGNAL, 1L) && SET(QUICK_EXIT, 1L) &&
           SET(HEADERFUNCTION, on_header) && SET(HEADERDATA, call) && SET(WRITEFUNCTION, on_body) &&
           SET(WRITEDATA, call) && SET(PREREQFUNCTION, on_connected) && SET(PREREQDATA, call) &&
           SET(OPENSOCKETFUNCTION, on_socket) && SET(OPENSOCKETDATA, call);
}

bool hop_start(struct web_call *call)
{
    strlist_free(&call->response.headers);
    free(call->response.url);
    call->response.url = xstrdup(call->url.text);
    call->header_bytes = 0;
    call->status = 0;
    call->connected = false;
    call->refusal = NULL;
    call->easy = curl_easy_init();
    if (call->easy && set_route(call) && set_request(call) && set_callbacks(call) &&
        curl_multi_add_handle(call->web->engine.transfers, call->easy) == CURLM_OK)
        return true;
    web_call_fail(call, WEB_UNREACHED,
                  "libcurl refused the request, or the proxy and certificate settings");
    return false;
}

static char *why_unreached(const struct web_call *call, CURLcode result)
{
    long code = 0;

    if (result == CURLE_PEER_FAILED_VERIFICATION) {
        (void)curl_easy_getinfo(call->easy, CURLINFO_SSL_VERIFYRESULT, &code);
        if (code <= X509_V_ERR_UNSPECIFIED)
            return xstrdup("its certificate is for another host");
        return xformat("its certificate failed verification: %s. --ca-file adds an issuer to trust",
                       X509_verify_cert_error_string(code));
    }
    if (result == CURLE_COULDNT_RESOLVE_HOST)
        return xstrdup("its name could not be resolved");
    if (result == CURLE_SSL_CONNECT_ERROR)
        return xstrdup("the TLS handshake failed");
    (void)curl_easy_getinfo(call->easy, CURLINFO_HTTP_CONNECTCODE, &code);
    if (code >= 300)
        return xformat("the proxy answered HTTP %ld", code);
    (void)curl_easy_getinfo(call->easy, CURLINFO_OS_ERRNO, &code);
    return xstrdup(code > 0 && result == CURLE_COULDNT_CONNECT ? strerror((int)code)
                                                               : curl_easy_strerror(result));
}

/* libcurl's own messages hold times, and can hold a proxy's password. */
void hop_explain(struct web_call *call, CURLcode result)
{
    scoped_free char *origin = url_origin(&call->url);
    scoped_free char *cause = call->connected ? NULL : why_unreached(call, result);

    if (call->refusal)
        web_call_fail(call, WEB_FORBIDDEN, "no request went to %.300s: %s", origin, call->refusal);
    else if (cause)
        web_call_fail(call, WEB_UNREACHED, "cannot connect to %.300s%s: %s",
                      call->web->bounds.confined ? "the server's port" : origin,
                      call->proxied ? " through the proxy" : "", cause);
    else if (result == CURLE_UNSUPPORTED_PROTOCOL || result == CURLE_WEIRD_SERVER_REPLY)
        web_call_fail(call, WEB_BROKEN, "the server's answer is not HTTP");
    else
        web_call_fail(call, WEB_BROKEN, "the connection broke %s",
                      call->status ? "in the middle of the response"
                                   : "before the server answered");
}

void hop_end(struct web_call *call)
{
    if (call->easy)
        (void)curl_multi_remove_handle(call->web->engine.transfers, call->easy);
    curl_easy_cleanup(ptr_move(call->easy));
    curl_slist_free_all(ptr_move(call->sent_headers));
    curl_slist_free_all(ptr_move(call->route));
}
