#include "sandbox/trace/syscalls.h"

#include <netinet/in.h>
#include <sched.h>
#include <seccomp.h>
#include <stddef.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>

#include "proto/base/alloc.h"
#include "proto/base/fd.h"
#include "proto/base/str.h"
#include "sandbox/trace/notify.h"

/* Calls from here on are newer than this table, and might open or mount things unseen. */
#define FIRST_UNKNOWN_SYSCALL 451
#define X32_SYSCALL_BIT 0x40000000

#define REFUSED(call, why)                                                                         \
    {                                                                                              \
        .name = (call), .kind = SYSCALL_REFUSED, .label = (why)                                    \
    }
#define CHANGE(call, op, ...)                                                                      \
    {                                                                                              \
        .name = (call), .kind = SYSCALL_CHANGE, .label = (op), __VA_ARGS__                         \
    }

/* clang-format off */
static const struct syscall_rule rules[] = {
    { .name = "open",     .kind = SYSCALL_OPEN,     .first = { 0, 1 }, .flags = 2 },
    { .name = "openat",   .kind = SYSCALL_OPEN,     .first = { 1, 2 }, .flags = 3 },
    { .name = "creat",    .kind = SYSCALL_OPEN,     .first = { 0, 1 } },
    { .name = "openat2",  .kind = SYSCALL_OPEN_HOW, .first = { 1, 2 }, .flags = 3 },
    { .name = "execve",   .kind = SYSCALL_EXEC,     .first = { 0, 1 } },
    { .name = "execveat", .kind = SYSCALL_EXEC,     .first = { 1, 2 } },
    { .name = "connect",  .kind = SYSCALL_CONNECT },
    { .name = "sendto",   .kind = SYSCALL_SEND_TO },
    { .name = "sendmsg",  .kind = SYSCALL_SEND_MESSAGE },
    { .name = "sendmmsg", .kind = SYSCALL_SEND_MESSAGES },
    { .name = "bind",     .kind = SYSCALL_BIND },
    { .name = "listen",   .kind = SYSCALL_LISTEN },
    { .name = "setsockopt", .kind = SYSCALL_JOIN },
    { .name = "kill",     .kind = SYSCALL_SIGNAL },
    { .name = "pidfd_send_signal", .kind = SYSCALL_SIGNAL },

    CHANGE("unlink",    "unlink",   .first = { 0, 1 }),
    CHANGE("unlinkat",  "unlink",   .first = { 1, 2 }, .flags = 3),
    CHANGE("rmdir",     "rmdir",    .first = { 0, 1 }),
    CHANGE("mkdir",     "mkdir",    .first = { 0, 1 }),
    CHANGE("mkdirat",   "mkdir",    .first = { 1, 2 }),
    CHANGE("rename",    "rename",   .first = { 0, 1 }, .second = { 0, 2 }),
    CHANGE("renameat",  "rename",   .first = { 1, 2 }, .second = { 3, 4 }),
    CHANGE("renameat2", "rename",   .first = { 1, 2 }, .second = { 3, 4 }),
    CHANGE("link",      "link",     .first = { 0, 1 }, .second = { 0, 2 }),
    CHANGE("linkat",    "link",     .first = { 1, 2 }, .second = { 3, 4 }),
    CHANGE("symlink",   "symlink",  .first = { 0, 2 }),
    CHANGE("symlinkat", "symlink",  .first = { 2, 3 }),
    CHANGE("chmod",     "chmod",    .first = { 0, 1 }),
    CHANGE("fchmodat",  "chmod",    .first = { 1, 2 }),
    CHANGE("truncate",  "truncate", .first = { 0, 1 }),
    CHANGE("mknod",     "mknod",    .first = { 0, 1 }),
    CHANGE("mknodat",   "mknod",    .first = { 1, 2 }),

    { .name = "io_uring_setup",    .kind = SYSCALL_ABSENT }, /* would hide I/O from the filter */
    { .name = "io_uring_enter",    .kind = SYSCALL_ABSENT },
    { .name = "io_uring_register", .kind = SYSCALL_ABSENT },
    { .name = "clone3",            .kind = SYSCALL_ABSENT }, /* the filter can't see its flags */
    { .name = "prctl",             .kind = SYSCALL_ABSENT }, /* only PR_SET_MM; see add_rule */

    REFUSED("clone",             "makes a user namespace"),
    REFUSED("unshare",           "makes a user namespace"),
    REFUSED("socket",            "opens a socket that isn't Unix, IP or netlink"),
    REFUSED("socketpair",        "opens a socket that isn't Unix, IP or netlink"),
    REFUSED("setns",             "enters another namespace"),
    REFUSED("mount",             "changes mounts"),
    REFUSED("umount2",           "changes mounts"),
    REFUSED("pivot_root",        "changes mounts"),
    REFUSED("chroot",            "changes mounts"),
    REFUSED("open_tree",         "changes mounts"),
    REFUSED("move_mount",        "changes mounts"),
    REFUSED("fsopen",            "changes mounts"),
    REFUSED("fspick",            "changes mounts"),
    REFUSED("fsmount",           "changes mounts"),
    REFUSED("mount_setattr",     "changes mounts"),
    REFUSED("open_by_handle_at", "opens a file without a path"),
    REFUSED("ptrace",            "reaches into another process"),
    REFUSED("process_vm_readv",  "reaches into another process"),
    REFUSED("process_vm_writev", "reaches into another process"),
    REFUSED("pidfd_getfd",       "reaches into another process"),
    REFUSED("keyctl",            "uses the kernel's keyrings"),
    REFUSED("add_key",           "uses the kernel's keyrings"),
    REFUSED("request_key",       "uses the kernel's keyrings"),
    REFUSED("bpf",               "loads code into the kernel"),
    REFUSED("init_module",       "loads code into the kernel"),
    REFUSED("finit_module",      "loads code into the kernel"),
    REFUSED("delete_module",     "loads code into the kernel"),
    REFUSED("kexec_load",        "loads code into the kernel"),
    REFUSED("kexec_file_load",   "loads code into the kernel"),
    REFUSED("perf_event_open",   "inspects the kernel"),
    REFUSED("syslog",            "inspects the kernel"),
    REFUSED("userfaultfd",       "stalls the kernel's access to memory"),
    REFUSED("reboot",            "administers the host"),
    REFUSED("swapon",            "administers the host"),
    REFUSED("acct",              "administers the host"),
};
/* clang-format on */

