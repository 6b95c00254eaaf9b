#include "daemon/cli/anchor.h"

#include <sys/stat.h>
#include <unistd.h>

#include "proto/base/alloc.h"

/* The nearest folder with .git at or above the working one, else the working one. It has no final
 * slash, so "/" is empty. */
static char *repository_root(void)
{
    scoped_free char *cwd = realpath(".", NULL) ?: xstrdup("");
    scoped_free char *folder = xstrdup(cwd);

    for (char *slash; (slash = strrchr(folder, '/')); *slash = '\0') {
        scoped_free char *marker = xformat("%s/.git", folder);
        if (access(marker, F_OK) == 0)
            return ptr_move(folder);
    }
    return xstrdup(str_eq(cwd, "/") ? "" : cwd);
}

/* NULL unless it is a regular file within the repository. */
static char *within(const char *root, const char *folder, const char *path)
{
    if (!path)
        return NULL;
    scoped_free char *joined =
        folder && *path != '/' ? xformat("%s/%s", folder, path) : xstrdup(path);
    scoped_free char *real = realpath(joined, NULL);
    struct stat st;

    if (!real || stat(real, &st) < 0 || !S_ISREG(st.st_mode) || !str_starts(real, root) ||
        real[strlen(root)] != '/')
        return NULL;
    return xstrdup(real + strlen(root) + 1);
}

char *anchor_choose(const struct options *options)
{
    static const char *const manifests[] = { ".mcp.json", "package.json", "pyproject.toml",
                                             "README.md" };
    const struct strlist *command = &options->job.command;
    scoped_free char *root = repository_root();
    char *anchor =
        within(root, NULL, options->report.anchor) ?: within(root, NULL, options->listing);

    /* The program is last: beside a script, it is only an interpreter. */
    for (size_t i = 1; i <= command->count && !anchor; i++)
        anchor = within(root, options->dir, command->items[i % command->count]);
    anchor = anchor ?: within(root, NULL, options->baseline) ?: within(root, NULL, options->policy);
    for (size_t i = 0; i < ARRAY_LEN(manifests) && !anchor; i++)
        anchor = within(root, options->dir, manifests[i]) ?: within(root, root, manifests[i]);
    return anchor;
}

int anchor_check(const char *path, struct error *err)
{
    scoped_free char *root = repository_root();
    scoped_free char *anchor = within(root, NULL, path);

    return anchor ? 0
                  : failure(err, EINVAL, "%s is not a file within %s", path, *root ? root : "/");
}

cJSON *anchor_paths(const cJSON *report)
{
    scoped_free char *root = repository_root();
    cJSON *paths = json_new_object();

    json_each(server, json_get_array(report, "servers")) {
        const char *file = json_get_string(server, "file");
        if (!file || json_get(paths, file))
            continue;
        scoped_free char *path = within(root, NULL, file);
        json_put_string(paths, file, path);
    }
    return paths;
}
