#include "daemon/server/loop.h"

#include <malloc.h>
#include <signal.h>
#include <systemd/sd-daemon.h>

#include "daemon/common/answer.h"
#include "daemon/common/process.h"
#include "daemon/server/log.h"
#include "daemon/server/store/shelf.h"
#include "proto/base/clock.h"

#define PRUNE_EVERY_MS 60000
#define SWEEP_MS 3600000

struct round {
    struct pollfd *fds;
    size_t count;
    int64_t deadline_ms;
};

static void wake_by(struct round *round, bool applies, int64_t deadline_ms)
{
    if (applies && deadline_ms < round->deadline_ms)
        round->deadline_ms = deadline_ms;
}

static void watch(struct round *round, struct pollfd fd)
{
    *array_push(round->fds, round->count) = fd;
}

static void watch_run(struct round *round, const struct run *run)
{
    if (run->task.pid)
        watch(round, task_pollfd(&run->task));
    if (run->clerk.busy)
        watch(round, clerk_pollfd(&run->clerk));
    wake_by(round, run->task.pid, run->task.deadline_ms);
    wake_by(round, run->clerk.busy, run->clerk.deadline_ms);
    wake_by(round, run->save_at_ms, run->save_at_ms);
}

/* The clients come first, in the order of their list, then the listener. */
static void wait_for_news(const struct server *server, int signals, struct round *round)
{
    bool paused = clock_ms() < server->accept_after_ms;
    const struct work *work;

    for (const struct client *client = server->clients; client; client = client->next) {
        watch(round, client_pollfd(client));
        wake_by(round, true, client->socket >= 0 ? client->deadline_ms : 0);
    }
    watch(round, (struct pollfd){ .fd = paused ? -1 : server->listener, .events = POLLIN });
    watch(round, (struct pollfd){ .fd = signals, .events = POLLIN });
    TAILQ_FOREACH(work, &server->active, link)
        watch_run(round, work->run);
    wake_by(round, paused, server->accept_after_ms);
    wake_by(round, true, server->prune_at_ms);
    wake_by(round, server->mood == SERVING && !server->spare.worker.pid, server->spare.due_ms);
    wake_by(round, server->owners_due_ms, server->owners_due_ms);
    wake_by(round, server->mood == DRAINING, server->stop_at_ms);
    (void)poll(round->fds, round->count, process_timeout(round->deadline_ms));
}

static void reload(struct server *server)
{
    struct config config;
    struct error err;

    if (config_load(server->config_path, &config, &err) < 0) {
        error_prefix(&err, "the earlier settings stay");
        log_message("trouble", err.text);
        return;
    }
    config_free(&server->config);
    server->config = config;
    server->prune_at_ms = 0;
    /* The next one loads whatever has been upgraded since. */
    spare_dismiss(&server->spare);
    log_write(log_line("reloaded"));
}

/* SIGTERM drains. A second one, or SIGINT, ends the drain at once. */
static void take_signals(struct server *server, int signals)
{
    for (int number; (number = process_next_signal(signals));) {
        if (number == SIGHUP) {
            reload(server);
        } else if (number != SIGCHLD && server->mood != STOPPING) {
            bool patient = number == SIGTERM && server->mood == SERVING;
            server->mood = DRAINING;
            server->stop_at_ms = clock_ms() + (patient ? server->config.drain_ms : 0);
            (void)sd_notify(0, "STOPPING=1");
            log_write(log_line(patient ? "draining" : "stopping"));
        }
    }
    if (server->mood == DRAINING && clock_ms() >= server->stop_at_ms) {
        server->mood = STOPPING;
        lifecycle_stop_jobs(server);
    }
}

static void tell_positions(struct server *server)
{
    for (struct client *client = server->clients; client; client = client->next) {
        if (!client->work || client->work->stage != STAGE_QUEUED || client->writer.first)
            continue;
        size_t position = tenants_position(server, client->work);
        if (position == client->position)
            continue;
        scoped_json cJSON *message = frame_message("progress");
        scoped_free char *detail = xformat("position %zu", position);
        json_put_string(message, "phase", "queued");
        json_put_string(message, "detail", detail);
        json_put_int(message, "position", (int64_t)position);
        client_send(client, message, NULL, 0);
        client->position = position;
    }
}

/* One step often makes another possible, so this goes on until nothing has changed. */
static void advance_jobs(struct server *server)
{
    bool changed = server->queue_changed;

    do {
        server->queue_changed = false;
        for (struct work *work = TAILQ_FIRST(&server->active), *next; work; work = next) {
            next = TAILQ_NEXT(work, link);
            (work->stage == STAGE_ADMITTING ? admission_advance : running_advance)(server, work);
        }
        for (struct work *work; (work = tenants_next(server));)
            running_start(server, work);
        clients_sweep(server);
        changed |= server->queue_changed;
    } while (server->queue_changed);
    if (changed)
        tell_positions(server);
}

static void keep_house(struct server *server)
{
    scoped_frame struct frame reply = { 0 };
    int64_t interval =
        server->config.keep_ms / 4 < PRUNE_EVERY_MS ? server->config.keep_ms / 4 : PRUNE_EVERY_MS;

    if (clock_ms() >= server->prune_at_ms) {
        bool more = store_prune(&server->store, &server->config);
        server->prune_at_ms = clock_ms() + (more ? 0 : interval);
        (void)malloc_trim(0);
    }
    if (clerk_finish(&server->sweeper, &reply) && answer_complaint(&reply))
        log_message("trouble", answer_complaint(&reply));
    if (server->store.has_trash && !server->sweeper.busy) {
        server->store.has_trash = false;
        clerk_start(&server->sweeper, shelf_empty_trash, server->store.folder, NULL, 0, SWEEP_MS);
    }
    if (server->mood == SERVING)
        spare_keep(&server->spare);
    tenants_sweep(server);
}

static bool has_drained(const struct server *server)
{
    for (const struct client *client = server->clients; client; client = client->next)
        if (client->role == CLIENT_SERVED && server->mood == DRAINING)
            return false;
    return server->mood != SERVING && TAILQ_EMPTY(&server->active) && !server->sweeper.busy;
}

/* Queued jobs stay in the store, and their clients come back to the next daemon. */
static void let_go(struct server *server)
{
    struct tenant *tenant;

    for (struct client *client = server->clients; client; client = client->next) {
        client_finish(client);
        frame_writer_free(&client->writer);
    }
    clients_sweep(server);
    TAILQ_FOREACH(tenant, &server->tenants, link)
        while (!TAILQ_EMPTY(&tenant->queue))
            work_free(server, TAILQ_FIRST(&tenant->queue));
    tenants_sweep(server);
}

void loop_run(struct server *server, int signals)
{
    for (;;) {
        take_signals(server, signals);
        lifecycle_cancel_orphans(server);
        advance_jobs(server);
        keep_house(server);
        if (has_drained(server))
            break;
        struct round round = { .deadline_ms = INT64_MAX };
        wait_for_news(server, signals, &round);
        const struct pollfd *fd = round.fds;
        for (struct client *client = server->clients; client; client = client->next)
            client_serve(server, client, fd++->revents);
        if (fd->revents)
            clients_accept(server);
        free(round.fds);
    }
    spare_dismiss(&server->spare);
    let_go(server);
}
