#include "sandbox/fs/folder.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "proto/base/fd.h"
#include "proto/base/str.h"

DIR *folder_open(int dir, const char *path)
{
    scoped_fd int fd = openat(dir, path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    DIR *folder = fd < 0 ? NULL : fdopendir(fd);
    if (folder)
        (void)fd_take(&fd);
    return folder;
}

const struct dirent *folder_next(DIR *folder)
{
    struct dirent *entry;
    struct stat st;

    do
        entry = folder ? readdir(folder) : NULL;
    while (entry && str_in(entry->d_name, ".", ".."));
    if (entry && entry->d_type == DT_UNKNOWN &&
        fstatat(dirfd(folder), entry->d_name, &st, AT_SYMLINK_NOFOLLOW) == 0)
        entry->d_type = IFTODT(st.st_mode);
    return entry;
}

pid_t folder_next_pid(DIR *folder)
{
    for (const struct dirent *entry; (entry = folder_next(folder));) {
        long pid = strtol(entry->d_name, NULL, 10);
        if (pid > 0)
            return (pid_t)pid;
    }
    return 0;
}

void folder_drop(DIR **folder)
{
    if (*folder)
        (void)closedir(*folder);
}
