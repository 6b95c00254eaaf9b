#include "daemon/cli/replace.h"

#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <sys/stat.h>

#include "daemon/common/process.h"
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

int replace_with_memfile(const char *path, int fd, size_t limit, struct error *err)
{
    scoped_buf struct buf bytes = { 0 };

    if (memfile_read(fd, limit, &bytes, err) < 0)
        return pass_on(err);
    return replace_file(path, buf_slice(&bytes), err);
}

int replace_with_result(const char *path, const char *noun, int fd, size_t limit, struct error *err)
{
    if (fd < 0)
        return failure(err, ENODATA, "%s was not written, because the audit is incomplete", path);
    if (replace_with_memfile(path, fd, limit, err) < 0)
        return failure_in(err, "the %s was not written", noun);
    process_complain("wrote the %s %s", noun, path);
    return 0;
}

void replace_make_folders(const char *path)
{
    for (const char *slash = path; (slash = strchr(slash + 1, '/'));) {
        scoped_free char *folder = xstrndup(path, (size_t)(slash - path));
        (void)mkdir(folder, 0777);
    }
}
