#include "sandbox/fs/inroot.h"

#include <fcntl.h>
#include <limits.h>
#include <linux/openat2.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "proto/base/alloc.h"
#include "proto/base/fd.h"
#include "proto/base/path.h"

#define RACE_RETRIES 64

int inroot_open(int root, const char *path, int flags, mode_t mode)
{
    struct open_how how = {
        .flags = (uint64_t)(flags | O_CLOEXEC),
        .mode = mode,
        .resolve = RESOLVE_IN_ROOT | RESOLVE_NO_MAGICLINKS,
    };
    /* A rename or mount anywhere on the host makes the kernel give up on a "..". */
    for (int tries = 0;; tries++) {
        int fd = (int)syscall(SYS_openat2, root, path, &how, sizeof how);
        if (fd >= 0 || errno != EAGAIN || tries == RACE_RETRIES)
            return fd;
    }
}

static int open_made_folder(int root, const char *path)
{
    int fd = inroot_open(root, path, O_PATH | O_DIRECTORY, 0);
    if (fd >= 0 || errno != ENOENT || strcmp(path, "/") == 0)
        return fd;
    scoped_free char *parent_path = path_parent(path);
    scoped_fd int parent = open_made_folder(root, parent_path);
    if (parent < 0 || mkdirat(parent, path_name(path), 0755) < 0)
        return -1;
    return inroot_open(root, path, O_PATH | O_DIRECTORY, 0);
}

static int open_made_parent(int root, const char *path)
{
    scoped_free char *parent = path_parent(path);
    return open_made_folder(root, parent);
}

int inroot_make_folder(int root, const char *path, struct error *err)
{
    scoped_fd int fd = open_made_folder(root, path);
    return fd < 0 ? failure(err, errno, "cannot make the folder %s: %m", path) : 0;
}

int inroot_write(int root, const char *path, struct slice bytes, mode_t mode, struct error *err)
{
    scoped_fd int parent = open_made_parent(root, path);
    scoped_fd int fd =
        parent < 0 ? -1
                   : openat(parent, path_name(path), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (fd < 0 || fd_write_all(fd, bytes) < 0)
        return failure(err, errno, "cannot write %s: %m", path);
    return 0;
}

int inroot_link(int root, const char *path, const char *target, struct error *err)
{
    scoped_fd int parent = open_made_parent(root, path);
    if (parent < 0 || symlinkat(target, parent, path_name(path)) < 0)
        return failure(err, errno, "cannot make the link %s: %m", path);
    return 0;
}

int inroot_read(int root, const char *path, size_t limit, struct buf *out)
{
    struct stat st;
    scoped_fd int fd = inroot_open(root, path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY, 0);
    if (fd < 0 || fstat(fd, &st) < 0)
        return -errno;
    return S_ISREG(st.st_mode) ? fd_read_all(fd, limit, out) : -EINVAL;
}

struct fd_path fd_path(int fd)
{
    struct fd_path path;
    (void)snprintf(path.text, sizeof path.text, "/proc/self/fd/%d", fd);
    return path;
}

char *link_target(int dir, const char *path)
{
    char target[PATH_MAX];
    ssize_t len = readlinkat(dir, path, target, sizeof target);
    return len > 0 ? xstrndup(target, (size_t)len) : NULL;
}
