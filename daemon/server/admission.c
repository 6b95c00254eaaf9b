#include <stdio.h>

#include "daemon/common/answer.h"
#include "daemon/server/intake/intake.h"
#include "daemon/server/server.h"
#include "daemon/server/store/shelf.h"

#define CLERKS_PER_USER 2
/* Less than a client waits for its answer. */
#define ADMISSION_MS 50000

static void tell_accepted(struct server *server, struct work *work)
{
    for (struct client *client = server->clients; client; client = client->next) {
        if (client->work != work)
            continue;
        client_send_about(client, "accepted", &work->record);
        if (client->role == CLIENT_SUBMITTING)
            client_finish(client);
    }
}

static int admit_doctor(struct server *server, struct work *work, struct error *err)
{
    scoped_frame struct frame request = { task_request(NULL) };

    submitter_put(&work->run->submitter, request.json);
    if (work_hold(server, work, &request, true, err) < 0)
        return pass_on(err);
    work->record.id[0] = '\0';
    work_move(server, work, STAGE_QUEUED);
    return 0;
}

int admission_begin(struct server *server, struct client *client, struct frame *frame,
                    enum client_role role, struct error *err)
{
    bool is_doctor = str_eq(json_get_string(frame->json, "type"), "doctor");
    struct record record;

    if (server->mood != SERVING)
        return failure(err, ESHUTDOWN, "the daemon is stopping, and takes no more jobs");
    if (tenant_check_room(server, client->tenant, err) < 0 ||
        record_init(&record, client->peer.uid, err) < 0)
        return pass_on(err);
    record.owned = role == CLIENT_OWNING;
    struct work *work = work_new(server, &record, STAGE_ADMITTING);
    work->run->submitter = client->peer;
    client->peer.groups = NULL;
    client->peer.group_count = 0;
    if ((is_doctor ? admit_doctor(server, work, err) : work_hold(server, work, frame, true, err)) <
        0) {
        work_free(server, work);
        return pass_on(err);
    }
    client_follow(client, work, role);
    if (is_doctor)
        tell_accepted(server, work);
    return 0;
}

static int start_clerk(struct server *server, struct work *work, struct error *err)
{
    scoped_frame struct frame sent = { 0 };
    int64_t room = store_room(&server->store, &server->config, work->record.uid);
    struct intake intake = {
        { server->store.folder, work->record.id, &work->run->submitter, room },
        &server->config,
        &sent,
    };

    if (work_take_request(server, work, &sent, err) < 0)
        return pass_on(err);
    clerk_start(&work->run->clerk, intake_admit, &intake, sent.fds, sent.fd_count, ADMISSION_MS);
    work->tenant->clerks++;
    return 0;
}

static int accept_job(struct server *server, struct work *work, struct frame *request,
                      struct error *err)
{
    struct record *record = &work->record;
    struct error ignored;

    if (answer_complaint(request))
        return failure(err, EINVAL, "%s", answer_complaint(request));
    record->holds_secret = json_get_bool(request->json, "holdsSecret");
    scoped_free char *text = record->holds_secret ? NULL : json_text(request->json, JSON_COMPACT);
    record->bytes = STORE_ROW_BYTES + (int64_t)slice_str(text).len +
                    json_get_int(request->json, "storedBytes", 0);
    (void)snprintf(record->label, sizeof record->label, "%s",
                   json_get_string(request->json, "label"));
    if (record->bytes > store_room(&server->store, &server->config, record->uid))
        return failure(err, EDQUOT, "your queued jobs fill your share of the store (user-storage)");

    work_move(server, work, STAGE_QUEUED);
    if (!record->holds_secret)
        (void)work_hold(server, work, request, false, &ignored);
    else if (work_hold(server, work, request, true, err) < 0)
        return pass_on(err);
    return store_add(&server->store, record, json_get(request->json, "audit"), text, err);
}

static void refuse(struct server *server, struct work *work, const char *why)
{
    for (struct client *client = server->clients; client; client = client->next)
        if (client->work == work)
            client_refuse(server, client, why);
    store_discard(&server->store, SHELF_INPUTS, work->record.id);
    work_free(server, work);
}

void admission_advance(struct server *server, struct work *work)
{
    struct run *run = work->run;
    scoped_frame struct frame reply = { 0 };
    struct error err;

    if (!run->clerk.busy && run->stopped_why) {
        refuse(server, work, run->stopped_why);
        return;
    }
    if (!run->clerk.busy && work->tenant->clerks < CLERKS_PER_USER &&
        start_clerk(server, work, &err) < 0) {
        refuse(server, work, err.text);
        return;
    }
    if (!clerk_finish(&run->clerk, &reply))
        return;
    work->tenant->clerks--;
    if (run->stopped_why)
        refuse(server, work, run->stopped_why);
    else if (accept_job(server, work, &reply, &err) < 0)
        refuse(server, work, err.text);
    else
        tell_accepted(server, work);
}
