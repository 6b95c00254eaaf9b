/* The root folder of a sealed process. */
#include <fcntl.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "proto/base/alloc.h"
#include "proto/base/fd.h"
#include "sandbox/fs/inroot.h"
#include "sandbox/identity.h"
#include "sandbox/seal/seal.h"

/* Any folder would do, since the mount is private. */
#define STAGE "/tmp"
#define MAX_COPIED_BYTES (64 * MIB)

#define ONLINE (SEAL_REMOTE | SEAL_GATEWAY)
#ifdef __SANITIZE_ADDRESS__
#define READS_PROC (SEAL_WATCHER | ONLINE)
#else
#define READS_PROC SEAL_WATCHER
#endif

/* Each is kept if the host has it. */
static const struct need {
    unsigned roles;
    const char *path;
} needs[] = {
    { READS_PROC, "/proc" },

    /* The C library loads its name services when it first needs them. */
    { ONLINE, "/lib" },
    { ONLINE, "/lib64" },
    { ONLINE, "/usr/lib" },
    { ONLINE, "/usr/lib64" },
    { ONLINE, "/etc/ld.so.cache" },
    { ONLINE, "/etc/nsswitch.conf" },
    { ONLINE, "/etc/resolv.conf" },
    { ONLINE, "/etc/hosts" },
    { ONLINE, "/etc/host.conf" },
    { ONLINE, "/etc/gai.conf" },

    /* Certificates and TLS settings, but not the folders of private keys beside them. */
    { ONLINE, "/etc/ssl/certs" },
    { ONLINE, "/etc/ssl/cert.pem" },
    { ONLINE, "/etc/ssl/openssl.cnf" },
    { ONLINE, "/etc/ca-certificates" },
    { ONLINE, "/etc/crypto-policies" },
    { ONLINE, "/etc/pki/ca-trust" },
    { ONLINE, "/etc/pki/tls/certs" },
    { ONLINE, "/usr/share/ca-certificates" },
    { ONLINE, "/usr/share/crypto-policies" },
    { ONLINE, "/usr/local/share/ca-certificates" },
};

static int keep(int root, const char *path, struct error *err)
{
    scoped_free char *target = xformat(STAGE "%s", path);
    scoped_buf struct buf bytes = { 0 };
    struct stat st;

    if (stat(path, &st) < 0)
        return 0;
    if (!S_ISDIR(st.st_mode))
        return file_read(AT_FDCWD, path, MAX_COPIED_BYTES, &bytes, err) < 0
                   ? 0
                   : inroot_write(root, path, buf_slice(&bytes), 0444, err);
    if (inroot_make_folder(root, path, err) < 0)
        return pass_on(err);
    if (mount(path, target, NULL, MS_BIND | MS_REC, NULL) < 0)
        return failure(err, errno, "cannot mount %s: %m", path);
    return 0;
}

static int change_root(enum seal_role role, struct error *err)
{
    struct mount_attr read_only = { .attr_set =
                                        MOUNT_ATTR_RDONLY | MOUNT_ATTR_NOSUID | MOUNT_ATTR_NODEV };

    if (mount("tmpfs", STAGE, "tmpfs", 0, "mode=0755") < 0)
        return failure(err, errno, "cannot mount a tmpfs: %m");
    scoped_fd int root = open(STAGE, O_PATH | O_DIRECTORY | O_CLOEXEC);
    for (size_t i = 0; i < ARRAY_LEN(needs); i++)
        if ((needs[i].roles & role) && keep(root, needs[i].path, err) < 0)
            return pass_on(err);
    if (mount_setattr(root, "", AT_EMPTY_PATH | AT_RECURSIVE, &read_only, sizeof read_only) < 0 ||
        fchdir(root) < 0 || syscall(SYS_pivot_root, ".", ".") < 0 || umount2(".", MNT_DETACH) < 0 ||
        chdir("/") < 0)
        return failure(err, errno, "cannot change the root folder: %m");
    return 0;
}

/* As the top of a detached mount is. */
static bool is_own_parent(int folder)
{
    struct stat own, parent;
    return fstat(folder, &own) == 0 && fstatat(folder, "..", &parent, 0) == 0 &&
           own.st_dev == parent.st_dev && own.st_ino == parent.st_ino;
}

static int enter_own_mounts(struct error *err)
{
    if (unshare(CLONE_NEWNS) < 0)
        return identity_enter(err);
    if (mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) < 0)
        return failure(err, errno, "cannot make a mount namespace: %m");
    return 0;
}

int seal_files(enum seal_role role, int *folder, struct error *err)
{
    /* Of all that a process holds, only its working folder moves to a new namespace with it. */
    bool carried = false;
    if (folder && *folder >= 0 && !is_own_parent(*folder)) {
        carried = fchdir(*folder) == 0;
        fd_drop(folder);
    }

    /* A watcher has had a namespace of its own since it began to build the sandbox. */
    if (role != SEAL_WATCHER && enter_own_mounts(err) < 0)
        return failure_in(err, "cannot hide the host's files from the worker");
    if (carried)
        *folder = open_tree(AT_FDCWD, ".", OPEN_TREE_CLONE | OPEN_TREE_CLOEXEC);
    if (change_root(role, err) < 0)
        return failure_in(err, "cannot hide the host's files from the worker");
    return 0;
}
