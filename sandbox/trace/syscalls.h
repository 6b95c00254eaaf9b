/* The system calls that the sandbox watches or refuses: one table feeds the filter and the tracer.
 */
#pragma once

#include <linux/filter.h>
#include <stdint.h>

#include "proto/base/error.h"

enum syscall_kind {
    SYSCALL_OPEN,
    SYSCALL_OPEN_HOW, /* its flags are in a struct open_how */
    SYSCALL_CHANGE,
    SYSCALL_EXEC,
    SYSCALL_CONNECT,
    SYSCALL_SEND_TO,
    SYSCALL_SEND_MESSAGE,
    SYSCALL_SEND_MESSAGES,
    SYSCALL_BIND,
    SYSCALL_LISTEN,
    SYSCALL_JOIN, /* a multicast group, which the kernel announces with a packet */
    SYSCALL_SIGNAL,
    SYSCALL_REFUSED,
    SYSCALL_ABSENT, /* ENOSYS from the filter itself: runtimes try these and fall back */
};

/* Argument places count from 1; 0 means that the call has no such argument. */
struct path_argument {
    uint8_t dir, path;
};

struct syscall_rule {
    const char *name;
    enum syscall_kind kind;
    const char *label; /* a change's `op`, or why a call is refused */
    struct path_argument first, second;
    uint8_t flags;
};

/* The rule for a trapped call. A call through another ABI has one of its own. */
const struct syscall_rule *syscalls_rule(uint32_t arch, int number);

/* The caller frees `ret->filter`. */
int syscalls_build_filter(struct sock_fprog *ret, struct error *err);

/* Installs it in the calling process. Returns the listener, or a negative errno. */
int syscalls_install_filter(const struct sock_fprog *program);
