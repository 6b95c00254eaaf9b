/* Builds a sandbox. Order matters: what needs root, then the processes that keep the host's
 * network, then the namespaces, and only then anything that a server could have written. */
#include <fcntl.h>
#include <sys/stat.h>

#include "proto/base/fd.h"
#include "proto/base/path.h"
#include "sandbox/aside.h"
#include "sandbox/decoys/decoys.h"
#include "sandbox/fs/inroot.h"
#include "sandbox/fs/skeleton.h"
#include "sandbox/net/live/relay.h"
#include "sandbox/net/topology.h"
#include "sandbox/privilege.h"
#include "sandbox/seal/seal.h"
#include "sandbox/state.h"
#include "sandbox/trace/syscalls.h"

#define SAMPLE_WORKSPACE SANDBOX_HOME "/projects/inventory"

const char *sandbox_cwd(const struct job *job)
{
    static const char *const unusable[] = { "/proc", "/sys", "/dev", "/etc" };

    if (!job->sandboxed)
        return job->cwd ? job->cwd : "/";
    for (size_t i = 0; i < job->mount_count; i++)
        if (path_within(job->cwd, job->mounts[i].path))
            return job->cwd;
    for (size_t i = 0; i < ARRAY_LEN(unusable); i++)
        if (path_within(job->cwd, unusable[i]))
            return SAMPLE_WORKSPACE;
    return job->cwd ? job->cwd : SAMPLE_WORKSPACE;
}

static int leave_root(struct sandbox *sandbox, struct identity *who, struct error *err)
{
    const struct sandbox_plan *plan = &sandbox->plan;

    if (!shares_take_mapped(&sandbox->shares, plan->job, who)) {
        if (shares_take(&sandbox->shares, plan->job, err) < 0)
            return pass_on(err);
        if (who->submitter.uid != 0)
            who->job = who->submitter;
        evidence_weakened(plan->log, "user id", "a file system can't be idmapped, so %s",
                          who->submitter.uid != 0
                              ? "the job runs under its submitter's uid"
                              : "the server can use only those files that every user can");
    }
    /* A group can deny as well as grant, so the job is in all of its submitter's. */
    return privilege_become(who->job.uid, who->job.gid, who->submitter.groups,
                            who->submitter.uid != 0 ? who->submitter.group_count : 0, err);
}

static int enter_namespaces(struct sandbox *sandbox, struct error *err)
{
    const struct sandbox_plan *plan = &sandbox->plan;
    struct identity who;

    if (identity_choose(plan->submitter, &who, err) < 0)
        return pass_on(err);
    scoped_fd int cache = shares_take_cache(&plan->job->install, &who);
    struct job_install install = plan->job->install;
    install.cache = cache;
    if (who.switches && leave_root(sandbox, &who, err) < 0)
        return pass_on(err);
    if (who.job.uid == 0)
        evidence_weakened(
            plan->log, "user id",
            "this user namespace has no uid to spare, so the job runs under its root's, "
            "without capabilities");
    if (plan->job->network == NETWORK_LIVE && relay_create(plan->job, &sandbox->relay, err) < 0)
        return pass_on(err);
    fd_drop(plan->live_file);
    if ((plan->job->install.installer &&
         gateway_start(&plan->job->upstream, &install, &sandbox->gateway, err) < 0) ||
        identity_enter(err) < 0 ||
        (!who.switches && shares_take(&sandbox->shares, plan->job, err) < 0))
        return pass_on(err);
    sandbox->net = net_begin(plan->log);
    return shares_add_system(&sandbox->shares, err);
}

static int build_root(struct sandbox *sandbox, struct strlist *decoys, struct error *err)
{
    const struct job *job = sandbox->plan.job;
    struct rootfs *rootfs = &sandbox->rootfs;

    (void)umask(022);
    if (rootfs_begin(rootfs, &sandbox->shares, job->limits.scratch_bytes, err) < 0 ||
        skeleton_plant(rootfs, job, err) < 0 ||
        decoys_plant(rootfs, sandbox_cwd(job), sandbox->plan.log, decoys, err) < 0 ||
        net_enter(sandbox->net, err) < 0 ||
        skeleton_plant_network(rootfs, SINK_IPV4, net_ca_pem(sandbox->net), err) < 0)
        return pass_on(err);
    rootfs_adopt(rootfs, job->package);
    return rootfs_mount_shares(rootfs, err);
}

