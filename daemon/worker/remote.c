#include "daemon/worker/remote.h"

#include "daemon/worker/progress.h"
#include "daemon/worker/user_policy.h"
#include "probes/http/credentials.h"
#include "probes/probe.h"
#include "proto/base/clock.h"

static bool always_running(void *context __attribute__((unused)))
{
    return true;
}

/* What a remote server sets off can't be seen, so there is nothing to wait for. */
static void settle_at_once(void *context, enum probe_settle how)
{
    (void)context, (void)how;
}

struct watch {
    struct progress progress;
    const struct evidence_log *log;
};

static void on_event(void *context, const cJSON *event)
{
    struct watch *watch = context;

    progress_notice(&watch->progress, watch->log->phase, event);
}

static void probe(struct worker *worker)
{
    const struct job *job = &worker->job;
    struct probe_host host = {
        .loop = worker->loop, .running = always_running, .settle = settle_at_once, .job = job
    };
    struct probe_plan plan = {
        .mode = job->probe,
        .limits = &job->limits,
        .deadline = clock_ms() + job->limits.total_ms,
        .own_arguments = json_get_object(worker->policy, "arguments"),
    };
    evidence_skipped(&worker->log, "injection, path and URL payloads",
                     "they are never sent to a URL");
    if (job->deep)
        evidence_skipped(&worker->log, "the launches of --deep", "they need a command");
    (void)probe_server(&host, &plan, &worker->log);
}

void remote_run(struct worker *worker)
{
    struct watch watch = { .log = &worker->log };
    struct error err;

    if (identity_renounce_online(worker->submitter, &worker->log, &err) < 0 ||
        worker_make_loop(worker, &err) < 0) {
        evidence_gap(&worker->log, "the worker", "%s", err.text);
        return;
    }
    user_policy_load(worker);
    credentials_record(&worker->log, worker->job.url, &worker->job.headers);
    worker->log.on_event = on_event;
    worker->log.context = &watch;
    probe(worker);
    worker->log.on_event = NULL;
    worker->log.context = NULL;
}
