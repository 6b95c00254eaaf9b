#include "daemon/server/intake/snapshot.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include "daemon/server/store/shelf.h"
#include "proto/base/fd.h"
#include "proto/base/strmap.h"
#include "sandbox/decoys/secrets.h"
#include "sandbox/fs/folder.h"
#include "sandbox/fs/inroot.h"

#define MAX_DEPTH 200

struct copying {
    struct shares shares;
    const struct share *share; /* the one at hand */
    struct strmap secrets;     /* by path: a text that gets the copy covered in its turn */
    struct buf path;
    int64_t *room;
    struct error *err;
};

static int note_secret(void *context, const char *path, const cJSON *decoy,
                       struct error *err __attribute__((unused)))
{
    struct copying *copying = context;
    const char *sign = json_string(json_first(json_get(decoy, "holding")));

    strmap_entry(&copying->secrets, path)->value = xstrdup(sign ? sign : "");
    return 0;
}

static int complain(struct copying *copying, int code)
{
    return failure(
        copying->err, code, "the daemon doesn't see your %s, and cannot keep a copy of %s: %s",
        copying->share->path, buf_str(&copying->path),
        code == EDQUOT ? "it is over your share of the store (user-storage)" : strerror(code));
}

static bool is_kernels(int handle)
{
    struct statfs fs;
    return fstatfs(handle, &fs) < 0 || fs.f_type == PROC_SUPER_MAGIC || fs.f_type == SYSFS_MAGIC;
}

static int copy_file(struct copying *copying, int handle, const struct stat *st, int into,
                     const char *name)
{
    const char *stand_in = strmap_get(&copying->secrets, buf_str(&copying->path));
    scoped_fd int from = stand_in ? -1 : open(fd_path(handle).text, O_RDONLY | O_CLOEXEC);
    if (!stand_in && from < 0 && errno != EACCES)
        return complain(copying, errno);

    mode_t mode = from < 0 && !stand_in ? 0 : st->st_mode & 0111 ? 0755 : 0644;
    scoped_fd int to = openat(into, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    int result = to < 0      ? -errno
                 : from >= 0 ? shelf_copy(from, to, copying->room)
                             : fd_write_all(to, slice_str(stand_in));
    (void)futimens(to, (struct timespec[]){ st->st_atim, st->st_mtim });
    return result < 0 ? complain(copying, -result) : 0;
}

static int copy(struct copying *copying, int handle, int into, const char *name, int depth);

/* What can't be listed, or lies under another mount, stays empty. */
static int copy_folder(struct copying *copying, int handle, int into, const char *name, int depth)
{
    const char *path = buf_str(&copying->path);
    size_t len = copying->path.len;

    if (depth > MAX_DEPTH || mkdirat(into, name, 0755) < 0)
        return complain(copying, depth > MAX_DEPTH ? ELOOP : errno);
    if (strmap_has(&copying->secrets, path) ||
        shares_find(&copying->shares, path) != copying->share)
        return 0;
    scoped_fd int made = openat(into, name, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    scoped_folder DIR *folder = folder_open(handle, ".");
    if (!folder)
        return errno == EACCES ? 0 : complain(copying, errno);
    for (const struct dirent *entry; (entry = folder_next(folder));) {
        scoped_fd int child = openat(handle, entry->d_name, O_PATH | O_NOFOLLOW | O_CLOEXEC);
        buf_printf(&copying->path, "/%s", entry->d_name);
        if (child < 0 && errno != ENOENT && errno != EACCES)
            return complain(copying, errno);
        if (child >= 0 && copy(copying, child, made, entry->d_name, depth + 1) < 0)
            return pass_on(copying->err);
        buf_truncate(&copying->path, len);
    }
    return 0;
}

static int copy(struct copying *copying, int handle, int into, const char *name, int depth)
{
    struct stat st;

    if (fstat(handle, &st) < 0)
        return complain(copying, errno);
    if (is_kernels(handle))
        return 0;
    if ((*copying->room -= SHELF_ENTRY_BYTES) < 0)
        return complain(copying, EDQUOT);
    if (S_ISREG(st.st_mode))
        return copy_file(copying, handle, &st, into, name);
    if (S_ISDIR(st.st_mode))
        return copy_folder(copying, handle, into, name, depth);
    scoped_free char *target = S_ISLNK(st.st_mode) ? link_target(handle, "") : NULL;
    return target && symlinkat(target, into, name) < 0 ? complain(copying, errno) : 0;
}

int snapshot_take(const struct job *job, const bool *wanted, int folder, int64_t *room,
                  struct error *err)
{
    struct share items[JOB_MAX_MOUNTS];
    struct copying copying = { { items, job->mount_count }, .room = room, .err = err };
    struct stat st;

    for (size_t i = 0; i < job->mount_count; i++)
        items[i] = (struct share){ job->mounts[i].path, job->mounts[i].fd,
                                   fstat(job->mounts[i].fd, &st) == 0 && S_ISDIR(st.st_mode) };
    (void)umask(022);
    int result = secrets_find(&copying.shares, NULL, note_secret, &copying, err);
    for (size_t i = 0; result == 0 && i < job->mount_count; i++) {
        scoped_free char *name = xformat("%zu", i);
        copying.share = &items[i];
        buf_truncate(&copying.path, 0);
        buf_add_str(&copying.path, items[i].path);
        result = wanted[i] ? copy(&copying, items[i].tree, folder, name, 0) : 0;
    }
    if (result == 0 && syncfs(folder) < 0)
        result = failure(err, errno, "the daemon cannot keep a copy of the job's folders: %m");
    strmap_free_values(&copying.secrets, free);
    buf_free(&copying.path);
    return result;
}
