#include "daemon/server/intake/sources.h"

#include <fcntl.h>
#include <linux/openat2.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "daemon/server/intake/snapshot.h"
#include "daemon/server/store/shelf.h"
#include "proto/base/fd.h"
#include "proto/base/path.h"

#define COPIES "copies"

static int open_plain(const char *path)
{
    struct open_how how = { .flags = O_PATH | O_CLOEXEC, .resolve = RESOLVE_NO_SYMLINKS };
    return (int)syscall(SYS_openat2, AT_FDCWD, path, &how, sizeof how);
}

static bool examine(int fd, struct statx *ret)
{
    return statx(fd, "", AT_EMPTY_PATH, STATX_INO | STATX_BTIME | STATX_MNT_ID, ret) == 0;
}

/* A device may be renumbered by a reboot, and an inode used again; a time of birth is neither. */
static char *identity_of(const struct statx *st)
{
    if (st->stx_mask & STATX_BTIME)
        return xformat("%llu born %lld.%09u", st->stx_ino, st->stx_btime.tv_sec,
                       st->stx_btime.tv_nsec);
    return xformat("%llu on %u:%u", st->stx_ino, st->stx_dev_major, st->stx_dev_minor);
}

/* True if `path` leads here to what the client opened, which is then replaced. Seen through another
 * mount, the same folder may have other mounts within it. */
static bool find_by_path(const char *path, int *fd, bool by_same_mount, cJSON *source)
{
    scoped_fd int own = open_plain(path);
    struct statx theirs, ours;

    if (own < 0 || !examine(*fd, &theirs) || !examine(own, &ours) ||
        theirs.stx_ino != ours.stx_ino || theirs.stx_dev_major != ours.stx_dev_major ||
        theirs.stx_dev_minor != ours.stx_dev_minor ||
        (by_same_mount && theirs.stx_mnt_id != ours.stx_mnt_id))
        return false;
    scoped_free char *identity = identity_of(&ours);
    json_put_bytes(source, "path", slice_str(path));
    json_put_string(source, "identity", identity);
    fd_drop(fd);
    *fd = fd_take(&own);
    return true;
}

/* Every job gets this host's /usr, where a container's program may lie elsewhere. */
static int find_program(const struct job *job, char **program, struct error *err)
{
    if (!path_within(*program, "/usr") || faccessat(AT_FDCWD, *program, F_OK, AT_EACCESS) == 0)
        return 0;
    for (size_t i = 0; i < job->mount_count; i++)
        if (path_within(*program, job->mounts[i].path))
            return 0;
    for (int local = 1; local >= 0; local--) {
        scoped_free char *own =
            xformat("/usr%s/bin/%s", local ? "/local" : "", path_name(*program));
        if (faccessat(AT_FDCWD, own, X_OK, AT_EACCESS) == 0) {
            free(*program);
            *program = ptr_move(own);
            return 0;
        }
    }
    return failure(err, ENOENT,
                   "jobs run with the /usr of the daemon's host, which has no %s; install it "
                   "there, or keep it outside /usr",
                   *program);
}

static int find_all(struct job *job, bool *missing, cJSON *sources, cJSON *cache, struct error *err)
{
    for (size_t i = 0; i < job->mount_count; i++) {
        struct job_mount *mount = &job->mounts[i];
        cJSON *source = json_put_object(sources, NULL);
        missing[i] = !find_by_path(mount->path, &mount->fd, mount->role != MOUNT_RUNTIME, source);
        if (missing[i])
            json_put_int(source, "copy", (int64_t)i);
    }
    struct job_install *install = &job->install;
    if (install->cache_path && !find_by_path(install->cache_path, &install->cache, false, cache)) {
        free(ptr_move(install->cache_path));
        fd_drop(&install->cache);
    }
    if (!install->installer)
        return job->argv.count > 0 ? find_program(job, &job->argv.items[0], err) : 0;
    if (find_program(job, &install->python, err) < 0)
        return pass_on(err);
    return find_program(job, &install->installer, err);
}

static int open_copy(const struct sourcing *sourcing, int64_t number, int *fd, struct error *err)
{
    scoped_free char *path = xformat("%s/" SHELF_INPUTS "/%s/" COPIES "/%lld", sourcing->state,
                                     sourcing->id, (long long)number);

    fd_drop(fd);
    *fd = open_plain(path);
    return *fd < 0 ? failure(err, errno, "the daemon cannot read its copy of a folder: %m") : 0;
}

