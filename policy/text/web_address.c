#include "policy/text/web_address.h"

#include <http_parser.h>

#include "policy/text/hostname.h"
#include "proto/base/alloc.h"
#include "proto/base/str.h"

/* The parser's offsets have 16 bits. */
#define LONGEST_URL (16 * KIB)

static struct slice part_of(const char *text, const struct http_parser_url *parts,
                            enum http_parser_url_fields field)
{
    bool present = parts->field_set & 1U << field;

    return slice_of(present ? text + parts->field_data[field].off : NULL,
                    parts->field_data[field].len);
}

bool web_address_parse(const char *text, struct web_address *ret)
{
    struct http_parser_url parts = { 0 };
    struct buf origin = { 0 };

    *ret = (struct web_address){ 0 };
    if (!text || strlen(text) > LONGEST_URL ||
        (strncasecmp(text, "http://", 7) != 0 && strncasecmp(text, "https://", 8) != 0) ||
        http_parser_parse_url(text, strlen(text), 0, &parts) != 0)
        return false;
    ret->secure = text[4] != ':';
    int usual_port = ret->secure ? 443 : 80;
    struct slice path = part_of(text, &parts, UF_PATH);
    ret->host = hostname_normalise(part_of(text, &parts, UF_HOST));
    ret->port = parts.field_set & 1U << UF_PORT ? parts.port : usual_port;
    ret->path = xstrndup((const char *)path.at, path.len - slice_is(slice_tail(path, 1), "/"));

    buf_printf(&origin, strchr(ret->host, ':') ? "%s://[%s]" : "%s://%s",
               ret->secure ? "https" : "http", ret->host);
    if (ret->port != usual_port)
        buf_printf(&origin, ":%d", ret->port);
    ret->origin = buf_take(&origin);
    return true;
}

void web_address_free(struct web_address *address)
{
    free(address->host);
    free(address->origin);
    free(address->path);
    *address = (struct web_address){ 0 };
}

char *web_address_resolve(const struct web_address *base, const char *reference)
{
    const char *last_slash = strrchr(base->path, '/');

    if (reference[strcspn(reference, ":/?#")] == ':')
        return xstrdup(reference);
    if (str_starts(reference, "//"))
        return xformat("%s:%s", base->secure ? "https" : "http", reference);
    if (reference[0] == '/')
        return xformat("%s%s", base->origin, reference);
    return xformat("%s%.*s/%s", base->origin, last_slash ? (int)(last_slash - base->path) : 0,
                   base->path, reference);
}
