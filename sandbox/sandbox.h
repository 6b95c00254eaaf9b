/* Holds one job's processes and watches them. Opening it changes the calling process for good: it
 * gives up its host privilege, files and network, and is sealed. For a job that isn't sandboxed it
 * only runs them. */
#pragma once

#include "proto/base/strmap.h"
#include "sandbox/diagnose.h"
#include "sandbox/identity.h"
#include "sandbox/net/answers/fault.h"
#include "sandbox/process/runner.h"

struct sandbox;

struct sandbox_plan {
    const struct job *job;
    struct account submitter;
    struct cgroup *cgroup;
    struct event_base *loop;
    struct evidence_log *log;
    int *live_file; /* the job's; closed as soon as the gateway has it */
};

/* Where the server starts. */
const char *sandbox_cwd(const struct job *job);

/* Fails unless every layer that confines is in place. `ret_diagnosis` then has the likely cause. */
int sandbox_open(const struct sandbox_plan *plan, struct sandbox **ret,
                 struct diagnosis *ret_diagnosis, struct error *err);

/* The job's root folder, for use with inroot_open and its like. */
int sandbox_root(const struct sandbox *sandbox);

/* Whether nothing that the job does can change `path`. */
bool sandbox_is_read_only(const struct sandbox *sandbox, const char *path);

/* The path of the bait beside the project, for the caller to free; NULL if there is none. */
char *sandbox_bait(const struct sandbox *sandbox);

/* Makes or removes BAIT_LINK. False if it can't. */
bool sandbox_link_bait(struct sandbox *sandbox, bool present);

/* One launch at a time: stop it before the next. See runner_launch for `ret_pipes`. */
int sandbox_launch(struct sandbox *sandbox, const struct launch *launch,
                   struct launch_pipes *ret_pipes, struct error *err);
bool sandbox_running(const struct sandbox *sandbox);

/* Runs the loop until the launch's first process ends, giving its wait status; -1 at the deadline.
 */
int sandbox_wait(struct sandbox *sandbox, int64_t deadline);

/* Runs the loop until the job is quiet, within a bound; when `idle`, it waits for slower timers. */
void sandbox_settle(struct sandbox *sandbox, bool idle);

/* The same after a call, but ignoring timers once the server has shown that they never rest. */
void sandbox_settle_briefly(struct sandbox *sandbox);

/* Ends every process of the launch; if `gently`, after the chance to end by itself and on SIGTERM.
 */
void sandbox_stop(struct sandbox *sandbox, bool gently);

/* A TCP socket in the job's own network, or -1. Neither the tracer nor the capture sees its
 * connections, so they don't count as the server's. */
int sandbox_visitor_socket(const struct sandbox *sandbox, int family);

void sandbox_set_fault(struct sandbox *sandbox, enum net_fault fault);

/* The way to the package registry: open at most once, for a job that has something to install. */
int sandbox_open_gateway(struct sandbox *sandbox, struct error *err);
void sandbox_close_gateway(struct sandbox *sandbox, bool downloaded);

/* The Python packages' files that came through it: each URL's path, to the file's SHA-256. */
const struct strmap *sandbox_downloads(const struct sandbox *sandbox);

/* Why a download got no answer, or NULL if all did. */
const char *sandbox_download_problem(const struct sandbox *sandbox);

/* The file of --sandbox-session. Gives the number of its exchanges. */
size_t sandbox_session(const struct sandbox *sandbox, struct buf *out);

/* Records the last of the evidence. Freeing is slow, so it can wait until the report has gone. */
void sandbox_finish(struct sandbox *sandbox);
void sandbox_take_capture(struct sandbox *sandbox, struct buf *pcap, struct buf *keys);
void sandbox_free(struct sandbox *sandbox);
