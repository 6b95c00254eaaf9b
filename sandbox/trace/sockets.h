/* Turns trapped socket calls into events, and warns the sink of what is coming. */
#pragma once

#include <linux/seccomp.h>

#include "sandbox/net/net.h"
#include "sandbox/trace/processes.h"
#include "sandbox/trace/syscalls.h"

struct socket_call {
    struct evidence_log *log;
    struct net *net;
    struct strmap *seen; /* folds repeats */
    const struct process *process;
    const struct seccomp_notif *notice;
};

void sockets_observe(const struct socket_call *call, enum syscall_kind kind);
