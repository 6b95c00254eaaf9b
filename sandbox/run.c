/* Launching in a built sandbox, waiting for it to go quiet, and stopping it. */
#include "proto/base/clock.h"
#include "proto/base/fd.h"
#include "sandbox/net/gateway/forward.h"
#include "sandbox/net/live/relay.h"
#include "sandbox/state.h"
#include "sandbox/trace/activity.h"

/* `horizon_ms`: a timer that ends this soon counts as work still to come. */
struct patience {
    int64_t bound_ms, horizon_ms;
    bool for_children; /* processes born since the last quiet count as work too */
    bool until_exit;   /* the first process ending is as good as quiet */
};

static const struct patience after_call = { 1000, 100, true, false };
static const struct patience after_start = { 1000, 100, false, false };
static const struct patience while_idle = { 2500, 2000, false, false };
static const struct patience to_exit = { 2000, 1000, true, true };
static const struct patience to_die = { 250, 0, false, true };
static const struct patience after_exit = { 2000, 1000, false, false };

#define LEAST_BOUND_MS 20
#define MOST_HALVINGS 6
#define LONGEST_PAUSE_MS 10
#define NAP_US 50
#define NAPPING_US 1000

int sandbox_root(const struct sandbox *sandbox)
{
    return sandbox->runner.root;
}

bool sandbox_is_read_only(const struct sandbox *sandbox, const char *path)
{
    const struct share *share = shares_find(&sandbox->shares, path);
    return share && !share->writable;
}

int sandbox_launch(struct sandbox *sandbox, const struct launch *launch,
                   struct launch_pipes *ret_pipes, struct error *err)
{
    int listener;

    if (sandbox->net)
        net_use_relay(sandbox->net, sandbox->relay, str_eq(launch->role, "server"));
    if (runner_launch(&sandbox->runner, launch, ret_pipes, &listener, err) < 0)
        return pass_on(err);
    if (sandbox->tracer)
        tracer_attach(sandbox->tracer, listener, launch->role);
    return 0;
}

bool sandbox_running(const struct sandbox *sandbox)
{
    return sandbox->runner.running;
}

int sandbox_wait(struct sandbox *sandbox, int64_t deadline)
{
    while (sandbox->runner.running && clock_ms() < deadline)
        runner_pump(&sandbox->runner, deadline - clock_ms());
    return sandbox->runner.running || sandbox->runner.broken ? -1 : sandbox->runner.status;
}

static uint64_t progress(const struct sandbox *sandbox)
{
    return tracer_activity(sandbox->tracer) + sandbox->plan.log->events;
}

static bool looks_quiet(struct sandbox *sandbox, const struct patience *patience,
                        int64_t horizon_ms)
{
    uint64_t before = progress(sandbox);
    struct activity activity =
        activity_sample(&sandbox->activity, sandbox->runner.proc, horizon_ms);

    /* A thread that waits for the tracer or the sink looks asleep. */
    runner_pump(&sandbox->runner, 0);
    sandbox->newest_pid = activity.newest_pid;
    return !activity.running && !activity.timer_near && !net_busy(sandbox->net) &&
           !(patience->for_children && activity.newest_pid > sandbox->settled_pid) &&
           progress(sandbox) == before;
}

/* Serves the job for this long, without looking at its threads after every trapped call. */
static void pause_for(struct sandbox *sandbox, int64_t pause_ms)
{
    bool was_running = sandbox->runner.running;
    for (int64_t end = clock_ms() + pause_ms; sandbox->runner.running == was_running;) {
        int64_t left = end - clock_ms();
        if (left <= 0)
            break;
        runner_pump(&sandbox->runner, left);
    }
}

