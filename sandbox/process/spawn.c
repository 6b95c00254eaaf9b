#include "sandbox/process/spawn.h"

#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "proto/base/fd.h"
#include "sandbox/trace/syscalls.h"

#define EXIT_CANNOT_RUN 126

/* What the new process tells init before it runs its program. */
struct birth {
    pid_t pid;
    int listener, error;
};

pid_t spawn_fork(unsigned long flags)
{
    return (pid_t)syscall(SYS_clone, flags | SIGCHLD, 0, 0, 0, 0);
}

static bool set_limit(int resource, int64_t most)
{
    struct rlimit limit;
    if (getrlimit(resource, &limit) < 0)
        return false;
    if ((rlim_t)most < limit.rlim_max)
        limit.rlim_max = (rlim_t)most;
    limit.rlim_cur = limit.rlim_max;
    return setrlimit(resource, &limit) == 0;
}

static int restrict_self(const struct spawn *spawn, int *ret_listener)
{
    /* A core limit of exactly 1 also keeps the host's crash handler from being run. */
    if (setsid() < 0 || !set_limit(RLIMIT_CORE, 1))
        return -errno;
    /* The limit on data is above the job's, so that the worker sees that one being passed. With a
     * control group, this lifts the worker's own. */
    if ((spawn->limits && !set_limit(RLIMIT_NPROC, spawn->limits->processes)) ||
        !set_limit(RLIMIT_DATA,
                   spawn->limits ? 2 * spawn->limits->memory_bytes : (int64_t)RLIM_INFINITY))
        return -errno;
    if (!spawn->filter)
        return 0;
    /* The tracer must read the first exec. No other process of the job is alive to do so. */
    (void)prctl(PR_SET_DUMPABLE, 1);
    *ret_listener = syscalls_install_filter(spawn->filter);
    return *ret_listener < 0 ? *ret_listener : 0;
}

static void reset_signals(void)
{
    sigset_t none;
    for (int number = 1; number < NSIG; number++)
        (void)signal(number, SIG_DFL);
    (void)sigemptyset(&none);
    (void)sigprocmask(SIG_SETMASK, &none, NULL);
}

/* A system program runs first, so that /proc/self/exe no longer leads to the worker's own file on
 * the host by the time that the server's "#!" line or ELF interpreter is looked up. */
static void run_program(const struct spawn *spawn)
{
    struct strlist argv = { 0 };

    if (strchr(spawn->argv.items[0], '=') || spawn->argv.items[0][0] == '-') {
        strlist_add(&argv, "/bin/sh");
        strlist_add(&argv, "-c");
        strlist_add(&argv, "exec \"$0\" \"$@\"");
    } else {
        strlist_add(&argv, "/usr/bin/env");
    }
    strlist_extend(&argv, &spawn->argv);
    if (chdir(spawn->cwd) < 0) {
        (void)dprintf(STDERR_FILENO, "cannot enter %s: %m\n", spawn->cwd);
        return;
    }
    (void)execve(argv.items[0], argv.items, spawn->env.items);
    (void)dprintf(STDERR_FILENO, "cannot run %s: %m\n", argv.items[0]);
}

/* Until the unshare, descriptors are init's too: that is how the listener gets out without a call
 * that the filter would trap. */
static void become_program(const struct spawn *spawn, int report)
{
    struct birth birth = { getpid(), -1, 0 };

    birth.error = -restrict_self(spawn, &birth.listener);
    /* This closes nothing. Container engines refuse unshare itself, whatever its flags. */
    if (close_range(~0U, ~0U, CLOSE_RANGE_UNSHARE) < 0)
        birth.error = errno;
    if (fd_write_all(report, slice_of(&birth, sizeof birth)) < 0 || birth.error)
        return;
    for (int i = 0; i < 3; i++)
        if (dup2(spawn->stdio[i], i) < 0)
            return;
    fd_close_others(NULL, 0);
    reset_signals();
    (void)umask(022);
    run_program(spawn);
}

/* Servers take a parent of pid 1 to mean that their client has gone, so this process stands
 * between. It leaves the status for init to collect. */
static void stand_as_parent(const struct spawn *spawn, int report)
{
    siginfo_t ended;
    pid_t pid = spawn_fork(CLONE_FILES);

    if (pid == 0) {
        become_program(spawn, report);
        _exit(EXIT_CANNOT_RUN);
    }
    if (pid < 0) {
        struct birth birth = { 0, -1, errno };
        (void)fd_write_all(report, slice_of(&birth, sizeof birth));
    } else if (close_range(0, ~0U, CLOSE_RANGE_UNSHARE) == 0) {
        (void)waitid(P_PID, (id_t)pid, &ended, WEXITED | WNOWAIT);
    }
}

int spawn_process(const struct spawn *spawn, pid_t *ret_pid, int *ret_listener, struct error *err)
{
    struct birth birth = { .error = ECHILD };
    int ends[2];

    if (spawn->argv.count == 0 || !spawn->cwd)
        return failure(err, EINVAL, "there is no command to run");
    if (pipe2(ends, O_CLOEXEC) < 0)
        return failure(err, errno, "cannot make a pipe: %m");
    scoped_fd int from_child = ends[0], to_init = ends[1];

    pid_t parent = spawn_fork(CLONE_FILES);
    if (parent == 0) {
        stand_as_parent(spawn, to_init);
        _exit(0);
    }
    if (parent < 0 || read(from_child, &birth, sizeof birth) < 0)
        birth.error = errno;
    if (birth.error)
        return failure(err, birth.error, "cannot start a restricted process: %s",
                       strerror(birth.error));
    *ret_pid = birth.pid;
    *ret_listener = birth.listener;
    return 0;
}
