/* The requests of docs/reference/protocol.md. */
#include <sys/mman.h>

#include "daemon/server/server.h"
#include "daemon/server/store/results.h"
#include "proto/base/fd.h"

#define LISTED_ENDED_JOBS 10000

struct request {
    struct server *server;
    struct client *client;
    struct frame *frame;
    struct work *work;           /* the job that `id` names, if the daemon still has it in hand */
    const struct record *record; /* that job's */
};

static int on_submit(struct request *request, struct error *err)
{
    return admission_begin(request->server, request->client, request->frame, CLIENT_SUBMITTING,
                           err);
}

static int on_audit(struct request *request, struct error *err)
{
    return admission_begin(request->server, request->client, request->frame, CLIENT_OWNING, err);
}

static int on_report(struct request *request, struct error *err)
{
    const struct record *record = request->record;
    scoped_frame struct frame answer = { 0 };

    if (!record_has_ended(record))
        return failure(err, EAGAIN, "job %s is %s, and has no report yet; use wait", record->id,
                       job_state_name(record->state));
    if (request->work) {
        running_send_answer(request->server, request->work, request->client);
        return 0;
    }
    results_fetch(&request->server->store, record, &answer);
    client_send(request->client, answer.json, answer.fds, answer.fd_count);
    return 0;
}

static int on_wait(struct request *request, struct error *err)
{
    struct work *work = request->work;

    if (work) {
        bool returns = json_get_bool(request->frame->json, "owns") && work->record.owned &&
                       work->record.uid == request->client->peer.uid;
        client_follow(request->client, work, returns ? CLIENT_OWNING : CLIENT_WAITING);
        work->owner_due_ms = returns ? 0 : work->owner_due_ms;
        request->server->queue_changed = true;
    }
    client_send_about(request->client, "accepted", request->record);
    if (record_has_ended(request->record) && on_report(request, err) < 0)
        return pass_on(err);
    if (!work)
        client_send_about(request->client, "job", request->record);
    return 0;
}

static int on_cancel(struct request *request, struct error *err __attribute__((unused)))
{
    if (!request->work) {
        client_send_about(request->client, "job", request->record);
        return 0;
    }
    client_follow(request->client, request->work, CLIENT_CANCELLING);
    running_stop(request->server, request->work, JOB_CANCELLED, CANCELLED_REASON);
    return 0;
}

/* Written as it goes, so that a long list takes none of the daemon's own memory. */
struct listing {
    int file;
    struct buf text;
    size_t count;
    bool broken;
};

static void write_out(struct listing *listing)
{
    listing->broken |= fd_write_all(listing->file, buf_slice(&listing->text)) < 0;
    buf_truncate(&listing->text, 0);
}

static void list_job(void *context, const struct record *record)
{
    struct listing *listing = context;
    scoped_json cJSON *item = json_new_object();

    record_describe(record, item);
    buf_add_str(&listing->text, listing->count++ > 0 ? "," : "");
    json_print(&listing->text, item, JSON_COMPACT);
    if (listing->text.len > 32 * KIB)
        write_out(listing);
}

static int on_jobs(struct request *request, struct error *err)
{
    struct client *client = request->client;
    scoped_fd int file = memfd_create("jobs", MFD_CLOEXEC);
    scoped_json cJSON *message = frame_message("jobs");
    struct listing listing = { file };
    int64_t whose = client_is_admin(request->server, client) ? -1 : (int64_t)client->peer.uid;

    buf_add_str(&listing.text, "{\"jobs\":[");
    int result =
        store_each(&request->server->store, whose, LISTED_ENDED_JOBS, list_job, &listing, err);
    buf_add_str(&listing.text, "]}");
    write_out(&listing);
    buf_free(&listing.text);
    if (result == 0 && listing.broken)
        return failure(err, ENOMEM, "the daemon has no room to list the jobs");
    if (result == 0)
        client_send(client, message, &file, 1);
    return result;
}

static int on_status(struct request *request, struct error *err __attribute__((unused)))
{
    scoped_json cJSON *status = status_describe(request->server, request->client);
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
static int find_job(struct request *request, struct record *stored, struct error *err)
{
    const char *id = json_get_string(request->frame->json, "id");
    if (!id)
        return failure(err, EINVAL, "the request has no \"id\"");
    request->work = tenants_find(request->server, id);
    request->record = request->work ? &request->work->record : stored;
    int found = request->work ? 1 : store_find(&request->server->store, id, stored, err);
    if (found < 0)
        return found;
    if (!found || (request->record->uid != request->client->peer.uid &&
                   !client_is_admin(request->server, request->client)))
        return failure(err, ENOENT, "you have no job '%.64s' on this daemon", id);
    return 0;
}

int request_handle(struct server *server, struct client *client, struct frame *frame,
                   struct error *err)
{
    struct request request = { .server = server, .client = client, .frame = frame };
    scoped_record struct record stored = { 0 };
    const char *type = json_get_string(frame->json, "type");

    for (size_t i = 0; i < ARRAY_LEN(handlers); i++) {
        if (!str_eq(type, handlers[i].type))
            continue;
        if (handlers[i].names_job && find_job(&request, &stored, err) < 0)
            return pass_on(err);
        return handlers[i].handle(&request, err);
    }
    return failure(err, EOPNOTSUPP, "this daemon knows no request '%.64s'", type);
}
