#include "daemon/worker/doctor.h"

#include "proto/base/clock.h"
#include "sandbox/decoys/environment.h"

#define TRIAL_MS 10000

static void add_check(cJSON *checks, const char *name, const char *status, const char *detail,
                      const char *cure)
{
    cJSON *check = json_put_object(checks, NULL);
    json_put_string(check, "name", name);
    json_put_string(check, "status", status);
    json_put_string(check, "detail", detail);
    json_put_string(check, "cure", cure);
}

static int run_trial(struct worker *worker, struct error *err)
{
    scoped_strlist struct strlist argv = { 0 }, env = { 0 };

    strlist_add(&argv, "/bin/sh");
    strlist_add(&argv, "-c");
    strlist_add(&argv, ": < ~/.netrc; getent hosts doctor.example");
    environment_add_base(&env, &worker->job);
    if (sandbox_launch(worker->sandbox, &(struct launch){ "server", &argv, &env, "/" }, NULL, err) <
        0)
        return pass_on(err);
    (void)sandbox_wait(worker->sandbox, clock_ms() + TRIAL_MS);
    sandbox_stop(worker->sandbox, false);
    sandbox_finish(worker->sandbox);
    return 0;
}

static bool check_seen(cJSON *checks, const struct evidence *evidence, const char *type,
                       const char *name, const char *claim)
{
    bool seen = evidence_next(evidence, NULL, type) != NULL;
    scoped_free char *detail = xformat("%s%s", seen ? "" : "not so in a trial run: ", claim);
    add_check(checks, name, seen ? "ok" : "failed", detail, NULL);
    return seen;
}

static bool add_notes(cJSON *checks, const struct evidence *evidence, const char *type,
                      const char *status)
{
    evidence_each(note, evidence, type) {
        const char *what = json_get_string(note->fields, "what");
        add_check(checks, what, status, json_get_string(note->fields, "why"),
                  str_eq(what, "limits")
                      ? "run as root, or under `systemd-run --user --scope`, for a control group"
                      : NULL);
    }
    return evidence_next(evidence, NULL, type) != NULL;
}

static bool check_layers(cJSON *checks, const struct evidence *evidence)
{
    add_check(checks, "sandbox", "ok", "namespaces, overlays and the seccomp filter work", NULL);
    bool traced = check_seen(checks, evidence, "open", "tracer", "opened files are seen");
    bool answered = check_seen(checks, evidence, "dns", "sink", "lookups are answered and seen");
    if (evidence_next(evidence, NULL, "witness"))
        add_check(checks, "decoy witness", "ok", "the kernel reports opened decoys", NULL);
    (void)add_notes(checks, evidence, "weakened", "weakened");
    return !add_notes(checks, evidence, "gap", "failed") && traced && answered;
}

int doctor_run(struct worker *worker)
{
    scoped_json cJSON *result = json_new_object();
    cJSON *checks = json_put_array(result, "checks");
    struct diagnosis diagnosis = { 0 };
    struct evidence evidence = { 0 };
    struct error err;
    bool ok = false;

    worker_begin(worker);
    if (worker_open(worker, &diagnosis, &err) < 0 || run_trial(worker, &err) < 0 ||
        evidence_read(buf_slice(&worker->log.text), &evidence, &err) < 0) {
        if (diagnosis.cause)
            error_prefix(&err, "%s", diagnosis.cause);
        add_check(checks, "sandbox", "failed", err.text, diagnosis.cure);
    } else {
        ok = check_layers(checks, &evidence);
    }
    evidence_free(&evidence);
    json_put_bool(result, "ok", ok);
    return worker_close(worker, ok ? "pass" : "fail", result);
}
