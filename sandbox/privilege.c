#include "sandbox/privilege.h"

#include <grp.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/capability.h>
#include <sys/prctl.h>
#include <unistd.h>

static void caps_drop(cap_t *caps)
{
    (void)cap_free(*caps);
}
#define scoped_caps __attribute__((cleanup(caps_drop)))

int privilege_become(uid_t uid, gid_t gid, const gid_t *groups, size_t group_count,
                     struct error *err)
{
    scoped_caps cap_t held = cap_get_proc();
    pid_t parent = getppid();

    if (!held || prctl(PR_SET_KEEPCAPS, 1, 0, 0, 0) < 0 || setgroups(group_count, groups) < 0 ||
        setresgid(gid, gid, gid) < 0 || setresuid(uid, uid, uid) < 0 || cap_set_proc(held) < 0 ||
        prctl(PR_SET_KEEPCAPS, 0, 0, 0, 0) < 0)
        return failure(err, errno, "cannot take on the job's own user id: %m");
    /* A change of uid clears the request to die with the parent. */
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) < 0 || getppid() != parent)
        return failure(err, ESRCH, "the worker's parent has gone");
    return 0;
}

static bool may_shrink_bounding_set(void)
{
    scoped_caps cap_t held = cap_get_proc();
    cap_flag_value_t value = CAP_CLEAR;
    return held && cap_get_flag(held, CAP_SETPCAP, CAP_EFFECTIVE, &value) == 0 && value == CAP_SET;
}

int privilege_drop_all(struct error *err)
{
    /* Without CAP_SETPCAP the bounding set stays, and no_new_privs keeps it out of reach. */
    if (may_shrink_bounding_set())
        for (cap_value_t cap = 0; cap < cap_max_bits(); cap++)
            if (cap_drop_bound(cap) < 0 || cap_get_bound(cap) != 0)
                return failure(err, errno, "cannot empty the capability bounding set: %m");

    scoped_caps cap_t none = cap_init();
    if (!none || cap_reset_ambient() < 0 || cap_set_proc(none) < 0 ||
        prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) < 0)
        return failure(err, errno, "cannot drop capabilities: %m");

    scoped_caps cap_t left = cap_get_proc();
    if (!left || cap_compare(left, none) != 0)
        return failure(err, EPERM, "capabilities remain after dropping them");
    return 0;
}
