#include "sandbox/identity.h"

#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/utsname.h>
#include <sys/wait.h>

#include "proto/base/alloc.h"
#include "proto/base/fd.h"
#include "sandbox/privilege.h"
#include "sandbox/seal/seal.h"

/* Above the ranges that distributions and container engines hand out. A worker's pid makes it
 * unique. */
#define FIRST_JOB_ID 0x70000000U

static bool id_exists(const char *map_file, unsigned id)
{
    scoped_buf struct buf map = { 0 };
    struct error ignored;

    (void)file_read(AT_FDCWD, map_file, 64 * KIB, &map, &ignored);
    for (char *at = map.data; at && *at;) {
        unsigned long first = strtoul(at, &at, 10);
        (void)strtoul(at, &at, 10);
        unsigned long count = strtoul(at, &at, 10);
        if (count == 0)
            break;
        if (id >= first && id - first < count)
            return true;
    }
    return false;
}

static bool account_exists(struct account account)
{
    return id_exists("/proc/self/uid_map", account.uid) &&
           id_exists("/proc/self/gid_map", account.gid);
}

int identity_choose(struct account submitter, struct identity *ret, struct error *err)
{
    struct account own = { geteuid(), getegid() };
    struct account unused = { FIRST_JOB_ID + (uid_t)getpid(), FIRST_JOB_ID + (gid_t)getpid() };

    if (own.uid == 0 && account_exists(unused))
        *ret = (struct identity){ submitter, unused, true };
    else if (own.uid == submitter.uid)
        *ret = (struct identity){ submitter, own, false };
    else if (own.uid == 0 && account_exists(submitter))
        *ret = (struct identity){ submitter, submitter, true };
    else
        return failure(err, EPERM, "only a daemon that runs as root can serve other users");
    return 0;
}

static int leave_root(struct account submitter, struct error *err)
{
    struct identity who;
    if (identity_choose(submitter, &who, err) < 0)
        return pass_on(err);
    return who.switches ? privilege_become(who.job.uid, who.job.gid, NULL, 0, err) : 0;
}

int identity_renounce(struct account submitter, struct error *err)
{
    if (leave_root(submitter, err) < 0 || privilege_drop_all(err) < 0)
        return pass_on(err);
    return seal_calls(SEAL_READER, err);
}

int identity_renounce_online(struct account submitter, struct evidence_log *log, struct error *err)
{
    if (leave_root(submitter, err) < 0)
        return pass_on(err);
    if (seal_files(SEAL_REMOTE, NULL, err) < 0)
        evidence_weakened(log, "worker", "%s", err->text);
    return privilege_drop_all(err) < 0 ? pass_on(err) : seal_calls(SEAL_REMOTE, err);
}

static int write_maps(const char *process, struct account inside, struct account outside,
                      struct error *err)
{
    scoped_fd int dir = open(process, O_PATH | O_DIRECTORY | O_CLOEXEC);
    scoped_free char *uids = xformat("%u %u 1", inside.uid, outside.uid);
    scoped_buf struct buf gids = { 0 };

    buf_printf(&gids, "%u %u 1", inside.gid, outside.gid);
    for (size_t i = 0; i < inside.group_count; i++)
        if (inside.groups[i] != inside.gid)
            buf_printf(&gids, "\n%u %u 1", inside.groups[i], inside.groups[i]);
    if (file_set(dir, "setgroups", "deny", err) < 0 || file_set(dir, "uid_map", uids, err) < 0 ||
        file_set(dir, "gid_map", buf_str(&gids), err) < 0)
        return failure_in(err, "cannot set up the user namespace");
    return 0;
}

__attribute__((no_sanitize_address)) static int hold_namespace(void *parent)
{
    (void)prctl(PR_SET_PDEATHSIG, SIGKILL);
    return getppid() == *(const pid_t *)parent ? pause() : 0;
}

/* Linux makes idmapped mounts from 5.12, but refuses them as an overlay's layers until 5.19, and
 * by the time that an overlay is tried it is too late to choose another uid. */
static bool overlay_takes_mapped_layers(void)
{
    struct utsname system;
    return uname(&system) == 0 && strverscmp(system.release, "5.19") >= 0;
}

int identity_mapping(struct account on_disk, struct account seen)
{
    static _Alignas(16) char stack[64 * KIB];
    struct error ignored;
    pid_t self = getpid();
    int mapping = -1;

    if (!overlay_takes_mapped_layers())
        return -1;
    /* It shares our memory, since copying that would be most of the cost. */
    pid_t holder = clone(hold_namespace, stack + sizeof stack,
                         CLONE_NEWUSER | CLONE_VM | CLONE_FILES | SIGCHLD, &self);
    if (holder < 0)
        return -1;
    scoped_free char *process = xformat("/proc/%d", holder);
    scoped_free char *namespace = xformat("%s/ns/user", process);
    if (write_maps(process, on_disk, seen, &ignored) == 0)
        mapping = open(namespace, O_RDONLY | O_CLOEXEC);
    (void)kill(holder, SIGKILL);
    (void)waitpid(holder, NULL, 0);
    return mapping;
}

int identity_enter(struct error *err)
{
    struct account outside = { geteuid(), getegid() };

    if (unshare(CLONE_NEWUSER) < 0)
        return failure(err, errno, "cannot make a user namespace: %m");

    /* A change of uid leaves our own files in /proc to root until we are dumpable again. */
    (void)prctl(PR_SET_DUMPABLE, 1);
    int result =
        write_maps("/proc/self", (struct account){ SANDBOX_UID, SANDBOX_UID }, outside, err);
    (void)prctl(PR_SET_DUMPABLE, 0);
    if (result < 0)
        return result;

    if (unshare(CLONE_NEWNS) < 0 || mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) < 0)
        return failure(err, errno, "cannot make a mount namespace: %m");

    /* Backs up the filter's refusal, where the setting is writable. */
    struct error ignored;
    (void)file_set(AT_FDCWD, "/proc/sys/user/max_user_namespaces", "0", &ignored);
    return 0;
}
