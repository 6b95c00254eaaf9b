#include "daemon/worker/verdict.h"

#include "daemon/worker/user_policy.h"
#include "policy/judge.h"
#include "proto/base/alloc.h"
#include "proto/base/fd.h"

/* Judging more than this outlasts freeing the sandbox, so the two needn't hold memory at once. */
#define LARGE_LOG (2 * MIB)

/* What is taken out of the sandbox before it is freed. */
struct keepsakes {
    struct buf capture, keys, session;
    size_t exchanges;
};

static void keepsakes_free(struct keepsakes *kept)
{
    buf_free(&kept->capture);
    buf_free(&kept->keys);
    buf_free(&kept->session);
}

static void attach_baseline(struct worker *worker, const cJSON *baseline)
{
    scoped_buf struct buf text = { 0 };
    json_print(&text, baseline, JSON_INDENTED | JSON_SORTED);
    buf_add_char(&text, '\n');
    worker_attach(worker, "baseline", buf_slice(&text));
}

static void attach_evidence(struct worker *worker, const struct keepsakes *kept,
                            const struct buf *withheld)
{
    json_put_bool(worker->result.json, "withheld", withheld->len > 0);
    worker_attach(worker, "events", buf_slice(withheld->len > 0 ? withheld : &worker->log.text));
    if (withheld->len > 0 || kept->capture.len == 0)
        return;
    worker_attach(worker, "capture", buf_slice(&kept->capture));
    worker_attach(worker, "keys", buf_slice(&kept->keys));
}

/* An audit that broke off before any request must not replace an earlier recording. */
static void attach_session(struct worker *worker, const struct keepsakes *kept, const cJSON *report)
{
    if (kept->exchanges > 0 ||
        (kept->session.len > 0 && !json_first(json_get(report, "incomplete"))))
        worker_attach(worker, "session", buf_slice(&kept->session));
}

static int send_verdict(struct worker *worker, struct evidence *evidence,
                        const struct keepsakes *kept)
{
    const struct job *job = &worker->job;
    scoped_json cJSON *baseline = NULL;
    scoped_buf struct buf withheld = { 0 };

    if (!job->keeps_evidence)
        buf_free(&worker->log.text);
    scoped_json cJSON *report = judge_and_keep(evidence, job->pins_baseline ? &baseline : NULL,
                                               job->keeps_evidence ? &withheld : NULL);
    if (baseline)
        attach_baseline(worker, baseline);
    if (job->keeps_evidence)
        attach_evidence(worker, kept, &withheld);
    if (job->records_session)
        attach_session(worker, kept, report);
    int status = worker_close(worker, json_get_string(report, "verdict"), report);
    evidence_free(evidence);
    return status;
}

int verdict_send(struct worker *worker)
{
    struct evidence evidence;
    struct error err;
    __attribute__((cleanup(keepsakes_free))) struct keepsakes kept = { 0 };

    if (worker->sandbox && worker->job.keeps_evidence)
        sandbox_take_capture(worker->sandbox, &kept.capture, &kept.keys);
    if (worker->sandbox && worker->job.records_session)
        kept.exchanges = sandbox_session(worker->sandbox, &kept.session);
    if (worker->log.text.len > LARGE_LOG)
        sandbox_free(ptr_move(worker->sandbox));
    worker_dismantle(worker);
    /* Ending without a result makes the job incomplete. */
    if (evidence_read(buf_slice(&worker->log.text), &evidence, &err) < 0)
        return 1;
    return send_verdict(worker, &evidence, &kept);
}

/* Right after the first, since a whole log has `end` as its last. */
static cJSON *insert_event(struct evidence *evidence, const char *type)
{
    (void)array_push(evidence->records, evidence->count);
    struct evidence_record *second = evidence->records + 1;
    memmove(second + 1, second, (evidence->count - 2) * sizeof *second);
    *second = (struct evidence_record){ type, .fields = json_new_object() };
    return second->fields;
}

static void lay_over(struct evidence *evidence, const struct job *job, struct slice baseline)
{
    cJSON *audit = evidence->records[0].fields;
    scoped_strlist struct strlist hosts = { 0 };

    json_get_strings(audit, "allowHosts", &hosts);
    strlist_extend(&hosts, &job->allow_hosts);
    json_remove(audit, "allowHosts");
    json_put_strings(audit, "allowHosts", &hosts);
    if (job->min_coverage >= 0) {
        json_remove(audit, "minCoverage");
        json_put_int(audit, "minCoverage", job->min_coverage);
    }
    if (job->fail_on) {
        json_remove(audit, "failOn");
        json_put_string(audit, "failOn", job->fail_on);
    }

    for (size_t i = 1; i < evidence->count; i++)
        if (str_eq(evidence->records[i].type, "baseline") &&
            (baseline.len > 0 || job->pins_baseline))
            evidence->records[i].type = "replaced";
    if (baseline.len > 0)
        json_put_bytes(insert_event(evidence, "baseline"), "data", baseline);
}

static int renew_policy(struct evidence *evidence, const struct job *job, struct error *err)
{
    const struct evidence_record *saved = evidence_next(evidence, NULL, "policy");

    if (!saved && job->files[JOB_FILE_POLICY] < 0)
        return 0;
    return user_policy_renew(job, saved ? saved->fields : insert_event(evidence, "policy"), err);
}

static int read_saved(const struct job *job, struct evidence *ret, struct error *err)
{
    scoped_buf struct buf text = { 0 }, baseline = { 0 };
    int baseline_file = job->files[JOB_FILE_BASELINE];

    if (memfile_read(job->files[JOB_FILE_EVIDENCE], SIZE_MAX, &text, err) < 0 ||
        (baseline_file >= 0 && memfile_read(baseline_file, SIZE_MAX, &baseline, err) < 0) ||
        evidence_read(buf_slice(&text), ret, err) < 0)
        return failure_in(err, "cannot read the evidence");
    lay_over(ret, job, buf_slice(&baseline));
    if (renew_policy(ret, job, err) < 0) {
        evidence_free(ret);
        return pass_on(err);
    }
    return 0;
}

int verdict_send_again(struct worker *worker)
{
    struct evidence evidence;
    struct error err;

    if (identity_renounce(worker->submitter, &err) < 0 ||
        read_saved(&worker->job, &evidence, &err) < 0) {
        worker_refuse(&err);
        return 1;
    }
    worker_begin(worker);
    return send_verdict(worker, &evidence, &(struct keepsakes){ 0 });
}
