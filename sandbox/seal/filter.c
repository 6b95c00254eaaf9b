/* The system calls that each sealed process may make. None may run a program, fork, mount, make a
 * namespace, signal or trace another process, or change its own limits. */
#include <fcntl.h>
#include <linux/netlink.h>
#include <linux/sockios.h>
#include <sched.h>
#include <seccomp.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "proto/base/alloc.h"
#include "sandbox/seal/seal.h"
#include "sandbox/trace/notify.h"

#define CONNECTED (SEAL_WATCHER | SEAL_REMOTE | SEAL_GATEWAY | SEAL_HOST)
#define EVERY_ROLE (SEAL_READER | CONNECTED)
#define SOCKET_TYPE_MASK 0xf
#define MAX_CONDITIONS 2

/* The kernel reads these arguments as 32 bits, whatever the rest of the register holds. */
#define MASKED(place, mask, value)                                                                 \
    {                                                                                              \
        (place), SCMP_CMP_MASKED_EQ, (mask), (value)                                               \
    }
#define IS(place, value) MASKED(place, UINT32_MAX, (uint32_t)(value))

static const struct permission {
    unsigned roles;
    const char *calls; /* separated by spaces */
    struct scmp_arg_cmp conditions[MAX_CONDITIONS];
} permissions[] = {
    { EVERY_ROLE, "read readv pread64 write writev pwrite64 lseek close dup dup2 dup3 fstat "
                  "newfstatat memfd_create sendmsg recvmsg sendto recvfrom poll ppoll" },
    { EVERY_ROLE, "brk mmap munmap mremap mprotect madvise" },
    { EVERY_ROLE, "futex set_robust_list rseq sched_yield sched_getaffinity exit exit_group" },
    { EVERY_ROLE, "rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack restart_syscall" },
    { EVERY_ROLE, "clock_gettime clock_getres gettimeofday time clock_nanosleep nanosleep" },
    { EVERY_ROLE, "getpid gettid getuid geteuid getgid getegid getrandom sysinfo uname" },
    { EVERY_ROLE,
      "clone",
      { MASKED(0,
               CLONE_THREAD | CLONE_NEWNS | CLONE_NEWCGROUP | CLONE_NEWUTS | CLONE_NEWIPC |
                   CLONE_NEWUSER | CLONE_NEWPID | CLONE_NEWNET,
               CLONE_THREAD) } },
    { EVERY_ROLE, "prlimit64", { IS(0, 0), { 2, SCMP_CMP_EQ, 0, 0 } } },

    /* Not F_SETOWN and its like, which send signals. */
    { EVERY_ROLE, "fcntl", { IS(1, F_GETFD) } },
    { EVERY_ROLE, "fcntl", { IS(1, F_SETFD) } },
    { EVERY_ROLE, "fcntl", { IS(1, F_GETFL) } },
    { EVERY_ROLE, "fcntl", { IS(1, F_SETFL) } },
    { EVERY_ROLE, "fcntl", { IS(1, F_DUPFD_CLOEXEC) } },
    { EVERY_ROLE, "fcntl", { IS(1, F_ADD_SEALS) } },
    { EVERY_ROLE, "fcntl", { IS(1, F_GET_SEALS) } },

    { CONNECTED, "open openat openat2 stat lstat statx fstatfs access faccessat faccessat2 "
                 "readlink readlinkat getdents64" },
    { CONNECTED, "pipe pipe2 eventfd2 select pselect6 epoll_create1 epoll_ctl epoll_wait "
                 "epoll_pwait timerfd_create timerfd_settime sendfile" },
    { CONNECTED, "connect bind shutdown getsockname getpeername getsockopt setsockopt sendmmsg "
                 "recvmmsg" },
    { CONNECTED, "ioctl", { IS(1, FIONREAD) } },
    { CONNECTED, "ioctl", { IS(1, FIONBIO) } },
    { CONNECTED, "ioctl", { IS(1, SIOCOUTQ) } },
    { CONNECTED, "ioctl", { IS(1, SIOCGIFINDEX) } },
    { CONNECTED, "socket", { IS(0, AF_INET) } },
    { CONNECTED, "socket", { IS(0, AF_INET6) } },
    { CONNECTED, "socket", { IS(0, AF_NETLINK), IS(2, NETLINK_ROUTE) } },

    /* Any other Unix socket could reach the host's abstract ones. */
    { CONNECTED, "socketpair", { IS(0, AF_UNIX), MASKED(1, SOCKET_TYPE_MASK, SOCK_STREAM) } },

    { SEAL_GATEWAY, "renameat renameat2 unlinkat utimensat" },

    /* Its capabilities, and so these calls, reach no further than the job's user namespace. */
    { SEAL_WATCHER, "process_vm_readv pidfd_open pidfd_getfd waitid listen "
                    "accept accept4 mkdirat symlinkat unlinkat" },
    { SEAL_WATCHER, "setns", { IS(1, CLONE_NEWNET) } },
    { SEAL_WATCHER, "socket", { IS(0, AF_PACKET) } },
    { SEAL_WATCHER, "socket", { IS(0, AF_UNIX) } },
    { SEAL_WATCHER, "ioctl", { IS(1, SIOCGIFHWADDR) } },
    { SEAL_WATCHER, "ioctl", { IS(1, SIOCGIFMTU) } },
    { SEAL_WATCHER, "ioctl", { IS(1, SIOCGIFFLAGS) } },
    { SEAL_WATCHER, "ioctl", { IS(1, SIOCETHTOOL) } },
    { SEAL_WATCHER, "ioctl", { IS(1, SECCOMP_IOCTL_NOTIF_RECV) } },
    { SEAL_WATCHER, "ioctl", { IS(1, SECCOMP_IOCTL_NOTIF_SEND) } },
    { SEAL_WATCHER, "ioctl", { IS(1, SECCOMP_IOCTL_NOTIF_ID_VALID) } },
    { SEAL_WATCHER, "ioctl", { IS(1, SECCOMP_IOCTL_NOTIF_SET_FLAGS) } },

#ifdef __SANITIZE_ADDRESS__
    /* At exit the leak checker clones a process that traces this one and reads /proc. */
    { EVERY_ROLE,
      "ptrace prctl wait4 getppid open openat getdents getdents64 readlink pipe pipe2" },
    { EVERY_ROLE, "clone", { IS(0, CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_UNTRACED) } },
#endif
};

