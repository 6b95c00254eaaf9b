/* Jobs start in the order of their arrival, each in a worker process of its own. */
#include "daemon/common/process.h"
#include "daemon/server/server.h"

#define MAX_QUEUED_PER_USER 1000
#define MAX_QUEUED_BYTES (256 * MIB)
#define FRAMES_PER_ROUND 64

static int check_room(const struct server *server, const struct work *new, struct error *err)
{
    size_t own = 0, bytes = new->held_bytes, fds = new->held_fds;
    for (const struct work *work = server->queue; work; work = work->next) {
        if (work->task.started)
            continue;
        own += work->uid == new->uid;
        bytes += work->held_bytes;
        fds += work->held_fds;
    }
    if (own >= MAX_QUEUED_PER_USER)
        return failure(err, EBUSY, "you have %d queued jobs, which is the limit",
                       MAX_QUEUED_PER_USER);
    if (bytes > MAX_QUEUED_BYTES || fds > server->spare_fds)
        return failure(err, EBUSY, "the queue is full: it holds %zu MiB of jobs and %zu mounts",
                       MAX_QUEUED_BYTES / MIB, server->spare_fds);
    return 0;
}

/* The program and the first operand: later arguments are the likeliest to hold a secret. */
static char *label_of(const struct strlist *command)
{
    if (command->count == 0)
        return xstrdup("a saved listing");
    const char *operand = command->count > 1 ? command->items[1] : "";
    if (str_in(operand, "-y", "--yes", "-m"))
        operand = command->count > 2 ? command->items[2] : "";
    bool shown = *operand && *operand != '-' && !strpbrk(operand, "=: ");
    return xformat("%s%s%s", command->items[0], shown ? " " : "", shown ? operand : "");
}

static int prepare(struct server *server, struct work *work, const struct job *job,
                   const struct ucred *submitter, struct error *err)
{
    if (task_init(&work->task, job, submitter, err) < 0)
        return -EINVAL;
    work->uid = submitter->uid;
    work->held_bytes = work->task.request.bytes;
    work->held_fds = job ? job_descriptors(job, (int[JOB_MAX_DESCRIPTORS]){ 0 }) : 0;
    if (check_room(server, work, err) < 0)
        return -EBUSY;
    scoped_free char *label = job ? label_of(&job->command) : NULL;
    return job ? store_add(&server->store, work->uid, label, &work->record, err) : 0;
}

static void work_free(struct work *work)
{
    task_free(&work->task);
    free(work);
}

int queue_add(struct server *server, const struct job *job, const struct ucred *submitter,
              struct work **ret, struct error *err)
{
    struct work *work = xcalloc(1, sizeof *work), **end = &server->queue;
    int result = prepare(server, work, job, submitter, err);
    if (result < 0) {
        work_free(work);
        return result;
    }
    while (*end)
        end = &(*end)->next;
    *ret = *end = work;
    return 0;
}

void queue_cancel(struct work *work, const char *reason)
{
    if (work->task.answered)
        return;
    work->cancelled = true;
    task_stop(&work->task, reason);
}

static void relay(struct server *server, struct work *work, const struct frame *frame)
{
    bool is_answer = work->task.answered;
    int report = is_answer && frame->fd_count > 0 ? frame->fds[0] : -1;
    if (is_answer && work->record)
        store_set_answer(&server->store, work->record, frame->json, report);
    /* A client that is behind misses some progress. */
    for (struct client *client = server->clients; client; client = client->next)
        if (client->work == work && client->role != CLIENT_CANCELLING &&
            (is_answer || !client->writer.first))
            client_send(client, frame->json, frame->fds, is_answer ? frame->fd_count : 0);
}

static void conclude(struct server *server, struct work *work)
{
    scoped_json cJSON *ended = frame_message("job");
    if (work->record) {
        store_set_state(&server->store, work->record, work->cancelled ? JOB_CANCELLED : JOB_DONE);
        record_describe(work->record, ended);
    }
    if (work->task.wait_status != 0) {
        scoped_free char *end = process_describe_end(work->task.wait_status);
        process_complain("the worker of %s %s", work->record ? work->record->id : "doctor", end);
    }
    for (struct client *client = server->clients; client; client = client->next) {
        if (client->work != work)
            continue;
        if (work->record)
            client_send(client, ended, NULL, 0);
        client_finish(client);
    }
}

/* True once the work has ended. A talkative worker's other frames wait for the next round. */
static bool advance(struct server *server, struct work *work)
{
    for (int i = 0; i < FRAMES_PER_ROUND || work->task.pid == 0; i++) {
        scoped_frame struct frame frame = { 0 };
        enum task_step step = task_next(&work->task, &frame);
        if (step != TASK_FRAME)
            return step == TASK_ENDED;
        relay(server, work, &frame);
    }
    return false;
}

static bool start_next(struct server *server)
{
    size_t running = 0;
    struct work *next = NULL;
    for (struct work *work = server->queue; work; work = work->next) {
        running += work->task.started;
        if (!next && !work->task.started)
            next = work;
    }
    if (!next || running >= server->workers)
        return false;
    task_start(&next->task);
    if (next->record)
        store_set_state(&server->store, next->record, JOB_RUNNING);
    return true;
}

void queue_advance(struct server *server)
{
    do {
        for (struct work **at = &server->queue, *work; (work = *at);) {
            if (!work->task.started || !advance(server, work)) {
                at = &work->next;
                continue;
            }
            conclude(server, work);
            *at = work->next;
            work_free(work);
        }
    } while (start_next(server));
}
