#include "proto/base/path.h"

#include "proto/base/buf.h"

static void add_components(struct buf *out, const char *path)
{
    struct slice rest = slice_str(path), part;
    while (slice_split(&rest, '/', &part)) {
        if (slice_is(part, "..")) {
            const char *slash = strrchr(buf_str(out), '/');
            buf_truncate(out, slash ? (size_t)(slash - out->data) : 0);
        } else if (part.len > 0 && !slice_is(part, ".")) {
            buf_add_char(out, '/');
            buf_add_slice(out, part);
        }
    }
}

char *path_resolve(const char *base, const char *path)
{
    struct buf out = { 0 };
    if (path[0] != '/')
        add_components(&out, base);
    add_components(&out, path);
    if (out.len == 0)
        buf_add_char(&out, '/');
    return buf_take(&out);
}

bool path_within(const char *path, const char *folder)
{
    if (!path || !folder)
        return false;
    size_t len = strcmp(folder, "/") == 0 ? 0 : strlen(folder);
    return strncmp(path, folder, len) == 0 && (path[len] == '/' || path[len] == '\0');
}

const char *path_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

char *path_parent(const char *path)
{
    return path_resolve(path, "..");
}
