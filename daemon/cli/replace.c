#include "daemon/cli/replace.h"

#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <sys/stat.h>

#include "proto/base/alloc.h"
#include "proto/base/fd.h"

static char *final_path(const char *path)
{
    return realpath(path, NULL) ?: xstrdup(path);
}

int replace_check(const char *path, struct error *err)
{
    scoped_free char *target = final_path(path);
    struct stat st;

    if (stat(target, &st) == 0 && !S_ISREG(st.st_mode))
        return failure(err, EINVAL, "cannot write %s: it is not a regular file", path);
    if (access(dirname(target), W_OK | X_OK) < 0)
        return failure(err, errno, "cannot write %s: %m", path);
    return 0;
}

int replace_file(const char *path, struct slice bytes, struct error *err)
{
    scoped_free char *target = final_path(path);
    scoped_free char *draft = xformat("%s.%08x", target, arc4random());
    scoped_fd int fd = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    struct stat old;

    if (fd < 0)
        return failure(err, errno, "cannot write %s: %m", path);
    if ((stat(target, &old) == 0 && fchmod(fd, old.st_mode & 0777) < 0) ||
        fd_write_all(fd, bytes) < 0 || fsync(fd) < 0 || rename(draft, target) < 0) {
        (void)failure(err, errno, "cannot write %s: %m", path);
        (void)unlink(draft);
        return pass_on(err);
    }
    return 0;
}

void replace_make_folders(const char *path)
{
    for (const char *slash = path; (slash = strchr(slash + 1, '/'));) {
        scoped_free char *folder = xstrndup(path, (size_t)(slash - path));
        (void)mkdir(folder, 0777);
    }
}
