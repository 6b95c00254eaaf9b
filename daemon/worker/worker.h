/* What the parts of the worker share. */
#pragma once

#include "sandbox/aside.h"
#include "sandbox/sandbox.h"

struct worker {
    struct job job;
    struct account submitter;
    struct cgroup cgroup;
    cJSON *policy; /* the user's, or NULL */

    struct event_base *loop;
    struct evidence_log log;
    struct sandbox *sandbox;
    struct aside dismantling;
    struct frame result; /* the files beside the report, as they are added */
};

/* Begins the evidence log. */
void worker_begin(struct worker *worker);

int worker_make_loop(struct worker *worker, struct error *err);

/* Makes the loop and opens the sandbox. */
int worker_open(struct worker *worker, struct diagnosis *ret_diagnosis, struct error *err);

/* Starts to free the sandbox, which is mostly waiting for the kernel, beside whatever comes next.
 * The loop must not be used again. */
void worker_dismantle(struct worker *worker);

/* Adds a file to the result. One that can't be made is left out, which the client reports. */
void worker_attach(struct worker *worker, const char *name, struct slice bytes);

/* Answers with an error in place of a result. */
void worker_refuse(const struct error *err);

/* Sends the result, then frees everything. Returns the process's exit status. */
int worker_close(struct worker *worker, const char *verdict, const cJSON *report);
