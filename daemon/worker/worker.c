#include "daemon/worker/worker.h"

#include <fcntl.h>
#include <sys/resource.h>

#include "proto/base/fd.h"
#include "sandbox/privilege.h"
#include "sandbox/seal/seal.h"

#define USUAL_MOST_DESCRIPTORS 1024

void worker_begin(struct worker *worker)
{
    const struct job *job = &worker->job;
    cJSON *event = evidence_event(&worker->log, "audit", 0);

    worker->result = (struct frame){ frame_message("result"), { -1 }, 1 };
    (void)json_put_array(worker->result.json, "files");
    worker->log.limit = (size_t)job->limits.evidence_bytes;
    json_put_int(event, "version", EVIDENCE_VERSION);
    job_describe(job, event);
    json_put_string(event, "cwd", sandbox_cwd(job));
    if (job->sandboxed)
        json_put_string(event, "home", SANDBOX_HOME);
    for (size_t i = 0; i < job->mount_count; i++)
        if (job->mounts[i].role == MOUNT_PROJECT)
            json_put_string(event, "project", job->mounts[i].path);
    if (job->package)
        json_put_string(event, "package", job->package);
    evidence_write(&worker->log, event);
}

int worker_make_loop(struct worker *worker, struct error *err)
{
    struct event_config *config = event_config_new();

    if (config) {
        /* epoll would pass a trapped call's wake-up on to another CPU, undoing the hand-over. */
        (void)event_config_avoid_method(config, "epoll");
        /* With the coarse clock, a pause that a server asks for would end early. */
        (void)event_config_set_flag(config, EVENT_BASE_FLAG_IGNORE_ENV |
                                                EVENT_BASE_FLAG_PRECISE_TIMER |
                                                EVENT_BASE_FLAG_NO_CACHE_TIME);
        worker->loop = event_base_new_with_config(config);
        event_config_free(config);
    }
    return worker->loop ? 0 : failure(err, ENOMEM, "cannot make an event loop");
}

/* The sink holds a descriptor for each connection and port. */
static void allow_many_descriptors(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) < 0)
        return;
    limit.rlim_cur = limit.rlim_max < 16 * KIB ? limit.rlim_max : 16 * KIB;
    (void)setrlimit(RLIMIT_NOFILE, &limit);

    /* Once there are threads, the kernel waits 10 ms or so each time that it enlarges the table. */
    int high = fcntl(WORKER_FD, F_DUPFD_CLOEXEC, USUAL_MOST_DESCRIPTORS - 1);
    fd_drop(&high);
}

/* With no sandbox, the baseline and the command are still judged. Building may have stopped before
 * or after the change of uid. */
static void renounce_what_is_left(const struct worker *worker)
{
    struct error ignored;

    if (identity_renounce(worker->submitter, &ignored) == 0)
        return;
    (void)privilege_drop_all(&ignored);
    (void)seal_calls(SEAL_READER, &ignored);
}

int worker_open(struct worker *worker, struct diagnosis *ret_diagnosis, struct error *err)
{
    allow_many_descriptors();
    if (worker_make_loop(worker, err) < 0)
        return pass_on(err);

    struct sandbox_plan plan = {
        &worker->job, worker->submitter, &worker->cgroup,
        worker->loop, &worker->log,      &worker->job.files[JOB_FILE_LIVE]
    };
    int result = sandbox_open(&plan, &worker->sandbox, ret_diagnosis, err);

    /* Each of these leads to all the host's files. */
    fd_drop(&worker->job.install.cache);
    for (size_t i = 0; i < worker->job.mount_count; i++)
        fd_drop(&worker->job.mounts[i].fd);

    if (result < 0)
        renounce_what_is_left(worker);
    return result;
}

static void *free_sandbox(void *sandbox)
{
    sandbox_free(sandbox);
    return NULL;
}

void worker_dismantle(struct worker *worker)
{
    worker->dismantling = aside_start(free_sandbox, ptr_move(worker->sandbox));
}

void worker_attach(struct worker *worker, const char *name, struct slice bytes)
{
    struct frame *result = &worker->result;
    struct error err;

    if (memfile_create(bytes, &result->fds[result->fd_count], &err) < 0)
        return;
    result->fd_count++;
    json_put_string((cJSON *)json_get(result->json, "files"), NULL, name);
}

void worker_refuse(const struct error *err)
{
    struct error ignored;
    scoped_json cJSON *message = frame_error(err->text);
    (void)frame_send(WORKER_FD, message, NULL, 0, &ignored);
}

int worker_close(struct worker *worker, const char *verdict, const cJSON *report)
{
    scoped_free char *text = json_text(report, JSON_COMPACT);
    struct frame *result = &worker->result;
    struct error err;

    json_put_string(result->json, "verdict", verdict);
    bool sent = memfile_create(slice_str(text), &result->fds[0], &err) == 0 &&
                frame_send(WORKER_FD, result->json, result->fds, result->fd_count, &err) == 0;
    frame_free(result);
    aside_join(&worker->dismantling);
    sandbox_free(worker->sandbox);
    json_drop(&worker->policy);
    if (worker->loop)
        event_base_free(worker->loop);
    buf_free(&worker->log.text);
    return sent ? 0 : 1;
}
