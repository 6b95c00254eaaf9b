#include "daemon/server/intake/submitter.h"

#include <grp.h>
#include <signal.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "daemon/common/endpoint.h"

#define MAX_GROUPS 4096

int submitter_of_peer(int socket, struct submitter *ret, struct error *err)
{
    struct ucred peer;
    gid_t groups[MAX_GROUPS];
    socklen_t size = sizeof groups;

    if (endpoint_peer(socket, &peer, err) < 0)
        return pass_on(err);
    if (getsockopt(socket, SOL_SOCKET, SO_PEERGROUPS, groups, &size) < 0)
        return failure(err, errno, "cannot learn your groups, of which there may be %d: %m",
                       MAX_GROUPS);
    *ret = (struct submitter){ peer.uid, peer.gid, xmalloc(size + 1), size / sizeof(gid_t) };
    memcpy(ret->groups, groups, size);
    return 0;
}

void submitter_free(struct submitter *submitter)
{
    free(ptr_move(submitter->groups));
    submitter->group_count = 0;
}

bool submitter_is_in(const struct submitter *submitter, int64_t gid)
{
    for (size_t i = 0; i < submitter->group_count; i++)
        if (submitter->groups[i] == gid)
            return true;
    return submitter->gid == gid;
}

void submitter_put(const struct submitter *submitter, cJSON *request)
{
    cJSON *who = json_put_object(request, "submitter"), *groups = json_put_array(who, "groups");

    json_put_int(who, "uid", submitter->uid);
    json_put_int(who, "gid", submitter->gid);
    for (size_t i = 0; i < submitter->group_count; i++)
        json_put_int(groups, NULL, submitter->groups[i]);
}

int submitter_get(const cJSON *request, struct submitter *ret, struct error *err)
{
    const cJSON *who = json_get(request, "submitter");
    int64_t uid = json_get_int(who, "uid", -1), gid = json_get_int(who, "gid", -1);

    if (uid < 0 || gid < 0)
        return failure(err, EINVAL, "the stored job names no submitter");
    *ret = (struct submitter){ (uid_t)uid, (gid_t)gid };
    json_each(group, json_get_array(who, "groups"))
        *array_push(ret->groups, ret->group_count) = (gid_t)group->valuedouble;
    return 0;
}

/* A change of ids makes the kernel forget this. */
static void end_with_daemon(pid_t daemon)
{
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) < 0 || getppid() != daemon)
        _exit(1);
}

int submitter_assume(const struct submitter *submitter, struct error *err)
{
    pid_t daemon = getppid();

    if (submitter->uid == getuid())
        return 0;
    if (setgroups(submitter->group_count, submitter->groups) < 0 || setegid(submitter->gid) < 0 ||
        seteuid(submitter->uid) < 0)
        return failure(err, errno, "the daemon cannot act as uid %u: %m", submitter->uid);
    end_with_daemon(daemon);
    return 0;
}

void submitter_resign(void)
{
    pid_t daemon = getppid();

    if (seteuid(getuid()) < 0 || setegid(getgid()) < 0)
        _exit(1);
    end_with_daemon(daemon);
}