/* The copies belong to the submitter, who can't reach them. */
static int copy_missing(struct sourcing *sourcing, struct job *job, const bool *missing,
                        struct error *err)
{
    const struct submitter *who = sourcing->submitter;
    scoped_fd int inputs = -1, copies = -1;

    if (!memchr(missing, true, job->mount_count))
        return 0;
    if (shelf_open(sourcing->state, SHELF_INPUTS, sourcing->id, true, &inputs, err) < 0)
        return pass_on(err);
    if (mkdirat(inputs, COPIES, 0700) < 0 ||
        (copies = openat(inputs, COPIES, O_RDONLY | O_DIRECTORY | O_CLOEXEC)) < 0 ||
        fchown(copies, who->uid, (gid_t)-1) < 0)
        return failure(err, errno, "the daemon cannot keep a copy of the job's folders: %m");
    if (submitter_assume(who, err) < 0 ||
        snapshot_take(job, missing, copies, &sourcing->room, err) < 0)
        return pass_on(err);
    submitter_resign();
    for (size_t i = 0; i < job->mount_count; i++)
        if (missing[i] && open_copy(sourcing, (int64_t)i, &job->mounts[i].fd, err) < 0)
            return pass_on(err);
    return 0;
}

static int shelve_files(struct sourcing *sourcing, const struct job *job, cJSON *sources,
                        struct error *err)
{
    scoped_fd int inputs = -1;

    for (enum job_file file = 0; file < JOB_FILE_COUNT; file++) {
        if (job->files[file] < 0)
            continue;
        if ((inputs < 0 &&
             shelf_open(sourcing->state, SHELF_INPUTS, sourcing->id, true, &inputs, err) < 0) ||
            shelf_put(inputs, job_file_name(file), job->files[file], &sourcing->room, err) < 0)
            return pass_on(err);
        json_put_string(json_put_object(sources, NULL), "file", job_file_name(file));
    }
    return inputs < 0 ? 0 : shelf_flush(inputs, err);
}

int sources_settle(struct sourcing *sourcing, struct job *job, bool keep_files, cJSON *sources,
                   struct error *err)
{
    bool missing[JOB_MAX_MOUNTS] = { 0 };
    scoped_json cJSON *cache = json_new_object();

    if (submitter_assume(sourcing->submitter, err) < 0 ||
        find_all(job, missing, sources, cache, err) < 0)
        return pass_on(err);
    submitter_resign();
    if (copy_missing(sourcing, job, missing, err) < 0 ||
        (keep_files && shelve_files(sourcing, job, sources, err) < 0))
        return pass_on(err);
    if (job->install.cache_path)
        (void)json_put(sources, NULL, ptr_move(cache));
    return 0;
}

static int reopen_path(const struct sourcing *sourcing, const cJSON *source, int *fd,
                       struct error *err)
{
    scoped_buf struct buf path = { 0 };
    struct statx st;

    (void)json_bytes(json_get(source, "path"), &path);
    if (submitter_assume(sourcing->submitter, err) < 0)
        return pass_on(err);
    *fd = open_plain(buf_str(&path));
    if (*fd < 0 || !examine(*fd, &st))
        return failure(err, errno, "%s can no longer be opened with your rights: %m",
                       buf_str(&path));
    submitter_resign();
    scoped_free char *identity = identity_of(&st);
    if (!str_eq(identity, json_get_string(source, "identity")))
        return failure(err, ESTALE, "%s has been replaced since the job was submitted",
                       buf_str(&path));
    return 0;
}

static int reload_file(const struct sourcing *sourcing, const char *name, int *fd,
                       struct error *err)
{
    scoped_buf struct buf bytes = { 0 };
    scoped_fd int inputs = -1;

    if (shelf_open(sourcing->state, SHELF_INPUTS, sourcing->id, false, &inputs, err) < 0 ||
        file_read(inputs, name, SIZE_MAX, &bytes, err) < 0)
        return pass_on(err);
    return memfile_create(buf_slice(&bytes), fd, err);
}

int sources_reopen(const struct sourcing *sourcing, const cJSON *sources, struct frame *into,
                   struct error *err)
{
    if (json_count(sources) > FRAME_MAX_FDS)
        return failure(err, E2BIG, "the stored job has too many sources");
    json_each(source, sources) {
        const char *file = json_get_string(source, "file");
        int64_t copy = json_get_int(source, "copy", -1);
        int *fd = &into->fds[into->fd_count++];
        *fd = -1;
        int result = file        ? reload_file(sourcing, file, fd, err)
                     : copy >= 0 ? open_copy(sourcing, copy, fd, err)
                                 : reopen_path(sourcing, source, fd, err);
        if (result < 0)
            return result;
    }
    return 0;
}
