/* Answers seccomp notifications: records each trapped call, then lets it go on or refuses it. */
#pragma once

#include <sys/types.h>

#include "sandbox/net/net.h"
#include "sandbox/trace/writes.h"

struct tracer;

struct tracer_setup {
    struct event_base *loop;
    struct evidence_log *log;
    struct net *net;
    struct witness *witness;
    struct writes *writes;
    int root; /* the job's root folder, as the job sees it */
    pid_t init;
};

struct tracer *tracer_new(const struct tracer_setup *setup);

/* Takes over the listener of a new launch, whose role is as in the `launch` event. */
void tracer_attach(struct tracer *tracer, int listener, const char *role);

/* Grows with every trapped call, even a folded one. */
uint64_t tracer_activity(const struct tracer *tracer);
void tracer_free(struct tracer *tracer);
