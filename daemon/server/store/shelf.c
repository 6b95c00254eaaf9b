#include "daemon/server/store/shelf.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/sendfile.h>
#include <sys/stat.h>

#include "proto/base/fd.h"
#include "sandbox/fs/folder.h"

#define TRASH "trash"

int shelf_prepare(const char *state, struct error *err)
{
    static const char *const shelves[] = { SHELF_INPUTS, SHELF_RESULTS, TRASH };

    for (size_t i = 0; i < ARRAY_LEN(shelves); i++) {
        scoped_free char *path = xformat("%s/%s", state, shelves[i]);
        struct stat st;
        if ((mkdir(path, 0700) < 0 && errno != EEXIST) || lstat(path, &st) < 0)
            return failure(err, errno, "cannot make %s: %m", path);
        if (!S_ISDIR(st.st_mode) || st.st_uid != geteuid() || (st.st_mode & (S_IRWXG | S_IRWXO)))
            return failure(err, EPERM, "%s must be a folder that only this user can use", path);
    }
    return 0;
}

int shelf_open(const char *state, const char *shelf, const char *id, bool make, int *ret_fd,
               struct error *err)
{
    scoped_free char *path = xformat("%s/%s", state, shelf);
    scoped_fd int parent = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

    bool ready = parent >= 0 && (!make || mkdirat(parent, id, 0700) == 0 || errno == EEXIST);
    int fd = ready ? openat(parent, id, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
    if (fd < 0)
        return failure(err, errno, "the daemon cannot %s the job's %s: %m", make ? "keep" : "read",
                       shelf);
    *ret_fd = fd;
    return 0;
}

int shelf_copy(int from, int to, int64_t *room)
{
    struct stat st;

    if (fstat(from, &st) < 0)
        return -errno;
    if (st.st_size > *room - SHELF_ENTRY_BYTES)
        return -EDQUOT;
    *room -= st.st_size + SHELF_ENTRY_BYTES;
    for (off_t done = 0; done < st.st_size;) {
        ssize_t n = sendfile(to, from, &done, (size_t)(st.st_size - done));
        if (n <= 0)
            return n < 0 ? -errno : 0;
    }
    return 0;
}

int shelf_put(int folder, const char *name, int from, int64_t *room, struct error *err)
{
    scoped_fd int to = openat(folder, name, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    int result = to < 0 ? -errno : shelf_copy(from, to, room);

    if (result == 0) {
        /* Begun now, the writes of all the job's files share the first wait of shelf_flush. */
        (void)sync_file_range(to, 0, 0, SYNC_FILE_RANGE_WRITE);
        return 0;
    }
    (void)unlinkat(folder, name, 0);
    return failure(err, -result, "the daemon cannot keep the job's %s: %s", name,
                   result == -EDQUOT ? "it is over your share of the store (user-storage)"
                                     : strerror(-result));
}

static bool flush_entry(int folder, const char *name)
{
    scoped_fd int fd = openat(folder, name, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);

    return fd >= 0 && fsync(fd) == 0;
}

int shelf_flush(int folder, struct error *err)
{
    scoped_folder DIR *entries = folder_open(folder, ".");
    bool flushed = entries;

    for (const struct dirent *entry; flushed && (entry = folder_next(entries));)
        flushed = flush_entry(folder, entry->d_name);
    if (flushed && fsync(folder) == 0 && flush_entry(folder, ".."))
        return 0;
    return failure(err, errno, "the daemon cannot keep the job's files: %m");
}

static void remove_tree(int parent, const char *name)
{
    if (unlinkat(parent, name, 0) == 0)
        return;
    scoped_folder DIR *folder = folder_open(parent, name);
    for (const struct dirent *entry; folder && (entry = folder_next(folder));)
        remove_tree(dirfd(folder), entry->d_name);
    (void)unlinkat(parent, name, AT_REMOVEDIR);
}

bool shelf_discard(const char *state, const char *shelf, const char *id)
{
    scoped_free char *from = xformat("%s/%s/%s", state, shelf, id);
    scoped_free char *to = xformat("%s/" TRASH "/%s-%s", state, shelf, id);

    if (rename(from, to) == 0)
        return true;
    if (errno != ENOENT)
        remove_tree(AT_FDCWD, from);
    return false;
}

int shelf_empty_trash(const void *state, struct frame *reply __attribute__((unused)),
                      struct error *err)
{
    scoped_free char *path = xformat("%s/" TRASH, (const char *)state);
    scoped_folder DIR *trash = folder_open(AT_FDCWD, path);

    if (!trash)
        return failure(err, errno, "cannot empty %s: %m", path);
    for (const struct dirent *entry; (entry = folder_next(trash));)
        remove_tree(dirfd(trash), entry->d_name);
    return 0;
}