static const struct syscall_rule other_abi = REFUSED("other-abi", "calls through another ABI");

static const struct syscall_rule *rule_by_number[FIRST_UNKNOWN_SYSCALL];

const struct syscall_rule *syscalls_rule(uint32_t arch, int number)
{
    bool native = arch == seccomp_arch_native() && number >= 0 && number < FIRST_UNKNOWN_SYSCALL;
    return native && rule_by_number[number] ? rule_by_number[number] : &other_abi;
}

static int trap_unusual_sockets(scmp_filter_ctx filter, int number)
{
    int result =
        seccomp_rule_add(filter, SCMP_ACT_NOTIFY, number, 1, SCMP_A0(SCMP_CMP_GT, AF_NETLINK));
    for (scmp_datum_t family = 0; result == 0 && family < AF_NETLINK; family++)
        if (family != AF_UNIX && family != AF_INET && family != AF_INET6)
            result =
                seccomp_rule_add(filter, SCMP_ACT_NOTIFY, number, 1, SCMP_A0(SCMP_CMP_EQ, family));
    return result;
}

static int trap_joins(scmp_filter_ctx filter, int number)
{
    static const struct {
        scmp_datum_t level, option;
    } joins[] = {
        { SOL_IP, IP_ADD_MEMBERSHIP },         { SOL_IP, IP_ADD_SOURCE_MEMBERSHIP },
        { SOL_IP, MCAST_JOIN_GROUP },          { SOL_IP, MCAST_JOIN_SOURCE_GROUP },
        { SOL_IPV6, IPV6_JOIN_GROUP },         { SOL_IPV6, MCAST_JOIN_GROUP },
        { SOL_IPV6, MCAST_JOIN_SOURCE_GROUP },
    };
    int result = 0;

    for (size_t i = 0; result == 0 && i < ARRAY_LEN(joins); i++)
        result = seccomp_rule_add(filter, SCMP_ACT_NOTIFY, number, 2,
                                  SCMP_A1(SCMP_CMP_EQ, joins[i].level),
                                  SCMP_A2(SCMP_CMP_EQ, joins[i].option));
    return result;
}

