#include "sandbox/fs/rootfs.h"

#include <fcntl.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "proto/base/alloc.h"
#include "proto/base/fd.h"
#include "sandbox/fs/folder.h"
#include "sandbox/fs/inroot.h"
#include "sandbox/fs/overlay.h"

/* Any folder would do: the mount is private, and the shares have been taken by now. */
#define STAGE "/tmp"
#define BYTES_PER_INODE 4096
#define MOST_ADOPTED_FOLDERS 500

int rootfs_begin(struct rootfs *rootfs, const struct shares *shares, int64_t scratch_bytes,
                 struct error *err)
{
    scoped_free char *options =
        xformat("mode=0755,size=%lld,nr_inodes=%lld", (long long)scratch_bytes,
                (long long)scratch_bytes / BYTES_PER_INODE + 4096);

    rootfs->shares = shares;
    if (mount("tmpfs", STAGE, "tmpfs", MS_NOSUID | MS_NODEV, options) < 0 ||
        mkdir(STAGE "/root", 0755) < 0 ||
        mount(STAGE "/root", STAGE "/root", NULL, MS_BIND, NULL) < 0 ||
        (rootfs->stage = open(STAGE, O_PATH | O_DIRECTORY | O_CLOEXEC)) < 0 ||
        (rootfs->root = open(STAGE "/root", O_PATH | O_DIRECTORY | O_CLOEXEC)) < 0)
        return failure(err, errno, "cannot mount a tmpfs for the job's root: %m");
    return 0;
}

static char *layer_path(const struct rootfs *rootfs, const struct share *share, const char *layer)
{
    return xformat("/%s/%td", layer, share - rootfs->shares->items);
}

int rootfs_plant(const struct rootfs *rootfs, const char *path, struct slice bytes, mode_t mode,
                 struct error *err)
{
    const struct share *share = shares_find(rootfs->shares, path);
    if (!share)
        return inroot_write(rootfs->root, path, bytes, mode, err);

    scoped_free char *cover = layer_path(rootfs, share, "cover");
    scoped_free char *staged = xformat("%s%s", cover, path + strlen(share->path));
    return inroot_write(rootfs->stage, staged, bytes, mode, err);
}

/* An overlay takes a folder's owner from its topmost layer. */
static void mirror_folders(const struct rootfs *rootfs, int parent, const char *name,
                           const char *staged, int *budget)
{
    scoped_folder DIR *folder = folder_open(parent, name);
    struct error ignored;

    if (!folder || --*budget < 0 || inroot_make_folder(rootfs->stage, staged, &ignored) < 0)
        return;
    for (const struct dirent *entry; (entry = folder_next(folder));) {
        if (entry->d_type != DT_DIR || str_in(entry->d_name, "node_modules", ".git"))
            continue;
        scoped_free char *inner = xformat("%s/%s", staged, entry->d_name);
        mirror_folders(rootfs, dirfd(folder), entry->d_name, inner, budget);
    }
}

void rootfs_adopt(const struct rootfs *rootfs, const char *path)
{
    const struct share *share = shares_find(rootfs->shares, path);
    int budget = MOST_ADOPTED_FOLDERS;
    struct stat st;

    if (!share || !share->writable)
        return;
    scoped_free char *inside = xformat("%s/", path + strlen(share->path));
    scoped_fd int top = inroot_open(share->tree, inside, O_PATH | O_DIRECTORY, 0);
    if (top < 0 || fstat(top, &st) < 0 || st.st_uid == SANDBOX_UID)
        return;
    scoped_free char *cover = layer_path(rootfs, share, "cover");
    scoped_free char *staged = xformat("%s%s", cover, path + strlen(share->path));
    mirror_folders(rootfs, top, ".", staged, &budget);
}

/* Opens a folder or file to mount on or from, making an empty one if there is none. */
static int open_place(int root, const char *path, bool folder, struct error *err)
{
    int fd = inroot_open(root, path, O_PATH, 0);
    if (fd >= 0)
        return fd;
    if ((folder ? inroot_make_folder(root, path, err)
                : inroot_write(root, path, slice_str(""), 0644, err)) < 0)
        return -1;
    fd = inroot_open(root, path, O_PATH, 0);
    return fd >= 0 ? fd : failure(err, errno, "cannot open %s: %m", path);
}

static int open_layer(const struct rootfs *rootfs, const struct share *share, const char *layer,
                      struct error *err)
{
    scoped_free char *path = layer_path(rootfs, share, layer);
    return open_place(rootfs->stage, path, share->folder, err);
}

