#include "daemon/worker/audit.h"

#include "daemon/worker/documents.h"
#include "daemon/worker/install/install.h"
#include "daemon/worker/launchers.h"
#include "daemon/worker/passes.h"
#include "daemon/worker/progress.h"
#include "daemon/worker/registries.h"
#include "daemon/worker/remote.h"
#include "daemon/worker/user_policy.h"
#include "daemon/worker/verdict.h"
#include "probes/http/credentials.h"
#include "proto/base/fd.h"
#include "sandbox/decoys/environment.h"

struct audit {
    struct worker *worker;
    struct passes passes;
    struct registries registries;
    struct launcher_watch launcher;
    struct progress progress;
};

static void on_event(void *context, const cJSON *event)
{
    struct audit *audit = context;

    passes_notice(&audit->passes, event);
    registries_notice(&audit->registries, event);
    launcher_notice(&audit->launcher, event);
    progress_notice(&audit->progress, audit->worker->log.phase, event);
}

static void observe(struct audit *audit)
{
    struct worker *worker = audit->worker;
    struct error err;

    environment_add_base(&audit->passes.env, &worker->job);
    environment_add_planted(&audit->passes.env, &worker->job, &worker->log);
    credentials_record(&worker->log, NULL, &worker->job.headers);
    if (!worker->job.install.installer) {
        documents_record(&worker->log, sandbox_root(worker->sandbox), worker->job.package);
    } else if (install_packages(worker, &audit->passes.env, &audit->passes.argv, &err) < 0) {
        evidence_gap(&worker->log, "install", "%s", err.text);
        return;
    }
    strlist_extend(&audit->passes.argv, &worker->job.argv);
    passes_run(&audit->passes);
}

static void record_unbuilt(struct evidence_log *log, const struct error *err,
                           struct diagnosis diagnosis)
{
    scoped_free char *advice = diagnosis.cause ? xformat("The likely cause: %s. To mend it, %s",
                                                         diagnosis.cause, diagnosis.cure)
                                               : xstrdup("`mcpassay doctor` checks this host");
    evidence_gap(log, "sandbox", "it could not be built, so the server was not started: %s. %s",
                 err->text, advice);
}

static void watch_server(struct worker *worker)
{
    struct audit audit = { .worker = worker, .passes.worker = worker };
    struct diagnosis diagnosis = { 0 };
    struct error err;

    if (worker_open(worker, &diagnosis, &err) < 0) {
        record_unbuilt(&worker->log, &err, diagnosis);
        return;
    }
    user_policy_load(worker);
    worker->log.on_event = on_event;
    worker->log.context = &audit;
    observe(&audit);
    launcher_explain(&audit.launcher, worker);
    registries_record(&audit.registries, worker);
    sandbox_finish(worker->sandbox);
    worker->log.on_event = NULL;
    worker->log.context = NULL;
    passes_free(&audit.passes);
}

static void record_file(struct worker *worker, enum job_file file)
{
    scoped_buf struct buf text = { 0 };
    struct error err;

    if (worker->job.files[file] < 0)
        return;
    if (memfile_read(worker->job.files[file], worker->log.limit, &text, &err) < 0) {
        evidence_gap(&worker->log, job_file_name(file), "%s", err.text);
        return;
    }
    cJSON *event = evidence_event(&worker->log, job_file_name(file), 0);
    json_put_bytes(event, "data", buf_slice(&text));
    evidence_write(&worker->log, event);
}

/* For a saved listing, or a command that can't be started. */
static void start_nothing(struct worker *worker, const char *obstacle)
{
    struct error err;

    if (identity_renounce(worker->submitter, &err) < 0) {
        evidence_gap(&worker->log, "the worker", "%s", err.text);
        return;
    }
    user_policy_load(worker);
    if (obstacle) {
        evidence_gap(&worker->log, "launcher", "%s", obstacle);
        return;
    }
    worker->log.phase = PHASE_LIST;
    record_file(worker, JOB_FILE_LISTING);
}

int audit_run(struct worker *worker)
{
    if (worker->job.files[JOB_FILE_EVIDENCE] >= 0)
        return verdict_send_again(worker);
    worker_begin(worker);
    record_file(worker, JOB_FILE_BASELINE);
    scoped_free char *obstacle = launcher_obstacle(&worker->job);
    if (worker->job.url)
        remote_run(worker);
    else if (job_starts_server(&worker->job) && !obstacle)
        watch_server(worker);
    else
        start_nothing(worker, obstacle);
    evidence_write(&worker->log, evidence_event(&worker->log, "end", 0));
    return verdict_send(worker);
}
