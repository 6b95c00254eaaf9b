#include <stdio.h>

#include "daemon/common/answer.h"
#include "daemon/server/intake/intake.h"
#include "daemon/server/journal.h"
#include "daemon/server/server.h"
#include "daemon/server/store/results.h"
#include "daemon/server/store/shelf.h"
#include "proto/base/clock.h"

#define FRAMES_PER_ROUND 64
#define ERRAND_MS 300000
#define SAVE_AGAIN_MS 1000

static bool is_followed_by(const struct work *work, const struct client *client)
{
    return client->work == work && client->role != CLIENT_CANCELLING;
}

void running_send_answer(struct server *server, struct work *work, struct client *client)
{
    struct frame *answer = &work->run->answer;

    if (!answer->json && record_is_doctor(&work->record))
        answer->json = frame_error(work->record.reason);
    if (!answer->json)
        results_fetch(&server->store, &work->record, answer);
    client_send(client, answer->json, answer->fds, answer->fd_count);
}

static void save(struct server *server, struct work *work)
{
    struct run *run = work->run;
    struct error err;
    bool saved = record_is_doctor(&work->record) ||
                 store_update(&server->store, &work->record, run->kept, &err) == 0;

    if (!saved && !run->save_at_ms)
        journal_trouble(&work->record, err.text);
    run->save_at_ms = saved ? 0 : clock_ms() + SAVE_AGAIN_MS;
    server->prune_at_ms = 0;
}

/* `reason` is NULL if the worker's own answer stands. It is on disk before anyone hears of it. */
static void end(struct server *server, struct work *work, enum job_state state, const char *reason)
{
    struct record *record = &work->record;

    work_release(work);
    work_move(server, work, STAGE_ENDED);
    spare_hasten(&server->spare);
    if (state == JOB_QUEUED && !record_is_doctor(record) && !record->holds_secret) {
        /* Its clients come back to the next daemon. */
        record->state = JOB_QUEUED;
        record->starts -= record->starts > 0;
        save(server, work);
        return;
    }
    record->state = state == JOB_QUEUED ? JOB_INTERRUPTED : state;
    record->reason = reason ? xstrdup(reason) : NULL;
    record->bytes = STORE_ROW_BYTES + json_get_int(work->run->kept, "bytes", 0);
    if (work->run->kept)
        json_remove(work->run->kept, "bytes");
    (void)snprintf(record->verdict, sizeof record->verdict, "%s",
                   json_get_string(work->run->kept, "verdict") ?: "incomplete");
    save(server, work);
    if (!record_is_doctor(record)) {
        server->ended[record->state]++;
        journal_job(record, work->run->started_ms ? clock_ms() - work->run->started_ms : 0);
    }
    for (struct client *client = server->clients; client; client = client->next)
        if (is_followed_by(work, client))
            running_send_answer(server, work, client);
}

void running_stop(struct server *server, struct work *work, enum job_state state, const char *why)
{
    if (work->stage == STAGE_QUEUED) {
        end(server, work, state, why);
        return;
    }
    struct run *run = work->run;
    if (work->stage > STAGE_RUNNING || (run->stopped_why && run->stopped_as != JOB_QUEUED))
        return;
    run->stopped_as = state;
    free(run->stopped_why);
    run->stopped_why = xstrdup(why);
    if (work->stage == STAGE_RUNNING)
        task_stop(&run->task, why);
    clerk_stop(&run->clerk, why);
}

static void start_worker(struct server *server, struct work *work, const struct frame *request)
{
    struct error err;

    if (task_init(&work->run->task, request, &err) < 0) {
        end(server, work, JOB_INTERRUPTED, err.text);
        return;
    }
    work_move(server, work, STAGE_RUNNING);
    task_start(&work->run->task, spare_take(&server->spare));
}

