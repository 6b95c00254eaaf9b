#include "daemon/server/loop.h"

#include <sys/resource.h>

#include "daemon/common/process.h"
#include "daemon/server/server.h"
#include "proto/base/clock.h"

struct round {
    struct pollfd *fds;
    size_t count;
    int64_t deadline_ms;
};

static void watch(struct round *round, struct pollfd fd, int64_t deadline_ms)
{
    *array_push(round->fds, round->count) = fd;
    if (deadline_ms < round->deadline_ms)
        round->deadline_ms = deadline_ms;
}

/* The clients come first, in the order of their list, then the listener. */
static void wait_for_news(const struct server *server, int signals, struct round *round)
{
    for (const struct client *client = server->clients; client; client = client->next)
        watch(round, client_pollfd(client), client->deadline_ms);
    bool paused = clock_ms() < server->accept_after_ms;
    watch(round, (struct pollfd){ .fd = paused ? -1 : server->listener, .events = POLLIN },
          paused ? server->accept_after_ms : INT64_MAX);
    watch(round, (struct pollfd){ .fd = signals, .events = POLLIN }, INT64_MAX);
    for (const struct work *work = server->queue; work; work = work->next)
        if (work->task.started)
            watch(round, task_pollfd(&work->task), work->task.pid ? work->task.deadline_ms : 0);
    (void)poll(round->fds, round->count, process_timeout(round->deadline_ms));
}

static void begin_stopping(struct server *server, struct listener *listener)
{
    listener_close(listener);
    server->listener = -1;
    for (struct work *work = server->queue; work; work = work->next)
        queue_cancel(work, "the daemon was stopped");
    for (struct client *client = server->clients; client; client = client->next)
        if (client->role == CLIENT_ASKING)
            client_close(client);
}

/* Queued jobs hold their mounts open, and may use half of what the daemon is allowed. */
static size_t claim_descriptors(void)
{
    struct rlimit limit = { 1024, 1024 };
    (void)getrlimit(RLIMIT_NOFILE, &limit);
    struct rlimit raised = { limit.rlim_max < 65536 ? limit.rlim_max : 65536, limit.rlim_max };
    if (raised.rlim_cur > limit.rlim_cur && setrlimit(RLIMIT_NOFILE, &raised) == 0)
        limit = raised;
    return limit.rlim_cur / 2;
}

void loop_run(struct listener *listener, int signals, size_t workers)
{
    struct server server = {
        .listener = listener->socket,
        .workers = workers,
        .spare_fds = claim_descriptors(),
    };
    while (server.listener >= 0 || server.queue || server.clients) {
        struct round round = { .deadline_ms = INT64_MAX };
        wait_for_news(&server, signals, &round);
        const struct pollfd *fd = round.fds;
        for (struct client *client = server.clients; client; client = client->next)
            client_serve(&server, client, fd++->revents);
        if (fd->revents)
            clients_accept(&server);
        free(round.fds);
        if (process_stop_requested(signals))
            begin_stopping(&server, listener);
        queue_advance(&server);
        clients_sweep(&server);
    }
    store_free(&server.store);
}