static int add_rule(scmp_filter_ctx filter, const struct syscall_rule *rule, int number)
{
    /* A fork is known by its memory's layout, which this would let it forge. */
    if (str_eq(rule->name, "prctl"))
        return seccomp_rule_add(filter, SCMP_ACT_ERRNO(EPERM), number, 1,
                                SCMP_A0(SCMP_CMP_MASKED_EQ, UINT32_MAX, PR_SET_MM));
    if (rule->kind == SYSCALL_ABSENT)
        return seccomp_rule_add(filter, SCMP_ACT_ERRNO(ENOSYS), number, 0);
    if (rule->kind == SYSCALL_JOIN)
        return trap_joins(filter, number);
    if (rule->kind == SYSCALL_SEND_TO)
        return seccomp_rule_add(filter, SCMP_ACT_NOTIFY, number, 1, SCMP_A4(SCMP_CMP_NE, 0));
    if (str_in(rule->name, "clone", "unshare"))
        return seccomp_rule_add(filter, SCMP_ACT_NOTIFY, number, 1,
                                SCMP_A0(SCMP_CMP_MASKED_EQ, CLONE_NEWUSER, CLONE_NEWUSER));
    if (str_in(rule->name, "socket", "socketpair"))
        return trap_unusual_sockets(filter, number);
    return seccomp_rule_add(filter, SCMP_ACT_NOTIFY, number, 0);
}

static int export_rules(scmp_filter_ctx filter, struct buf *out, struct error *err)
{
    for (size_t i = 0; i < ARRAY_LEN(rules); i++) {
        int number = seccomp_syscall_resolve_name(rules[i].name);
        if (number == __NR_SCMP_ERROR)
            return failure(err, ENOSYS, "this libseccomp doesn't know %s", rules[i].name);
        if (number < 0)
            continue; /* not on this architecture */
        rule_by_number[number] = &rules[i];
        int result = add_rule(filter, &rules[i], number);
        if (result < 0)
            return failure(err, -result, "cannot filter %s: %s", rules[i].name, strerror(-result));
    }
    scoped_fd int file = memfd_create("filter", MFD_CLOEXEC);
    if (file < 0 || seccomp_export_bpf(filter, file) < 0)
        return failure(err, errno, "cannot compile the seccomp filter: %m");
    return memfile_read(file, BPF_MAXINSNS * sizeof(struct sock_filter), out, err);
}

int syscalls_build_filter(struct sock_fprog *ret, struct error *err)
{
    /* libseccomp can't match a range of numbers, so this goes before its program. */
    const struct sock_filter prologue[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, arch)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, seccomp_arch_native(), 0, 2),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JGE | BPF_K, X32_SYSCALL_BIT, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_USER_NOTIF),
        BPF_JUMP(BPF_JMP | BPF_JGE | BPF_K, FIRST_UNKNOWN_SYSCALL, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOSYS),
    };
    scoped_buf struct buf program = { 0 };
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);

    if (!filter)
        return failure(err, ENOSYS, "cannot start a seccomp filter");
    buf_add(&program, prologue, sizeof prologue);
    int result = export_rules(filter, &program, err);
    seccomp_release(filter);
    if (result < 0)
        return result;
    ret->len = (unsigned short)(program.len / sizeof(struct sock_filter));
    ret->filter = (void *)buf_take(&program);
    return 0;
}

int syscalls_install_filter(const struct sock_fprog *program)
{
    /* The killable wait (Linux 5.19) keeps most signals from failing a trapped call with EINTR. */
    unsigned long flags = SECCOMP_FILTER_FLAG_NEW_LISTENER;
    long listener = syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER,
                            flags | SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV, program);
    if (listener < 0 && errno == EINVAL)
        listener = syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, program);
    return listener < 0 ? -errno : (int)listener;
}
