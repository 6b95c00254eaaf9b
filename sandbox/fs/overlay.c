#include "sandbox/fs/overlay.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <mntent.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include "proto/base/alloc.h"
#include "proto/base/fd.h"
#include "proto/base/path.h"
#include "sandbox/fs/folder.h"
#include "sandbox/fs/inroot.h"

int overlay_list_mounts(const char *below, struct strlist *out, struct error *err)
{
    FILE *table = setmntent("/proc/self/mounts", "re");
    if (!table)
        return failure(err, errno, "cannot list the mounts: %m");
    for (const struct mntent *entry; (entry = getmntent(table));)
        if (path_within(entry->mnt_dir, below))
            strlist_add(out, entry->mnt_dir);
    (void)endmntent(table);
    return 0;
}

int overlay_bind(int source, int target, unsigned attributes, struct error *err)
{
    struct mount_attr wanted = { .attr_set = attributes };
    scoped_fd int copy = open_tree(source, "", OPEN_TREE_CLONE | OPEN_TREE_CLOEXEC | AT_EMPTY_PATH);
    if (copy < 0 || mount_setattr(copy, "", AT_EMPTY_PATH, &wanted, sizeof wanted) < 0 ||
        move_mount(copy, "", target, "", MOVE_MOUNT_F_EMPTY_PATH | MOVE_MOUNT_T_EMPTY_PATH) < 0)
        return failure(err, errno, "cannot make a bind mount: %m");
    return 0;
}

static int open_entry(int dir, const char *name)
{
    return openat(dir, name, O_PATH | O_NOFOLLOW | O_CLOEXEC);
}

static int open_made_entry(int dir, const char *name)
{
    (void)mkdirat(dir, name, 0755);
    return open_entry(dir, name);
}

static int mount_whole(const struct overlay *overlay, struct error *err)
{
    bool writable = overlay->scratch >= 0;
    scoped_fd int upper = writable ? open_made_entry(overlay->scratch, "upper") : -1;
    scoped_fd int work = writable ? open_made_entry(overlay->scratch, "work") : -1;
    scoped_buf struct buf options = { 0 };

    buf_printf(&options, "userxattr,lowerdir=%s:%s", fd_path(overlay->cover).text,
               fd_path(overlay->lower).text);
    if (writable)
        buf_printf(&options, ",upperdir=%s,workdir=%s", fd_path(upper).text, fd_path(work).text);
    if (mount("overlay", fd_path(overlay->target).text, "overlay",
              MS_NOSUID | MS_NODEV | (writable ? 0 : MS_RDONLY), buf_str(&options)) < 0)
        return failure(err, errno, "cannot make an overlay: %m");
    return 0;
}

static bool is_kernel_view(int fd)
{
    struct statfs fs;
    return fstatfs(fd, &fs) < 0 || fs.f_type == PROC_SUPER_MAGIC || fs.f_type == SYSFS_MAGIC ||
           fs.f_type == DEVPTS_SUPER_MAGIC || fs.f_type == NSFS_MAGIC;
}

static int mount_entry(const struct overlay *parent, const char *name,
                       const struct strlist *submounts, struct error *err)
{
    struct stat st;
    scoped_fd int lower = open_entry(parent->lower, name);

    /* The cover is what the target shows, so an entry that it already has is a decoy. */
    bool covered =
        fstatat(parent->cover, name, &st, AT_SYMLINK_NOFOLLOW) == 0 && !S_ISDIR(st.st_mode);
    if (covered || fstat(lower, &st) < 0 || is_kernel_view(lower))
        return 0;
    if (S_ISLNK(st.st_mode)) {
        scoped_free char *target = link_target(lower, "");
        return target && symlinkat(target, parent->cover, name) < 0
                   ? failure(err, errno, "cannot copy the link %s: %m", name)
                   : 0;
    }
    if (S_ISREG(st.st_mode)) {
        (void)mknodat(parent->target, name, S_IFREG | 0644, 0);
        scoped_fd int target = open_entry(parent->target, name);
        return overlay_bind(lower, target, MOUNT_ATTR_RDONLY, err);
    }
    if (!S_ISDIR(st.st_mode))
        return 0;

    scoped_fd int cover = open_made_entry(parent->cover, name);
    scoped_fd int target = open_entry(parent->target, name);
    scoped_fd int scratch = parent->scratch < 0 ? -1 : open_made_entry(parent->scratch, name);
    return overlay_mount(&(struct overlay){ lower, cover, scratch, target }, submounts, err);
}

/* An overlay doesn't cross mounts, so a folder with mounts below it is put together entry by entry.
 */
static int mount_in_parts(const struct overlay *overlay, const struct strlist *submounts,
                          struct error *err)
{
    scoped_folder DIR *folder = folder_open(overlay->lower, ".");
    scoped_free char *target_path = link_target(AT_FDCWD, fd_path(overlay->target).text);

    if (!folder || !target_path)
        return failure(err, errno, "cannot list a folder that holds other mounts: %m");
    if (overlay_bind(overlay->cover, overlay->target, MOUNT_ATTR_NOSUID, err) < 0)
        return pass_on(err);
    scoped_fd int target = open_entry(AT_FDCWD, target_path);
    struct overlay parts = { overlay->lower, overlay->cover, overlay->scratch, target };
    for (const struct dirent *entry; (entry = folder_next(folder));)
        if (mount_entry(&parts, entry->d_name, submounts, err) < 0)
            return pass_on(err);

    struct mount_attr read_only = { .attr_set = MOUNT_ATTR_RDONLY };
    if (overlay->scratch < 0 &&
        mount_setattr(target, "", AT_EMPTY_PATH, &read_only, sizeof read_only) < 0)
        return failure(err, errno, "cannot make a folder read-only: %m");
    return 0;
}

int overlay_mount(const struct overlay *overlay, const struct strlist *submounts, struct error *err)
{
    scoped_free char *lower_path = link_target(AT_FDCWD, fd_path(overlay->lower).text);
    strlist_each(path, submounts)
        if (path_within(path, lower_path) && !str_eq(path, lower_path))
            return mount_in_parts(overlay, submounts, err);
    return mount_whole(overlay, err);
}
