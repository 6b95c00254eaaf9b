/* The sandbox from within: build.c makes it, and the files beside it use it. */
#pragma once

#include "sandbox/exhaustion.h"
#include "sandbox/fs/rootfs.h"
#include "sandbox/sandbox.h"
#include "sandbox/trace/activity.h"
#include "sandbox/trace/tracer.h"

struct sandbox {
    struct sandbox_plan plan;
    struct runner runner;

    /* Unset for a job that isn't sandboxed. */
    struct shares shares;
    struct rootfs rootfs;
    struct gateway *gateway;
    struct relay *relay;
    struct net *net;
    struct witness *witness;
    struct writes writes;
    struct exhaustion exhaustion;
    struct tracer *tracer;
    struct activity_watch activity;

    long newest_pid, settled_pid; /* at the last look, and when the job was last quiet */
    int restless_count;           /* how often it has failed to go quiet after a call */
};
