/* The requests of docs/protocol.md. */
#include "daemon/server/server.h"
#include "proto/base/fd.h"

struct request {
    struct server *server;
    struct client *client;
    struct frame *frame;
    struct record *record; /* the job that `id` names */
    struct work *work;     /* NULL if that job has ended */
};

static bool may_see(const struct client *client, uid_t owner)
{
    return client->peer.uid == 0 || client->peer.uid == owner;
}

static int send_with_file(struct client *client, const cJSON *message, struct slice bytes,
                          struct error *err)
{
    scoped_fd int file = -1;
    if (bytes.len > 0 && memfile_create(bytes, &file, err) < 0)
        return -EIO;
    client_send(client, message, &file, file >= 0);
    return 0;
}

static void send_about(struct client *client, const char *type, const struct record *record)
{
    scoped_json cJSON *message = frame_message(type);
    if (record)
        record_describe(record, message);
    client_send(client, message, NULL, 0);
}

static int check_allowed(const struct job *job, uid_t submitter, struct error *err)
{
    if (!job->sandboxed)
        return failure(err, EPERM, "a daemon never runs a server outside the sandbox");
    if (job->network == NETWORK_LIVE && submitter != geteuid() && submitter != 0)
        return failure(err, EPERM,
                       "this daemon doesn't lend its network to other users; for --network live, "
                       "start an mcpassayd of your own and name it with --socket");
    return 0;
}

static int enqueue(struct request *request, struct error *err)
{
    if (request->server->listener < 0)
        return failure(err, ESHUTDOWN, "the daemon is stopping");
    if (str_eq(json_get_string(request->frame->json, "type"), "doctor"))
        return queue_add(request->server, NULL, &request->client->peer, &request->work, err);

    struct frame *frame = request->frame;
    struct job job;
    if (job_from_json(json_get(frame->json, "job"), frame->fds, frame->fd_count, &job, err) < 0)
        return -EINVAL;
    int result = check_allowed(&job, request->client->peer.uid, err);
    if (result == 0)
        result = queue_add(request->server, &job, &request->client->peer, &request->work, err);
    job_free(&job);
    return result;
}

static int on_submit(struct request *request, struct error *err)
{
    if (enqueue(request, err) < 0)
        return -EINVAL;
    send_about(request->client, "accepted", request->work->record);
    return 0;
}

static int on_audit(struct request *request, struct error *err)
{
    if (enqueue(request, err) < 0)
        return -EINVAL;
    client_follow(request->client, request->work, CLIENT_OWNING);
    send_about(request->client, "accepted", request->work->record);
    return 0;
}

static int on_report(struct request *request, struct error *err)
{
    const struct record *record = request->record;
    if (!record->answer)
        return failure(err, EAGAIN, "job %s is %s, and has no report yet; use wait", record->id,
                       job_state_name(record->state));
    return send_with_file(request->client, record->answer, buf_slice(&record->report), err);
}

static int on_wait(struct request *request, struct error *err)
{
    if (request->work)
        client_follow(request->client, request->work, CLIENT_WAITING);
    send_about(request->client, "accepted", request->record);
    if (request->record->answer && on_report(request, err) < 0)
        return -EIO;
    if (!request->work)
        send_about(request->client, "job", request->record);
    return 0;
}

static int on_cancel(struct request *request, struct error *err __attribute__((unused)))
{
    if (!request->work) {
        send_about(request->client, "job", request->record);
        return 0;
    }
    client_follow(request->client, request->work, CLIENT_CANCELLING);
    queue_cancel(request->work, "the audit was cancelled");
    return 0;
}

static int on_jobs(struct request *request, struct error *err)
{
    scoped_json cJSON *listing = json_new_object();
    cJSON *jobs = json_put_array(listing, "jobs");
    for (struct record *record = request->server->store.first; record; record = record->next)
        if (may_see(request->client, record->uid))
            record_describe(record, json_put_object(jobs, NULL));
    scoped_free char *text = json_text(listing, JSON_COMPACT);
    scoped_json cJSON *message = frame_message("jobs");
    return send_with_file(request->client, message, slice_str(text), err);
}

static int on_status(struct request *request, struct error *err __attribute__((unused)))
{
    const struct server *server = request->server;
    int64_t running = 0, queued = 0;
    for (const struct work *work = server->queue; work; work = work->next)
        ++*(work->task.started ? &running : &queued);
    scoped_json cJSON *status = frame_message("status");
    json_put_string(status, "release", MCPASSAY_VERSION);
    json_put_int(status, "workers", (int64_t)server->workers);
    json_put_int(status, "running", running);
    json_put_int(status, "queued", queued);
    json_put_int(status, "ended", (int64_t)server->store.ended);
    client_send(request->client, status, NULL, 0);
    return 0;
}

static const struct {
    const char *type;
    bool names_job;
    int (*handle)(struct request *request, struct error *err);
} handlers[] = {
    { "audit", false, on_audit }, { "submit", false, on_submit }, { "doctor", false, on_audit },
    { "wait", true, on_wait },    { "report", true, on_report },  { "cancel", true, on_cancel },
    { "jobs", false, on_jobs },   { "status", false, on_status },
};

/* Someone else's job gets the same answer as one that doesn't exist. */
static int find_job(struct request *request, struct error *err)
{
    const char *id = json_get_string(request->frame->json, "id");
    if (!id)
        return failure(err, EINVAL, "the request has no \"id\"");
    request->record = store_find(&request->server->store, id);
    if (!request->record || !may_see(request->client, request->record->uid))
        return failure(err, ENOENT, "you have no job '%.64s' on this daemon", id);
    request->work = request->server->queue;
    while (request->work && request->work->record != request->record)
        request->work = request->work->next;
    return 0;
}

int request_handle(struct server *server, struct client *client, struct frame *frame,
                   struct error *err)
{
    struct request request = { .server = server, .client = client, .frame = frame };
    const char *type = json_get_string(frame->json, "type");
    for (size_t i = 0; i < ARRAY_LEN(handlers); i++) {
        if (!str_eq(type, handlers[i].type))
            continue;
        if (handlers[i].names_job && find_job(&request, err) < 0)
            return -ENOENT;
        return handlers[i].handle(&request, err);
    }
    return failure(err, EOPNOTSUPP, "this daemon knows no request '%.64s'", type);
}
