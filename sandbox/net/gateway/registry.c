#include "sandbox/net/gateway/registry.h"

#include "proto/base/alloc.h"

#define MAX_HEADER_VALUE 512
#define MAX_LINKS 1000000

const char *const registry_response_headers[] = {
    "content-type",  "content-encoding",
    "etag",          "last-modified",
    "cache-control", "vary",
    "retry-after",   "www-authenticate",
    "npm-notice",    NULL,
};

bool url_is_package_file(const struct url *url)
{
    return str_in(strrchr(url->path, '.'), ".tgz", ".whl", ".metadata", ".gz", ".bz2", ".zip");
}

int registries_load(const struct job_upstream *upstream, struct registries *ret, struct error *err)
{
    struct registries registries = { 0 };

    for (size_t i = 0; i < upstream->registry_count; i++) {
        const struct job_registry *given = &upstream->registries[i];
        struct registry *registry = array_push(registries.items, registries.count);
        const char *problem = NULL;

        if (!url_parse(given->url, &registry->url))
            problem = "is not an http or https URL";
        else if (given->authorization && strpbrk(given->authorization, "\r\n"))
            problem = "has a line break in its credential";
        if (problem) {
            registries_free(&registries);
            return failure(err, EINVAL, "the package registry %s %s", given->url, problem);
        }
        registry->authorization = given->authorization ? xstrdup(given->authorization) : NULL;
    }
    *ret = registries;
    return 0;
}

void registries_free(struct registries *registries)
{
    for (size_t i = 0; i < registries->count; i++) {
        url_free(&registries->items[i].url);
        free(registries->items[i].authorization);
    }
    free(registries->items);
    strmap_free_values(&registries->links, free);
    *registries = (struct registries){ 0 };
}

static const struct registry *registry_at(const struct registries *registries,
                                          const struct url *url)
{
    for (size_t i = 0; i < registries->count; i++)
        if (url_same_origin(&registries->items[i].url, url))
            return &registries->items[i];
    return NULL;
}

bool registries_add_link(struct registries *registries, const struct url *page, enum reach reach,
                         const struct url *file)
{
    const struct registry *registry = registry_at(registries, page);

    if (!registry || registry_at(registries, file) || !url_is_package_file(file) ||
        url_reach(file) > reach || url_reach(file) == REACH_LINK ||
        registries->links.count >= MAX_LINKS)
        return false;
    struct strmap_entry *entry = strmap_entry(&registries->links, file->text);
    if (!entry->value)
        entry->value = xmalloc(sizeof(struct registry_link));
    *(struct registry_link *)entry->value = (struct registry_link){ registry, reach };
    return true;
}

/* A wheel's metadata lies beside it, under its name and a suffix. */
const struct registry_link *registries_link(const struct registries *registries,
                                            const struct url *url)
{
    const char *text = url->text, *suffix = strstr(text, ".whl.metadata");
    scoped_free char *wheel =
        suffix ? xformat("%.*s.whl%s", (int)(suffix - text), text, suffix + strlen(".whl.metadata"))
               : NULL;
    return strmap_get(&registries->links, wheel ? wheel : text);
}

bool registries_may_link(const struct registries *registries, const char *method,
                         const struct url *url)
{
    return registries->link_to_files && str_in(method, "GET", "HEAD") && url_is_package_file(url);
}

bool registries_allow(const struct registries *registries, const char *method,
                      const struct url *url)
{
    return str_in(method, "GET", "HEAD") &&
           (registry_at(registries, url) || registries_link(registries, url));
}

/* A path that a server might resolve upwards lies under nothing but the root. */
static bool lies_under(const char *path, const char *folder)
{
    size_t len = strlen(folder) - str_ends(folder, "/");

    if (len > 0 && (strstr(path, "/..") || strpbrk(path, "\\%")))
        return false;
    return strncmp(path, folder, len) == 0 && (path[len] == '/' || path[len] == '\0');
}

const char *registries_authorization(const struct registries *registries, const struct url *url)
{
    const struct registry *best = NULL;

    for (size_t i = 0; i < registries->count; i++) {
        const struct registry *registry = &registries->items[i];
        if (registry->authorization && url_same_origin(&registry->url, url) &&
            lies_under(url->path, registry->url.path) &&
            (!best || strlen(registry->url.path) > strlen(best->url.path)))
            best = registry;
    }
    return best ? best->authorization : NULL;
}

bool registry_header_may_leave(const char *name, const char *value)
{
    scoped_free char *lower = str_lower(xstrdup(name));

    if (!value || !value[0] || strlen(value) > MAX_HEADER_VALUE)
        return false;
    for (const char *c = value; *c; c++)
        if (*c < ' ' || *c > '~')
            return false;
    return str_in(lower, "accept", "accept-encoding", "user-agent", "if-none-match",
                  "if-modified-since");
}
