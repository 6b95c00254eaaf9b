/* One audit, or one `doctor` check, from its request until its worker process has ended. The client
 * and the daemon both drive it, and it never blocks. Whatever befalls the worker, a task yields
 * exactly one `result` or `error` frame before it ends. */
#pragma once

#include <poll.h>

#include "daemon/common/idle_worker.h"
#include "proto/frame.h"
#include "proto/job.h"

#define CANCELLED_REASON "the audit was cancelled"

struct task {
    struct frame_writer request; /* the only copy of the job's secrets; empty once sent */
    struct frame_reader reader;
    cJSON *audit;      /* what a stand-in report says of the job; NULL for `doctor` */
    char *stop_reason; /* why the worker was stopped, or never started */
    pid_t pid;         /* 0 when there is no process; safe to signal until it is reaped */
    int socket, wait_status;
    int64_t budget_ms, deadline_ms;
    bool started, answered;
    bool stood_in; /* the answer is not the worker's, and `stop_reason` says why */
};

/* A worker's request, but for its `submitter` and descriptors. `job` is NULL for `doctor`. */
cJSON *task_request(const struct job *job);

/* The caller keeps the request. */
int task_init(struct task *task, const struct frame *request, struct error *err);
void task_free(struct task *task);

/* Takes the worker over, or starts one if that is NO_WORKER. */
void task_start(struct task *task, struct idle_worker worker);

/* The worker gets some time to clean up, and is then killed. */
void task_stop(struct task *task, const char *reason);

/* Call task_next again when this is ready, on SIGCHLD, and at `deadline_ms`. */
struct pollfd task_pollfd(const struct task *task);

enum task_step {
    TASK_WAITING,
    TASK_FRAME, /* `progress` or `call`; once `answered`, the `result` or `error` */
    TASK_ENDED,
};
enum task_step task_next(struct task *task, struct frame *ret);
