#include "sandbox/net/live/route.h"

#include "proto/base/alloc.h"

#define HOST_CHARACTERS "abcdefghijklmnopqrstuvwxyz0123456789._-"

char *route_host(const struct flow *flow)
{
    const char *name = names_owner(&flow->sink->names, &flow->to);

    /* A lookup may hold any bytes, and some would end a URL's host early. */
    if (!name || !*name || name[strspn(name, HOST_CHARACTERS)])
        return xstrdup(flow->to.text);
    return xstrdup(name);
}

char *route_url(const struct flow *flow, const char *host, const struct http_request *request)
{
    const char *target = buf_str(&request->target), *slashes = strstr(target, "://");
    struct buf url = { 0 };

    buf_printf(&url, strchr(host, ':') ? "%s://[%s]" : "%s://%s", flow->tls ? "https" : "http",
               host);
    if (flow->to.port != (flow->tls ? 443 : 80))
        buf_printf(&url, ":%u", flow->to.port);
    if (target[0] != '/' && slashes)
        target = slashes + 3 + strcspn(slashes + 3, "/?");
    if (target[0] != '/')
        buf_add_char(&url, '/');
    for (const uint8_t *c = (const uint8_t *)target; *c; c++) {
        if (*c <= ' ' || *c > '~' || strchr("#<>", *c))
            buf_printf(&url, "%%%02X", *c);
        else
            buf_add_char(&url, (char)*c);
    }
    return buf_take(&url);
}

bool route_is_localhost(const struct endpoint *to)
{
    return str_in(to->text, "127.0.0.1", "::1");
}