static int start_init(struct sandbox *sandbox, struct error *err)
{
    const struct sandbox_plan *plan = &sandbox->plan;
    struct confinement confinement = { .cgroup = plan->cgroup,
                                       .limits = &plan->job->limits,
                                       .network = net_job_namespace(sandbox->net) };

    if (syscalls_build_filter(&confinement.filter, err) < 0)
        return pass_on(err);
    int result = runner_open(&sandbox->runner, &confinement, plan->loop, plan->log, err);
    free(confinement.filter.filter);
    if (result == 0 && !sandbox->runner.in_cgroup)
        evidence_weakened(plan->log, "limits",
                          "no control group is writable, so the job's memory is only sampled, and "
                          "it has no fixed share of the CPU");
    return result;
}

/* From here on the job's files are reached only as the job sees them. */
static int leave_host(struct sandbox *sandbox, struct error *err)
{
    for (size_t i = 0; i < sandbox->shares.count; i++)
        fd_drop(&sandbox->shares.items[i].tree);
    rootfs_close(&sandbox->rootfs);
    cgroup_let_go(sandbox->plan.cgroup);
    if (seal_files(SEAL_WATCHER, NULL, err) < 0)
        return pass_on(err);
    return seal_calls(SEAL_WATCHER, err);
}

static int build(struct sandbox *sandbox, struct error *err)
{
    const struct sandbox_plan *plan = &sandbox->plan;
    scoped_strlist struct strlist decoys = { 0 };

    if (enter_namespaces(sandbox, err) < 0 || build_root(sandbox, &decoys, err) < 0)
        return pass_on(err);
    if (plan->job->keeps_evidence && plan->job->real_env.count == 0)
        net_keep_capture(sandbox->net, (size_t)plan->job->limits.evidence_bytes);
    if (start_init(sandbox, err) < 0)
        return pass_on(err);
    sandbox->witness = witness_start(plan->loop, plan->log, sandbox->runner.root, &decoys);
    /* A session file to replay is anyone's text, so it waits for the seal. */
    if (leave_host(sandbox, err) < 0 ||
        (!sandbox->relay && relay_create(plan->job, &sandbox->relay, err) < 0) ||
        net_start(sandbox->net, plan->loop, err) < 0)
        return pass_on(err);
    exhaustion_start(&sandbox->exhaustion, &sandbox->runner, plan->cgroup, &plan->job->limits);
    const char *cwd = sandbox_cwd(plan->job);
    const struct share *project = shares_find(&sandbox->shares, cwd);
    sandbox->writes = (struct writes){ plan->log, sandbox->witness, sandbox->runner.root,
                                       project ? project->path : cwd };
    sandbox->tracer = tracer_new(
        &(struct tracer_setup){ plan->loop, plan->log, sandbox->net, sandbox->witness,
                                &sandbox->writes, sandbox->runner.root, sandbox->runner.init });
    return 0;
}

/* The server has all the user's rights, so a host with no seccomp is no reason to stop. */
static int open_on_host(struct sandbox *sandbox, struct error *err)
{
    if (runner_open(&sandbox->runner, NULL, sandbox->plan.loop, sandbox->plan.log, err) < 0)
        return pass_on(err);
    if (seal_calls(SEAL_HOST, err) < 0)
        evidence_weakened(sandbox->plan.log, "worker", "%s", err->text);
    return 0;
}

int sandbox_open(const struct sandbox_plan *plan, struct sandbox **ret,
                 struct diagnosis *ret_diagnosis, struct error *err)
{
    struct sandbox *sandbox = xcalloc(1, sizeof *sandbox);
    scoped_fd int host_root = open("/", O_PATH | O_CLOEXEC);

    sandbox->plan = *plan;
    sandbox->rootfs = (struct rootfs){ .stage = -1, .root = -1 };
    int result = plan->job->sandboxed ? build(sandbox, err) : open_on_host(sandbox, err);
    if (result < 0) {
        *ret_diagnosis = diagnose_host(host_root, err->code);
        sandbox_free(sandbox);
        return result;
    }
    *ret = sandbox;
    return 0;
}

static void *free_witness(void *witness)
{
    witness_free(witness);
    return NULL;
}

void sandbox_free(struct sandbox *sandbox)
{
    if (!sandbox)
        return;
    tracer_free(sandbox->tracer);
    activity_watch_close(&sandbox->activity);
    exhaustion_stop(&sandbox->exhaustion);
    if (sandbox->runner.loop)
        runner_close(&sandbox->runner);
    writes_free(&sandbox->writes);
    /* Closing either makes the kernel wait for 10 ms or so. */
    witness_stop(sandbox->witness);
    struct aside closing = aside_start(free_witness, sandbox->witness);
    net_free(sandbox->net);
    aside_join(&closing);
    gateway_free(sandbox->gateway);
    relay_free(sandbox->relay);
    rootfs_close(&sandbox->rootfs);
    shares_free(&sandbox->shares);
    free(sandbox);
}
