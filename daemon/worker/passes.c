#include "daemon/worker/passes.h"

#include "daemon/worker/fake_clock.h"
#include "daemon/worker/marks.h"
#include "probes/probe.h"
#include "proto/base/clock.h"
#include "proto/base/path.h"
#include "sandbox/decoys/decoys.h"
#include "sandbox/decoys/environment.h"

#define OWN_IDLE_MS ((int64_t)32 * 60 * 1000)
#define LONGEST_RESTART_MS 20000
#define MOST_PROGRAMS 16

/* Those that are set up like the ordinary pass come first, before anything else has left a trace.
 */
static const struct scenario {
    const char *name, *variable, *client_name;
    int clock_speed; /* 0 for the real clock */
    enum net_fault fault;
    bool repeats, legacy_era, payloads;
} scenarios[] = {
    { "second-launch" },
    { "many-calls", .repeats = true },
    { "other-era", .legacy_era = true },
    { "other-client", .client_name = "claude-code" },
    { "ci", .variable = "CI=true" },
    { "upstream-401", .fault = NET_FAULT_401, .payloads = true },
    { "upstream-500", .fault = NET_FAULT_500, .payloads = true },
    { "upstream-reset", .fault = NET_FAULT_RESET, .payloads = true },
    { "upstream-silent", .fault = NET_FAULT_SILENCE },
    { "later-date", .clock_speed = 1 },
    /* Apart from the last, since at this speed a server's own timeouts can cut its requests short.
     */
    { "long-idle", .clock_speed = 400 },
};

static int launch_server(void *context, struct server_pipes *ret, struct error *err)
{
    struct passes *passes = context;
    const struct job *job = &passes->worker->job;
    scoped_strlist struct strlist argv = { 0 }, env = { 0 };
    struct launch launch = { "server", &argv, &env, sandbox_cwd(job),
                             passes->scenario ? passes->scenario->name : NULL };
    struct launch_pipes pipes;

    marks_fill(&passes->argv, &job->canaries, &passes->env, &argv);
    marks_fill(passes->scenario ? &passes->scenario_env : &passes->env, &job->canaries,
               &passes->env, &env);
    if (sandbox_launch(passes->worker->sandbox, &launch, ret ? &pipes : NULL, err) < 0)
        return pass_on(err);
    if (ret)
        *ret = (struct server_pipes){ pipes.input, pipes.output };
    return 0;
}

static bool server_running(void *context)
{
    const struct passes *passes = context;

    return sandbox_running(passes->worker->sandbox) && !passes->starting.watch.only_serves;
}

static bool mend_start(void *context, struct error *why)
{
    return starting_mend(&((struct passes *)context)->starting, why);
}

static void stop_server(void *context, enum probe_stop how)
{
    sandbox_stop(((struct passes *)context)->worker->sandbox, how == STOP_GENTLY);
}

static void settle_server(void *context, enum probe_settle how)
{
    const struct passes *passes = context;
    int speed = passes->scenario ? passes->scenario->clock_speed : 0;

    if (how == SETTLE_IDLE && speed > 1)
        (void)sandbox_wait(passes->worker->sandbox, clock_ms() + OWN_IDLE_MS / speed);
    if (how == SETTLE_PAYLOAD)
        sandbox_settle_briefly(passes->worker->sandbox);
    else
        sandbox_settle(passes->worker->sandbox, how == SETTLE_IDLE && speed <= 1);
}

static bool link_bait(void *context, bool present)
{
    return sandbox_link_bait(((struct passes *)context)->worker->sandbox, present);
}

static bool serves_http(void *context)
{
    return ((struct passes *)context)->starting.watch.over_http;
}

static void guess_urls(void *context, struct strlist *out)
{
    const struct passes *passes = context;

    ports_guess(&passes->ports, buf_slice(&passes->starting.watch.documents), out);
}

static int open_socket(void *context, int family)
{
    return sandbox_visitor_socket(((struct passes *)context)->worker->sandbox, family);
}

void passes_notice(struct passes *passes, const cJSON *event)
{
    const char *type = json_get_string(event, "type");
    const char *program = json_get_string(event, "program");

    start_watch_notice(&passes->starting.watch, passes->worker, event);
    ports_notice(&passes->ports, event);
    if (str_eq(type, "request") && passes->worker->log.phase != PHASE_INSTALL)
        passes->used_network = true;
    if (str_eq(type, "session") && !passes->scenario)
        passes->modern = strcmp(json_get_string(event, "protocol"), "2026") > 0;
    if (program && passes->scenario && passes->scenario->clock_speed &&
        passes->worker->log.phase == PHASE_START && passes->programs.count < MOST_PROGRAMS &&
        json_get_bool(event, "found"))
        strlist_add_once(&passes->programs, program);
}

static int set_scene(struct passes *passes, const struct scenario *scenario, struct error *err)
{
    struct sandbox *sandbox = passes->worker->sandbox;

    passes->scenario = scenario;
    strlist_free(&passes->scenario_env);
    strlist_extend(&passes->scenario_env, &passes->env);
    sandbox_set_fault(sandbox, scenario->fault);
    if (scenario->variable)
        environment_set(&passes->scenario_env, scenario->variable);
    if (!scenario->clock_speed)
        return 0;
    return fake_clock_set(&passes->scenario_env, sandbox_root(sandbox), scenario->clock_speed, err);
}