static int allow(scmp_filter_ctx filter, const struct permission *permission, struct error *err)
{
    struct slice rest = slice_str(permission->calls), word;
    unsigned count = 0;

    while (count < MAX_CONDITIONS && permission->conditions[count].op)
        count++;
    while (slice_split(&rest, ' ', &word)) {
        scoped_free char *name = xstrndup((const char *)word.at, word.len);
        int number = seccomp_syscall_resolve_name(name);
        if (number == __NR_SCMP_ERROR)
            return failure(err, ENOSYS, "this libseccomp doesn't know %s", name);
        if (number < 0)
            continue; /* not on this architecture */
        int result =
            seccomp_rule_add_array(filter, SCMP_ACT_ALLOW, number, count, permission->conditions);
        if (result < 0)
            return failure(err, -result, "cannot allow %s: %s", name, strerror(-result));
    }
    return 0;
}

static int install(scmp_filter_ctx filter, enum seal_role role, struct error *err)
{
    /* abort signals its own process. */
    const struct permission own = { role, "tgkill", { IS(0, getpid()) } };

    (void)seccomp_attr_set(filter, SCMP_FLTATR_API_SYSRAWRC, 1);
    if (allow(filter, &own, err) < 0)
        return pass_on(err);
    for (size_t i = 0; i < ARRAY_LEN(permissions); i++)
        if ((permissions[i].roles & role) && allow(filter, &permissions[i], err) < 0)
            return pass_on(err);
    int result = seccomp_load(filter);
    return result < 0 ? failure(err, -result, "%s", strerror(-result)) : 0;
}

int seal_calls(enum seal_role role, struct error *err)
{
    /* ENOSYS, since that is what makes the C library try an older call. */
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ERRNO(ENOSYS));

    /* A core file would hold the job's secrets. */
    (void)prctl(PR_SET_DUMPABLE, 0);
    int result = filter ? install(filter, role, err) : failure(err, ENOSYS, "no seccomp");
    seccomp_release(filter);
    return result < 0 ? failure_in(err, "cannot filter the worker's system calls") : 0;
}