static int attach(const struct rootfs *rootfs, const struct share *share, struct error *err)
{
    scoped_fd int place = open_layer(rootfs, share, "lower", err);
    if (place < 0)
        return pass_on(err);
    if (move_mount(share->tree, "", place, "", MOVE_MOUNT_F_EMPTY_PATH | MOVE_MOUNT_T_EMPTY_PATH) <
        0)
        return failure(err, errno, "cannot mount %s: %m", share->path);
    return 0;
}

static int mount_share(const struct rootfs *rootfs, const struct share *share,
                       const struct strlist *submounts, struct error *err)
{
    scoped_fd int target = open_place(rootfs->root, share->path, share->folder, err);
    if (target < 0)
        return pass_on(err);
    if (!share->folder) {
        scoped_free char *cover_path = layer_path(rootfs, share, "cover");
        scoped_fd int decoy = inroot_open(rootfs->stage, cover_path, O_PATH, 0);
        return overlay_bind(decoy >= 0 ? decoy : share->tree, target, MOUNT_ATTR_RDONLY, err);
    }
    scoped_fd int cover = open_layer(rootfs, share, "cover", err);
    scoped_fd int scratch = share->writable ? open_layer(rootfs, share, "scratch", err) : -1;
    if (cover < 0 || (share->writable && scratch < 0))
        return pass_on(err);
    return overlay_mount(&(struct overlay){ share->tree, cover, scratch, target }, submounts, err);
}

static int mount_devices(const struct rootfs *rootfs, struct error *err)
{
    static const char *const devices[] = { "/dev/null",   "/dev/zero",    "/dev/full",
                                           "/dev/random", "/dev/urandom", "/dev/tty" };
    for (size_t i = 0; i < ARRAY_LEN(devices); i++) {
        scoped_fd int source = open(devices[i], O_PATH | O_CLOEXEC);
        if (source < 0)
            continue;
        /* Read-only stops chmod on the host's node; the device itself stays writable. */
        scoped_fd int target = open_place(rootfs->root, devices[i], false, err);
        if (target < 0 || overlay_bind(source, target, MOUNT_ATTR_RDONLY, err) < 0)
            return failure_in(err, "%s", devices[i]);
    }
    /* Few servers want terminals, so a host without devpts is no reason to stop. */
    (void)mount("devpts", STAGE "/root/dev/pts", "devpts", MS_NOSUID | MS_NOEXEC,
                "newinstance,ptmxmode=0666,mode=0620,max=64");
    return 0;
}

int rootfs_mount_shares(const struct rootfs *rootfs, struct error *err)
{
    const struct shares *shares = rootfs->shares;
    scoped_strlist struct strlist submounts = { 0 };
    scoped_fd int etc = open_place(rootfs->root, "/etc", true, err);

    if (etc < 0 || overlay_bind(etc, etc, MOUNT_ATTR_NOSUID, err) < 0 ||
        mount_devices(rootfs, err) < 0)
        return pass_on(err);
    for (size_t i = 0; i < shares->count; i++)
        if (attach(rootfs, &shares->items[i], err) < 0)
            return pass_on(err);
    if (overlay_list_mounts(STAGE "/lower", &submounts, err) < 0)
        return pass_on(err);
    for (size_t i = 0; i < shares->count; i++)
        if (mount_share(rootfs, &shares->items[i], &submounts, err) < 0)
            return failure_in(err, "cannot share %s", shares->items[i].path);

    struct mount_attr read_only = { .attr_set = MOUNT_ATTR_RDONLY };
    if (mount_setattr(rootfs->root, "etc", 0, &read_only, sizeof read_only) < 0)
        return failure(err, errno, "cannot make /etc read-only: %m");
    return 0;
}

int rootfs_enter(struct error *err)
{
    /* Read-only, so that not even a job that maps to root can reach a kernel setting. */
    if (chdir(STAGE "/root") < 0 ||
        mount("proc", "proc", "proc", MS_RDONLY | MS_NOSUID | MS_NODEV | MS_NOEXEC, NULL) < 0)
        return failure(err, errno, "cannot mount /proc: %m");
    if (mount("dev/null", "proc/keys", NULL, MS_BIND, NULL) < 0 && errno != ENOENT)
        return failure(err, errno, "cannot hide the user's keyring: %m");
    if (syscall(SYS_pivot_root, ".", ".") < 0 || umount2(".", MNT_DETACH) < 0 || chdir("/") < 0)
        return failure(err, errno, "cannot change to the job's root: %m");
    return 0;
}

void rootfs_close(struct rootfs *rootfs)
{
    fd_drop(&rootfs->stage);
    fd_drop(&rootfs->root);
}
