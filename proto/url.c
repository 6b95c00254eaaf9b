#include "proto/url.h"

#include <curl/curl.h>

#include "proto/base/alloc.h"
#include "proto/domain.h"

static char *part(CURLU *parsed, CURLUPart which, unsigned flags)
{
    char *text = NULL;
    char *copy = curl_url_get(parsed, which, &text, flags) == CURLUE_OK ? xstrdup(text) : NULL;
    curl_free(text);
    return copy;
}

bool url_parse(const char *text, struct url *ret)
{
    CURLU *parsed = curl_url();
    struct url url = { 0 };

    if (parsed && text &&
        curl_url_set(parsed, CURLUPART_URL, text, CURLU_DISALLOW_USER) == CURLUE_OK) {
        scoped_free char *port = part(parsed, CURLUPART_PORT, CURLU_DEFAULT_PORT);
        url.text = part(parsed, CURLUPART_URL, CURLU_NO_DEFAULT_PORT);
        url.scheme = part(parsed, CURLUPART_SCHEME, 0);
        url.host = part(parsed, CURLUPART_HOST, 0);
        url.path = part(parsed, CURLUPART_PATH, CURLU_URLDECODE);
        url.port = port ? (uint16_t)strtoul(port, NULL, 10) : 0;
    }
    curl_url_cleanup(parsed);
    if (!url.text || !url.host || !url.path || !url.port || !str_in(url.scheme, "http", "https")) {
        url_free(&url);
        return false;
    }
    (void)str_lower(url.host);
    *ret = url;
    return true;
}

bool url_same_origin(const struct url *a, const struct url *b)
{
    return str_eq(a->scheme, b->scheme) && str_eq(a->host, b->host) && a->port == b->port;
}

void url_free(struct url *url)
{
    free(url->text);
    free(url->scheme);
    free(url->host);
    free(url->path);
    *url = (struct url){ 0 };
}

enum reach url_reach(const struct url *url)
{
    struct endpoint address;
    if (endpoint_parse(url->host, url->port, &address))
        return endpoint_reach(&address);
    return domain_holds("localhost", url->host) ? REACH_LOOPBACK : REACH_PUBLIC;
}

bool url_bypasses_proxy(const char *no_proxy, const struct url *url)
{
    scoped_free char *list = str_lower(xstrdup(no_proxy ? no_proxy : ""));
    scoped_free char *port = xformat(":%u", url->port);
    struct endpoint address;
    const char *host = endpoint_parse(url->host, 0, &address) ? address.text : url->host;

    for (char *rest = list, *entry; (entry = strsep(&rest, ", \t\n"));) {
        if (str_in(entry, "*", host, url->host))
            return true;
        if (str_ends(entry, port))
            entry[strlen(entry) - strlen(port)] = '\0';
        if (domain_holds(entry + strspn(entry, "*."), url->host))
            return true;
    }
    return false;
}

bool url_is_under(const struct url *url, const char *host)
{
    struct endpoint address, named;

    if (!endpoint_parse(url->host, 0, &address))
        return domain_holds(host, url->host);
    return endpoint_parse(host, 0, &named) && str_eq(address.text, named.text);
}

char *url_resolve(const char *base, const char *reference)
{
    CURLU *parsed = curl_url();
    bool resolved =
        parsed && curl_url_set(parsed, CURLUPART_URL, base, 0) == CURLUE_OK &&
        curl_url_set(parsed, CURLUPART_URL, reference, CURLU_NON_SUPPORT_SCHEME) == CURLUE_OK;
    char *text = resolved ? part(parsed, CURLUPART_URL, 0) : NULL;

    curl_url_cleanup(parsed);
    return text;
}

char *url_origin(const struct url *url)
{
    if (url->port == (str_eq(url->scheme, "https") ? 443 : 80))
        return xformat("%s://%s", url->scheme, url->host);
    return xformat("%s://%s:%u", url->scheme, url->host, url->port);
}
