#include "daemon/common/idle_worker.h"

#include <sys/socket.h>

#include "daemon/common/process.h"
#include "proto/base/alloc.h"
#include "proto/base/fd.h"
#include "proto/frame.h"

#define WORKER_NAME "mcpassay-worker"

/* The sandbox's first process is a fork of the worker, so the worker gets no variable that could
 * hold a secret. */
static void worker_environment(struct strlist *env)
{
    for (char **entry = environ; *entry; entry++) {
        scoped_free char *name = xstrndup(*entry, strcspn(*entry, "="));
        if (str_in(name, "PATH", "HOME", "TMPDIR", "LD_LIBRARY_PATH") ||
            str_starts(name, "MCPASSAY_") || str_ends(name, "SAN_OPTIONS"))
            strlist_add(env, *entry);
    }
}

int idle_worker_start(struct idle_worker *ret, struct error *err)
{
    scoped_free char *program = NULL;
    scoped_strlist struct strlist env = { 0 };
    int ends[2];
    pid_t pid;

    if (process_find_sibling(WORKER_NAME, &program, err) < 0)
        return pass_on(err);
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
        return failure(err, errno, "cannot make the worker's socket: %m");
    scoped_fd int ours = ends[0], theirs = ends[1];
    (void)fd_set_nonblocking(ours);
    worker_environment(&env);
    if (process_spawn((char *[]){ program, NULL }, env.items ? env.items : (char *[]){ NULL },
                      theirs, WORKER_FD, true, &pid, err) < 0)
        return pass_on(err);
    *ret = (struct idle_worker){ pid, fd_take(&ours) };
    return 0;
}
