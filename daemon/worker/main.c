/* mcpassay-worker runs one job. Its first process is the keeper, which reads nothing that the
 * server wrote: it makes the control group, forks the process that audits, and cleans up after it.
 */
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/pidfd.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "daemon/worker/audit.h"
#include "daemon/worker/doctor.h"
#include "proto/base/alloc.h"
#include "proto/base/fd.h"
#include "sandbox/seal/seal.h"

#define MEMORY_CHECK_MS 50
#define MAX_SAVED_BYTES (8192 * (off_t)MIB)

static bool is_id(double number)
{
    return number >= 0 && number < UINT32_MAX;
}

static int read_submitter(const cJSON *json, struct account *account, struct error *err)
{
    int64_t uid = json_get_int(json, "uid", -1), gid = json_get_int(json, "gid", -1);

    if (!is_id((double)uid) || !is_id((double)gid))
        return failure(err, EINVAL, "the job names no submitter");
    *account = (struct account){ (uid_t)uid, (gid_t)gid };
    json_each(group, json_get_array(json, "groups")) {
        if (!cJSON_IsNumber(group) || !is_id(group->valuedouble))
            return failure(err, EINVAL, "one of the submitter's groups is not a group id");
        *array_push(account->groups, account->group_count) = (gid_t)group->valuedouble;
    }
    return 0;
}

static int read_request(struct worker *worker, bool *ret_doctor, struct error *err)
{
    struct frame_reader reader = { 0 };
    scoped_frame struct frame request = { 0 };
    int result = frame_receive(WORKER_FD, &reader, &request, err);

    frame_reader_free(&reader);
    if (result <= 0)
        return result < 0 ? result : failure(err, EPIPE, "no job arrived");

    if (read_submitter(json_get(request.json, "submitter"), &worker->submitter, err) < 0)
        return pass_on(err);

    *ret_doctor = str_eq(json_get_string(request.json, "type"), "doctor");
    if (*ret_doctor) {
        job_init(&worker->job);
        return 0;
    }
    return job_from_json(json_get(request.json, "job"), request.fds, request.fd_count, &worker->job,
                         err);
}

/* Gives the auditor's wait status once it has ended, having killed it if the job was cancelled or
 * it outgrew its memory. It is killed, and not refused more, since a library that is refused memory
 * may go on as if it had found nothing. */
static int keep(pid_t auditor, const sigset_t *cancelling, int64_t memory_limit)
{
    scoped_free char *statm_path = xformat("/proc/%d/statm", auditor);
    scoped_fd int statm = open(statm_path, O_RDONLY | O_CLOEXEC);
    scoped_fd int signals = signalfd(-1, cancelling, SFD_CLOEXEC);
    scoped_fd int handle = pidfd_open(auditor, 0);
    struct pollfd sources[] = { { handle, POLLIN, 0 },
                                { signals, POLLIN, 0 },
                                { WORKER_FD, POLLRDHUP, 0 } };
    int status = 0;
    bool outgrown = false;

    while (handle >= 0 && !outgrown) {
        int ready = poll(sources, ARRAY_LEN(sources), MEMORY_CHECK_MS);
        if (ready > 0 || (ready < 0 && errno != EINTR))
            break;
        outgrown = seal_resident_bytes(statm) > memory_limit;
    }
    if (!sources[0].revents)
        (void)kill(auditor, SIGKILL);
    (void)waitpid(auditor, &status, 0);

    /* The job's init and the gateway end with the auditor, and come to us. */
    while (wait(NULL) > 0)
        continue;
    if (outgrown)
        return W_EXITCODE(WORKER_EXIT_MEMORY, 0);
    return sources[0].revents ? status : W_EXITCODE(128 + SIGKILL, 0);
}

/* Whoever started the worker then learns which signal it was. */
static int end_as(int wait_status)
{
    if (WIFEXITED(wait_status))
        return WEXITSTATUS(wait_status);
    (void)prctl(PR_SET_DUMPABLE, 0);
    (void)raise(WTERMSIG(wait_status));
    return 1;
}

/* Saved evidence may come from an audit with higher limits. Only a user's own worker makes room for
 * that, since a daemon's limits are its operator's. */
static int64_t memory_limit_of(const struct worker *worker)
{
    struct job_limits limits = worker->job.limits;
    struct stat saved;

    if (worker->submitter.uid == geteuid() &&
        fstat(worker->job.files[JOB_FILE_EVIDENCE], &saved) == 0 &&
        saved.st_size > limits.evidence_bytes && saved.st_size <= MAX_SAVED_BYTES)
        limits.evidence_bytes = saved.st_size;
    return seal_memory_limit(&limits);
}

static int run(struct worker *worker, bool doctor)
{
    struct error err;
    sigset_t cancelling;
    pid_t keeper = getpid();
    int64_t memory_limit = memory_limit_of(worker);

    (void)sigemptyset(&cancelling);
    (void)sigaddset(&cancelling, SIGTERM);
    (void)sigaddset(&cancelling, SIGINT);
    (void)sigaddset(&cancelling, SIGHUP);
    (void)sigprocmask(SIG_BLOCK, &cancelling, NULL);
    (void)prctl(PR_SET_CHILD_SUBREAPER, 1);
    if (worker->job.sandboxed && job_starts_server(&worker->job))
        cgroup_create(&worker->cgroup, &worker->job.limits);

    pid_t auditor = fork();
    if (auditor == 0) {
        if (prctl(PR_SET_PDEATHSIG, SIGKILL) < 0 || getppid() != keeper || chdir("/") < 0)
            return 1;
        /* Behind the keeper's watch, and far enough that reserved memory doesn't reach it first. */
        seal_bound_growth(3 * memory_limit);
        return doctor ? doctor_run(worker) : audit_run(worker);
    }
    fd_drop(&worker->job.files[JOB_FILE_LIVE]);
    if (auditor < 0) {
        (void)failure(&err, errno, "cannot fork: %m");
        worker_refuse(&err);
    }
    int status = auditor < 0 ? W_EXITCODE(1, 0) : keep(auditor, &cancelling, memory_limit);
    cgroup_remove(&worker->cgroup);
    return end_as(status);
}

int main(void)
{
    static struct worker worker;
    struct error err;
    struct stat st;
    bool doctor = false;

    if (fstat(WORKER_FD, &st) < 0 || !S_ISSOCK(st.st_mode)) {
        (void)fputs("mcpassay-worker is started by mcpassay and mcpassayd, not by hand\n", stderr);
        return 1;
    }
    fd_close_others((int[]){ WORKER_FD }, 1);
    (void)fcntl(WORKER_FD, F_SETFD, FD_CLOEXEC);
    (void)fcntl(WORKER_FD, F_SETFL, 0);
    (void)signal(SIGPIPE, SIG_IGN);
    if (read_request(&worker, &doctor, &err) < 0) {
        worker_refuse(&err);
        return 1;
    }
    int status = run(&worker, doctor);
    job_free(&worker.job);
    free(worker.submitter.groups);
    return status;
}