void running_start(struct server *server, struct work *work)
{
    scoped_frame struct frame request = { 0 };
    bool is_held = work->held;
    /* Only the count of starts could be lost, and no job is held after a restart. */
    enum durability durability = is_held ? OUTLASTS_DAEMON : OUTLASTS_HOST;
    struct error err;

    work_move(server, work, STAGE_REOPENING);
    work->run->started_ms = clock_ms();
    work->record.state = JOB_RUNNING;
    work->record.starts++;
    if (work_take_request(server, work, &request, &err) < 0 ||
        (!record_is_doctor(&work->record) &&
         store_note_start(&server->store, &work->record, durability, &err) < 0)) {
        end(server, work, JOB_INTERRUPTED, err.text);
    } else if (is_held) {
        start_worker(server, work, &request);
    } else {
        struct reopening reopening = { server->store.folder, work->record.id, request.json };
        clerk_start(&work->run->clerk, intake_reopen, &reopening, NULL, 0, ERRAND_MS);
    }
}

static void take_answer(struct server *server, struct work *work, struct frame *answer)
{
    struct run *run = work->run;

    if (run->task.stood_in && run->stopped_why) {
        end(server, work, run->stopped_as, run->stopped_why);
        return;
    }
    if (!record_is_doctor(&work->record) && (run->task.stood_in || answer_complaint(answer))) {
        end(server, work, JOB_DONE, answer_complaint(answer) ?: run->task.stop_reason);
        return;
    }
    run->answer = *answer;
    *answer = (struct frame){ 0 };
    if (record_is_doctor(&work->record)) {
        end(server, work, JOB_DONE, NULL);
        return;
    }
    int64_t room = store_room(&server->store, &server->config, work->record.uid);
    struct shelving shelving = { server->store.folder, &work->record, &run->answer,
                                 room + work->record.bytes };
    work_move(server, work, STAGE_SHELVING);
    clerk_start(&run->clerk, results_keep, &shelving, run->answer.fds, run->answer.fd_count,
                ERRAND_MS);
}

static void take_frame(struct server *server, struct work *work, struct frame *frame)
{
    if (work->run->task.answered) {
        take_answer(server, work, frame);
    } else if (str_eq(json_get_string(frame->json, "type"), "call")) {
        journal_call(&work->record, frame->json);
    } else {
        /* A client that is behind misses some progress. */
        for (struct client *client = server->clients; client; client = client->next)
            if (is_followed_by(work, client) && !client->writer.first)
                client_send(client, frame->json, NULL, 0);
    }
}

/* True once there is no worker. A talkative one's other frames wait for the next round. */
static bool hear_worker(struct server *server, struct work *work)
{
    struct task *task = &work->run->task;

    for (int i = 0; task->started && (i < FRAMES_PER_ROUND || task->pid == 0); i++) {
        scoped_frame struct frame frame = { 0 };
        enum task_step step = task_next(task, &frame);
        if (step != TASK_FRAME)
            return step == TASK_ENDED;
        take_frame(server, work, &frame);
    }
    return !task->started;
}

static void hear_clerk(struct server *server, struct work *work)
{
    struct run *run = work->run;
    scoped_frame struct frame reply = { 0 };

    if (!clerk_finish(&run->clerk, &reply))
        return;
    if (work->stage == STAGE_REOPENING && run->stopped_why) {
        end(server, work, run->stopped_as, run->stopped_why);
    } else if (answer_complaint(&reply)) {
        frame_free(&run->answer);
        store_discard(&server->store, SHELF_RESULTS, work->record.id);
        end(server, work, JOB_INTERRUPTED, answer_complaint(&reply));
    } else if (work->stage == STAGE_REOPENING) {
        start_worker(server, work, &reply);
    } else {
        run->kept = ptr_move(reply.json);
        if (json_get_string(run->kept, "unkept"))
            journal_trouble(&work->record, json_get_string(run->kept, "unkept"));
        end(server, work, JOB_DONE, NULL);
    }
}

static void dismiss_clients(struct server *server, struct work *work)
{
    for (struct client *client = server->clients; client; client = client->next) {
        if (client->work != work)
            continue;
        if (!record_is_doctor(&work->record) && record_has_ended(&work->record))
            client_send_about(client, "job", &work->record);
        client_finish(client);
    }
}

void running_advance(struct server *server, struct work *work)
{
    bool worker_is_gone = hear_worker(server, work);

    hear_clerk(server, work);
    if (work->stage != STAGE_ENDED || !worker_is_gone)
        return;
    dismiss_clients(server, work);
    if (work->run->save_at_ms && clock_ms() >= work->run->save_at_ms)
        save(server, work);
    if (!work->run->save_at_ms || server->mood != SERVING)
        work_free(server, work);
}
