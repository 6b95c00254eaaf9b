#include "sandbox/fs/shares.h"

#include <fcntl.h>
#include <glob.h>
#include <sys/mount.h>
#include <sys/stat.h>

#include "proto/base/alloc.h"
#include "proto/base/fd.h"
#include "proto/base/path.h"
#include "sandbox/fs/inroot.h"

#define SYSTEM_FOLDERS "/{usr,bin,sbin,lib,lib32,lib64,etc/alternatives,etc/java-*}"

static int copy_tree(int fd)
{
    return open_tree(fd, "", OPEN_TREE_CLONE | OPEN_TREE_CLOEXEC | AT_RECURSIVE | AT_EMPTY_PATH);
}

/* Once this process has a mount namespace of its own, its descriptors belong to the one before. */
static int copy_tree_by_path(int opened, const struct stat *expected)
{
    scoped_free char *path = link_target(AT_FDCWD, fd_path(opened).text);
    struct stat st;
    scoped_fd int fd = path ? open(path, O_PATH | O_CLOEXEC) : -1;
    if (fd < 0 || fstat(fd, &st) < 0)
        return -1;
    if (st.st_dev != expected->st_dev || st.st_ino != expected->st_ino) {
        errno = ESTALE;
        return -1;
    }
    return copy_tree(fd);
}

/* `share` says whether it is writable, or the system's. */
static int take(struct shares *shares, const char *path, int fd, struct share share,
                struct error *err)
{
    struct stat st;
    if (fstat(fd, &st) < 0)
        return failure(err, errno, "cannot look at %s: %m", path);

    scoped_fd int tree = copy_tree(fd);
    if (tree < 0 && errno == EINVAL)
        tree = copy_tree_by_path(fd, &st);
    if (tree < 0 && errno == ESTALE)
        return failure(err, errno, "%s is not the folder that the client opened", path);

    struct mount_attr attributes = {
        .attr_set = MOUNT_ATTR_RDONLY | MOUNT_ATTR_NOSUID | MOUNT_ATTR_NODEV,
        .propagation = MS_PRIVATE,
    };
    if (tree < 0 ||
        mount_setattr(tree, "", AT_EMPTY_PATH | AT_RECURSIVE, &attributes, sizeof attributes) < 0)
        return failure(err, errno, "cannot mount %s: %m", path);

    share.path = xstrdup(path);
    share.tree = fd_take(&tree);
    share.folder = S_ISDIR(st.st_mode);
    *array_push(shares->items, shares->count) = share;
    return 0;
}

int shares_take(struct shares *shares, const struct job *job, struct error *err)
{
    for (size_t i = 0; i < job->mount_count; i++) {
        const struct job_mount *mount = &job->mounts[i];
        bool writable = mount->role == MOUNT_PROJECT || mount->role == MOUNT_PACKAGES;
        if (take(shares, mount->path, mount->fd, (struct share){ .writable = writable }, err) < 0)
            return pass_on(err);
    }
    return 0;
}

static bool map_owner(const struct share *share, const struct identity *who)
{
    struct stat st;
    if (fstat(share->tree, &st) < 0)
        return false;

    /* Root may read anyone's files, so its job stands in for whoever owns the folder. */
    struct account owner = who->submitter;
    if (owner.uid == 0)
        owner = (struct account){ st.st_uid, st.st_gid };
    scoped_fd int mapping = identity_mapping(owner, who->job);
    struct mount_attr attributes = { .attr_set = MOUNT_ATTR_IDMAP, .userns_fd = (uint64_t)mapping };
    return mapping >= 0 && mount_setattr(share->tree, "", AT_EMPTY_PATH | AT_RECURSIVE, &attributes,
                                         sizeof attributes) == 0;
}

bool shares_take_mapped(struct shares *shares, const struct job *job, const struct identity *who)
{
    struct error ignored;
    bool mapped = shares_take(shares, job, &ignored) == 0;

    for (size_t i = 0; mapped && i < shares->count; i++)
        mapped = map_owner(&shares->items[i], who);
    if (!mapped)
        shares_free(shares);
    return mapped;
}

int shares_take_cache(const struct job_install *install, const struct identity *who)
{
    struct mount_attr attributes = {
        .attr_set = MOUNT_ATTR_NOSUID | MOUNT_ATTR_NODEV | MOUNT_ATTR_NOEXEC,
        .propagation = MS_PRIVATE,
    };
    struct stat st;

    /* What anyone else could write can't be trusted. */
    if (fstat(install->cache, &st) < 0 || !S_ISDIR(st.st_mode) || st.st_uid != who->submitter.uid ||
        (st.st_mode & (S_IRWXG | S_IRWXO)))
        return -1;
    if (who->job.uid == who->submitter.uid)
        return fcntl(install->cache, F_DUPFD_CLOEXEC, 0);

    scoped_fd int tree = copy_tree(install->cache);
    if (tree < 0 ||
        mount_setattr(tree, "", AT_EMPTY_PATH | AT_RECURSIVE, &attributes, sizeof attributes) < 0 ||
        !map_owner(&(struct share){ .tree = tree }, who))
        return -1;
    return fd_take(&tree);
}

static int compare_shares(const void *a, const void *b)
{
    return strcmp(((const struct share *)a)->path, ((const struct share *)b)->path);
}

int shares_add_system(struct shares *shares, struct error *err)
{
    glob_t found;
    int result = 0;

    if (glob(SYSTEM_FOLDERS, GLOB_BRACE | GLOB_NOSORT, NULL, &found) != 0)
        return failure(err, ENOENT, "this host has no /usr");
    for (size_t i = 0; result == 0 && i < found.gl_pathc; i++) {
        scoped_fd int fd = open(found.gl_pathv[i], O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
        if (fd >= 0)
            result = take(shares, found.gl_pathv[i], fd, (struct share){ .system = true }, err);
    }
    globfree(&found);
    if (shares->count > 1)
        qsort(shares->items, shares->count, sizeof *shares->items, compare_shares);
    return result;
}

const struct share *shares_find(const struct shares *shares, const char *path)
{
    for (size_t i = shares->count; i-- > 0;)
        if (path_within(path, shares->items[i].path))
            return &shares->items[i];
    return NULL;
}

void shares_free(struct shares *shares)
{
    for (size_t i = 0; i < shares->count; i++) {
        free(shares->items[i].path);
        fd_drop(&shares->items[i].tree);
    }
    free(shares->items);
    *shares = (struct shares){ 0 };
}