/* False if the bound passed first. */
static bool await_quiet(struct sandbox *sandbox, const struct patience *patience)
{
    int64_t start = clock_us();

    if (!sandbox->tracer) {
        (void)sandbox_wait(sandbox, clock_ms() + (patience->until_exit ? patience->bound_ms : 0));
        return true;
    }
    for (int64_t waited = 0; waited < patience->bound_ms * 1000; waited = clock_us() - start) {
        if (patience->until_exit && !sandbox->runner.running)
            return true;
        /* Twice, since a thread can wake one that the first look had already passed. */
        if (looks_quiet(sandbox, patience, 0) &&
            looks_quiet(sandbox, patience, patience->horizon_ms))
            return true;
        /* Most servers are quiet just after they answer, and the loop's least wait is 1 ms. */
        int64_t pause_ms = waited / 8000 + 1;
        if (waited < NAPPING_US)
            (void)usleep(NAP_US);
        else
            pause_for(sandbox, pause_ms < LONGEST_PAUSE_MS ? pause_ms : LONGEST_PAUSE_MS);
    }
    return false;
}

static void flush(struct sandbox *sandbox)
{
    if (!sandbox->tracer)
        return;
    witness_flush(sandbox->witness);
    writes_flush(&sandbox->writes);
    exhaustion_check(&sandbox->exhaustion);
    net_flush(sandbox->net);
}

static void settle(struct sandbox *sandbox, const struct patience *patience)
{
    if (!await_quiet(sandbox, patience)) {
        sandbox->newest_pid = activity_newest_pid(&sandbox->activity, sandbox->runner.proc);
        if (sandbox->restless_count < MOST_HALVINGS)
            sandbox->restless_count++;
    }
    sandbox->settled_pid = sandbox->newest_pid;
    flush(sandbox);
}

/* A server that is never quiet must not cost the whole bound on each of a hundred calls. */
static struct patience shortened(const struct sandbox *sandbox, struct patience patience)
{
    patience.bound_ms = LEAST_BOUND_MS + (patience.bound_ms >> sandbox->restless_count);
    return patience;
}

void sandbox_settle(struct sandbox *sandbox, bool idle)
{
    struct patience patience =
        idle ? while_idle : shortened(sandbox, sandbox->plan.log->call ? after_call : after_start);
    settle(sandbox, &patience);
}

void sandbox_settle_briefly(struct sandbox *sandbox)
{
    struct patience patience = shortened(sandbox, after_call);

    if (sandbox->restless_count == MOST_HALVINGS)
        patience.horizon_ms = 0;
    settle(sandbox, &patience);
}

void sandbox_stop(struct sandbox *sandbox, bool gently)
{
    struct runner *runner = &sandbox->runner;

    (void)await_quiet(sandbox, gently ? &to_exit : &to_die);
    if (gently && runner->running) {
        runner_terminate(runner);
        (void)await_quiet(sandbox, &to_exit);
    }
    /* What it left running in the background gets its moment too. */
    if (gently && !runner->running)
        (void)await_quiet(sandbox, &after_exit);
    runner_clear(runner);
    if (sandbox->tracer)
        (void)await_quiet(sandbox, &(struct patience){ .bound_ms = to_die.bound_ms });
    flush(sandbox);
}

int sandbox_visitor_socket(const struct sandbox *sandbox, int family)
{
    return sandbox->net ? net_job_socket(sandbox->net, family) : -1;
}

void sandbox_set_fault(struct sandbox *sandbox, enum net_fault fault)
{
    if (sandbox->net)
        net_set_fault(sandbox->net, fault);
}

int sandbox_open_gateway(struct sandbox *sandbox, struct error *err)
{
    return net_open_gateway(sandbox->net, sandbox->gateway, err);
}

const struct strmap *sandbox_downloads(const struct sandbox *sandbox)
{
    return &sandbox->gateway->digests;
}

const char *sandbox_download_problem(const struct sandbox *sandbox)
{
    return sandbox->gateway->problem;
}

void sandbox_close_gateway(struct sandbox *sandbox, bool downloaded)
{
    if (downloaded)
        forward_downloaded(sandbox->gateway);
    net_close_gateway(sandbox->net);
}

size_t sandbox_session(const struct sandbox *sandbox, struct buf *out)
{
    return sandbox->relay ? relay_session(sandbox->relay, out) : 0;
}

void sandbox_finish(struct sandbox *sandbox)
{
    flush(sandbox);
    if (sandbox->net)
        net_finish(sandbox->net);
}

void sandbox_take_capture(struct sandbox *sandbox, struct buf *pcap, struct buf *keys)
{
    if (sandbox->net)
        net_take_capture(sandbox->net, pcap, keys);
}
