#include "daemon/cli/plan/cache_folder.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "daemon/cli/plan/files.h"

/* The sandbox hides the cache as it searches a mount for secrets, which it doesn't do in these. */
static bool would_show(const char *folder)
{
    return path_within(folder, "/usr") || strstr(folder, "/node_modules/") ||
           strstr(folder, "-packages/");
}

void cache_folder_attach(struct job_install *install)
{
    const char *chosen = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    struct stat st;

    /* Under sudo, HOME may be someone else's. */
    if (!str_starts(chosen, "/") &&
        (!home || home[0] != '/' || stat(home, &st) < 0 || st.st_uid != geteuid()))
        return;
    scoped_free char *base = str_starts(chosen, "/") ? xstrdup(chosen) : xformat("%s/.cache", home);
    (void)mkdir(base, 0700);
    scoped_free char *real = realpath(base, NULL);
    scoped_free char *path = real ? path_resolve(real, JOB_CACHE_NAME) : NULL;
    if (!path || would_show(path))
        return;
    (void)mkdir(path, 0700);
    install->cache = open(path, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (install->cache >= 0)
        install->cache_path = ptr_move(path);
}