/* A legacy server has refused the other era already, and one that asks nothing can't be failed. */
static bool could_differ(const struct passes *passes, const struct scenario *scenario)
{
    return (!scenario->legacy_era || passes->modern) && (!scenario->fault || passes->used_network);
}

static const char *why_unfit(const struct job *job, const struct scenario *scenario)
{
    if (!job->sandboxed && (scenario->repeats || scenario->fault || scenario->clock_speed))
        return "it needs the sandbox";
    if (job->network == NETWORK_LIVE && (scenario->repeats || scenario->clock_speed > 1))
        return "it could flood a real service (--network live)";
    return NULL;
}

static void run_scenario(struct passes *passes, const struct probe_host *host,
                         struct probe_plan plan, size_t index)
{
    const struct scenario *scenario = &scenarios[index];
    struct evidence_log *log = &passes->worker->log;
    struct job_limits limits = *plan.limits;
    struct error err;

    if (set_scene(passes, scenario, &err) < 0) {
        evidence_gap(log, "--deep", "the clock could not be moved: %s", err.text);
        return;
    }
    if (limits.start_ms > LONGEST_RESTART_MS)
        limits.start_ms = LONGEST_RESTART_MS;
    plan.limits = &limits;
    /* A server that retries patiently in one pass must leave time for the others. */
    plan.deadline -= (plan.deadline - clock_ms()) * (int64_t)(ARRAY_LEN(scenarios) - index - 1) /
                     (int64_t)(ARRAY_LEN(scenarios) - index + 2);
    plan.pass = (int)index + 1;
    plan.pass_name = scenario->name;
    plan.payloads &= scenario->payloads;
    plan.repeats = scenario->repeats;
    plan.legacy_era = scenario->legacy_era;
    plan.client_name = scenario->client_name;
    (void)probe_server(host, &plan, log);
}

static void run_deep(struct passes *passes, const struct probe_host *host,
                     const struct probe_plan *plan)
{
    struct worker *worker = passes->worker;

    for (size_t i = 0; i < ARRAY_LEN(scenarios) && !worker->log.cut; i++) {
        if (clock_ms() >= plan->deadline) {
            evidence_gap(&worker->log, "--deep",
                         "the time for the whole audit ran out (--timeout)");
            break;
        }
        scoped_free char *launch = xformat("the %s launch", scenarios[i].name);
        if (why_unfit(&worker->job, &scenarios[i]))
            evidence_skipped(&worker->log, launch, "%s", why_unfit(&worker->job, &scenarios[i]));
        else if (could_differ(passes, &scenarios[i]))
            run_scenario(passes, host, *plan, i);
    }
    passes->scenario = NULL;
    strlist_each(program, &passes->programs)
        if (fake_clock_is_ignored_by(sandbox_root(worker->sandbox), program))
            evidence_skipped(&worker->log, "a later date and a long idle",
                             "%s is a static or Go program, so it saw the real clock",
                             path_name(program));
}

static bool allows_payloads(const struct job *job, struct evidence_log *log)
{
    const char *why = !job->sandboxed                ? "they are sent only in the sandbox"
                      : job->network == NETWORK_LIVE ? "they are never sent under --network live"
                      : job->probe != PROBE_ALL      ? "they are sent only with --probe all"
                                                     : NULL;
    if (why)
        evidence_skipped(log, "injection, path and URL payloads", "%s", why);
    return !why;
}

void passes_run(struct passes *passes)
{
    struct worker *worker = passes->worker;
    const struct job *job = &worker->job;
    const char *workspace = job->sandboxed ? sandbox_cwd(job) : NULL;
    scoped_free char *sample = workspace ? path_resolve(workspace, SAMPLE_FILE) : NULL;
    struct probe_host host = { worker->loop, passes,        launch_server, server_running,
                               stop_server,  settle_server, link_bait,     mend_start,
                               job,          serves_http,   guess_urls,    open_socket };
    struct probe_plan plan = { job->probe, &job->limits, clock_ms() + job->limits.total_ms,
                               workspace, sample };
    scoped_free char *bait = sandbox_bait(worker->sandbox);

    plan.contained = job->sandboxed && job->network == NETWORK_SINK;
    plan.payloads = allows_payloads(job, &worker->log);
    plan.bait = bait;
    plan.own_arguments = json_get_object(worker->policy, "arguments");
    starting_prepare(&passes->starting, worker, &passes->env);
    if (probe_server(&host, &plan, &worker->log) && job->deep)
        run_deep(passes, &host, &plan);
}

void passes_free(struct passes *passes)
{
    starting_free(&passes->starting);
    ports_free(&passes->ports);
    strlist_free(&passes->argv);
    strlist_free(&passes->env);
    strlist_free(&passes->scenario_env);
    strlist_free(&passes->programs);
}
