/* The job's root folder. The worker builds it on a tmpfs in its own mount namespace: first files
 * are planted, then the shares are mounted over and under them, and last the job's init moves in.
 */
#pragma once

#include "sandbox/fs/shares.h"

struct rootfs {
    int stage; /* the tmpfs: the root, and beside it each share's layers */
    int root;
    const struct shares *shares;
};

int rootfs_begin(struct rootfs *rootfs, const struct shares *shares, int64_t scratch_bytes,
                 struct error *err);

/* Puts a file at `path`. Within a share it hides the real one. Gives -EEXIST for a path that has
 * been planted before. */
int rootfs_plant(const struct rootfs *rootfs, const char *path, struct slice bytes, mode_t mode,
                 struct error *err);

/* Lets the job make files in a writable share's folder, and in those below, when they are another
 * user's. Servers keep their state beside their code, wherever that was installed. */
void rootfs_adopt(const struct rootfs *rootfs, const char *path);

int rootfs_mount_shares(const struct rootfs *rootfs, struct error *err);

/* For the first process of the job's own pid and mount namespaces: mounts /proc and makes this the
 * root, leaving nothing of the host's. */
int rootfs_enter(struct error *err);

void rootfs_close(struct rootfs *rootfs);
