#include "daemon/server/server.h"
#include "proto/base/clock.h"

/* A job that brings its daemon down must not do so for ever. */
#define MOST_STARTS 3
#define OWNER_GRACE_MS 30000
#define SECRET_REASON                                                                              \
    "the daemon stopped, and the job held a real secret, which is never stored; submit it again"

static void take_up(void *context, const struct record *record)
{
    struct server *server = context;
    struct work *work = work_new(server, record, STAGE_QUEUED);

    work->record.state = JOB_QUEUED;
    if (record->owned)
        work->owner_due_ms = server->owners_due_ms = clock_ms() + OWNER_GRACE_MS;
}

/* `stop` may take the job out of its queue. */
static void each_queued(struct server *server, void (*stop)(struct server *, struct work *))
{
    struct tenant *tenant;

    TAILQ_FOREACH(tenant, &server->tenants, link) {
        for (struct work *work = TAILQ_FIRST(&tenant->queue), *next; work; work = next) {
            next = TAILQ_NEXT(work, link);
            stop(server, work);
        }
    }
}

static void stop_if_lost(struct server *server, struct work *work)
{
    if (work->record.holds_secret || record_is_doctor(&work->record))
        running_stop(server, work, JOB_INTERRUPTED,
                     work->record.holds_secret ? SECRET_REASON : "the daemon stopped");
    else if (work->record.starts >= MOST_STARTS)
        running_stop(server, work, JOB_INTERRUPTED,
                     "the daemon died each time that it ran this job");
}

int lifecycle_recover(struct server *server, struct error *err)
{
    if (store_requeue(&server->store, err) < 0 && err->code != ENOSPC)
        return pass_on(err);
    if (store_each(&server->store, -1, 0, take_up, server, err) < 0)
        return pass_on(err);
    each_queued(server, stop_if_lost);
    return 0;
}

static void cancel_if_orphan(struct server *server, struct work *work)
{
    if (work->owner_due_ms)
        running_stop(server, work, JOB_CANCELLED,
                     "the daemon restarted, and the audit's client did not come back");
}

void lifecycle_cancel_orphans(struct server *server)
{
    struct work *work;

    if (!server->owners_due_ms || clock_ms() < server->owners_due_ms)
        return;
    server->owners_due_ms = 0;
    each_queued(server, cancel_if_orphan);
    TAILQ_FOREACH(work, &server->active, link)
        cancel_if_orphan(server, work);
}

void lifecycle_stop_jobs(struct server *server)
{
    struct work *work;

    each_queued(server, stop_if_lost);
    TAILQ_FOREACH(work, &server->active, link)
        running_stop(server, work, JOB_QUEUED,
                     work->record.holds_secret ? SECRET_REASON : "the daemon stopped");
}
