#include "daemon/worker/ports.h"

#include "policy/text/pattern.h"
#include "proto/base/alloc.h"

#define MOST_ORIGINS 8
#define MOST_NAMED_PATHS 4
#define OUTPUT_KEPT (64 * KIB)

static const char *const common_paths[] = {
    "/mcp", "/sse", "/", "/api/mcp", "/v1/mcp", "/mcp/sse"
};

static void add_origin(struct ports *ports, const char *host, int64_t port)
{
    scoped_free char *origin =
        xformat(strchr(host, ':') ? "http://[%s]:%d" : "http://%s:%d", host, (int)port);

    if (ports->origins.count < MOST_ORIGINS)
        strlist_add_once(&ports->origins, origin);
}

static void add_listener(struct ports *ports, const char *address, int64_t port)
{
    if (!address || port <= 0)
        return;
    if (str_in(address, "0.0.0.0", "::"))
        add_origin(ports, "127.0.0.1", port);
    if (!str_eq(address, "0.0.0.0"))
        add_origin(ports, str_eq(address, "::") ? "::1" : address, port);
}

void ports_notice(struct ports *ports, const cJSON *event)
{
    const char *type = json_get_string(event, "type");

    if (str_eq(type, "launch"))
        ports_free(ports);
    else if (str_eq(type, "listen"))
        add_listener(ports, json_get_string(event, "address"), json_get_int(event, "port", 0));
    else if (str_eq(type, "stderr") && ports->output.len < OUTPUT_KEPT)
        (void)json_bytes(json_get(event, "data"), &ports->output);
}

/* The path of a local URL, or a bare one that ends as MCP's do. */
static void add_named_paths(struct strlist *paths, struct slice text)
{
    static struct pattern path = {
        .source = "(?|https?://(?:localhost|[\\d.]{7,15}+|\\[[\\da-f:]{2,40}+\\])(?::\\d{1,5}+)?"
                  "((?:/[\\w~-]{1,60}+(?:\\.\\w{1,20}+)*+){1,6}+/?)|"
                  "(?<![\\w/.:~-])((?:/[\\w-]{1,40}+){0,3}/(?:mcp|sse))(?![\\w/-]|\\.\\w))"
    };
    size_t offset = 0, most = paths->count + MOST_NAMED_PATHS;

    for (struct slice match; paths->count < most && pattern_next(&path, text, &offset, &match);) {
        scoped_free char *found = xstrndup((const char *)match.at, match.len);
        strlist_add_once(paths, found);
    }
}

void ports_guess(const struct ports *ports, struct slice documents, struct strlist *out)
{
    scoped_strlist struct strlist paths = { 0 };

    if (ports->origins.count == 0)
        return;
    add_named_paths(&paths, buf_slice(&ports->output));
    for (size_t i = 0; i < ARRAY_LEN(common_paths); i++)
        strlist_add_once(&paths, common_paths[i]);
    add_named_paths(&paths, documents);
    strlist_each(path, &paths)
        strlist_each(origin, &ports->origins)
            strlist_add_owned(out, xformat("%s%s", origin, path));
}

void ports_free(struct ports *ports)
{
    strlist_free(&ports->origins);
    buf_free(&ports->output);
}
