#include "daemon/common/process.h"

#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "proto/base/alloc.h"
#include "proto/base/clock.h"
#include "proto/base/path.h"
#include "proto/base/utf8.h"

void process_init(void)
{
    /* Read-only, so that output to a closed descriptor still fails. */
    for (int fd = 0; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDONLY) != fd)
            _exit(1);
    (void)signal(SIGPIPE, SIG_IGN);
    (void)signal(SIGCHLD, SIG_DFL);
}

int process_watch_signals(int *ret_fd, struct error *err)
{
    sigset_t set;
    (void)sigemptyset(&set);
    (void)sigaddset(&set, SIGCHLD);
    (void)sigaddset(&set, SIGINT);
    (void)sigaddset(&set, SIGTERM);
    /* A blocked signal is queued even if it is ignored, which would undo nohup. */
    struct sigaction hangup;
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN)
        (void)sigaddset(&set, SIGHUP);
    int fd = signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
    if (fd < 0 || sigprocmask(SIG_BLOCK, &set, NULL) < 0)
        return failure(err, errno, "cannot watch signals: %m");
    *ret_fd = fd;
    return 0;
}

int process_next_signal(int fd)
{
    struct signalfd_siginfo info;
    return read(fd, &info, sizeof info) == sizeof info ? (int)info.ssi_signo : 0;
}

bool process_stop_requested(int fd)
{
    bool stop = false;
    for (int number; (number = process_next_signal(fd));)
        stop = stop || number != SIGCHLD;
    return stop;
}

void process_complain(const char *fmt, ...)
{
    va_list ap;
    va_start(ap, fmt);
    scoped_free char *text = xvformat(fmt, ap);
    va_end(ap);
    scoped_free char *shown = utf8_escaped(text);
    (void)fprintf(stderr, "%s: %s\n", program_invocation_short_name, shown);
}

static int plan_descriptors(posix_spawn_file_actions_t *actions, int fd, int fd_as,
                            bool with_stderr)
{
    int code = posix_spawn_file_actions_adddup2(actions, fd, fd_as);
    for (int i = 0; code == 0 && i <= (with_stderr ? STDOUT_FILENO : STDERR_FILENO); i++)
        if (i != fd_as)
            code = posix_spawn_file_actions_addopen(actions, i, "/dev/null", O_RDWR, 0);
    if (code == 0)
        code = posix_spawn_file_actions_addclosefrom_np(
            actions, (fd_as > STDERR_FILENO ? fd_as : STDERR_FILENO) + 1);
    return code ? code : posix_spawn_file_actions_addchdir_np(actions, "/");
}

int process_spawn(char *const *argv, char *const *env, int fd, int fd_as, bool with_stderr,
                  pid_t *ret, struct error *err)
{
    sigset_t none, all;
    (void)sigemptyset(&none);
    (void)sigfillset(&all);
    posix_spawnattr_t attributes;
    (void)posix_spawnattr_init(&attributes);
    (void)posix_spawnattr_setsigmask(&attributes, &none);
    (void)posix_spawnattr_setsigdefault(&attributes, &all);
    (void)posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK |
                                                    POSIX_SPAWN_SETSIGDEF);
    posix_spawn_file_actions_t actions;
    (void)posix_spawn_file_actions_init(&actions);
    int code = plan_descriptors(&actions, fd, fd_as, with_stderr);
    if (code == 0)
        code = posix_spawn(ret, argv[0], &actions, &attributes, argv, env);
    (void)posix_spawn_file_actions_destroy(&actions);
    (void)posix_spawnattr_destroy(&attributes);
    return code ? failure(err, code, "cannot start %s: %s", argv[0], strerror(code)) : 0;
}

int process_find_sibling(const char *name, char **ret, struct error *err)
{
    /* Only the folder counts, so this also works once an upgrade has replaced the program. */
    char self[PATH_MAX] = "";
    if (readlink("/proc/self/exe", self, sizeof self - 1) < 0)
        return failure(err, errno, "cannot find %s: /proc/self/exe: %m", name);
    scoped_free char *folder = path_parent(self);
    *ret = path_resolve(folder, name);
    return 0;
}

size_t process_count_cores(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (size_t)CPU_COUNT(&cores) : 1;
}

char *process_describe_end(int wait_status)
{
    if (!WIFSIGNALED(wait_status))
        return xformat("exited with status %d", WEXITSTATUS(wait_status));
    const char *name = sigabbrev_np(WTERMSIG(wait_status));
    return name ? xformat("was killed by SIG%s", name)
                : xformat("was killed by signal %d", WTERMSIG(wait_status));
}

int process_timeout(int64_t deadline_ms)
{
    int64_t left = deadline_ms - clock_ms();
    return left < 0 ? 0 : left > INT_MAX ? -1 : (int)left;
}
