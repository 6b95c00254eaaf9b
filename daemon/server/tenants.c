#include "daemon/server/server.h"

struct tenant *tenant_of(struct server *server, uid_t uid)
{
    struct tenant *tenant;

    TAILQ_FOREACH(tenant, &server->tenants, link)
        if (tenant->uid == uid)
            return tenant;
    tenant = xcalloc(1, sizeof *tenant);
    tenant->uid = uid;
    TAILQ_INIT(&tenant->queue);
    TAILQ_INSERT_TAIL(&server->tenants, tenant, link);
    return tenant;
}

int tenant_check_room(const struct server *server, const struct tenant *tenant, struct error *err)
{
    const struct tenant *each;
    size_t all = 0, own = tenant->admitting + tenant->queued;

    TAILQ_FOREACH(each, &server->tenants, link)
        all += each->admitting + each->queued;
    if (own >= (size_t)server->config.user_jobs)
        return failure(err, EBUSY, "you have %zu queued jobs, which is the limit (user-jobs)", own);
    /* However full others have made it, a user can wait for a turn. */
    if (all >= (size_t)server->config.all_jobs && own > 0)
        return failure(err, EBUSY, "the queue is full: it holds %zu jobs (queue-length)", all);
    return 0;
}

static struct work *find_in(const struct works *works, const char *id)
{
    struct work *work;

    TAILQ_FOREACH(work, works, link)
        if (work->stage != STAGE_ADMITTING && !record_is_doctor(&work->record) &&
            str_eq(work->record.id, id))
            break;
    return work;
}

struct work *tenants_find(const struct server *server, const char *id)
{
    struct work *work = find_in(&server->active, id);
    const struct tenant *tenant;

    TAILQ_FOREACH(tenant, &server->tenants, link)
        work = work ? work : find_in(&tenant->queue, id);
    return work;
}

/* Whoever has the fewest workers, so that long jobs earn no larger share; then in turns. */
static bool goes_before(const struct tenant *a, const struct tenant *b)
{
    if (a->running != b->running)
        return a->running < b->running;
    if (a->last_turn != b->last_turn)
        return a->last_turn < b->last_turn;
    return TAILQ_FIRST(&a->queue)->record.submitted < TAILQ_FIRST(&b->queue)->record.submitted;
}

/* A daemon that drains starts only what would not outlast it. */
static struct work *first_to_start(const struct server *server, const struct tenant *tenant)
{
    struct work *work;

    TAILQ_FOREACH(work, &tenant->queue, link)
        if (server->mood == SERVING || work->record.holds_secret || record_is_doctor(&work->record))
            break;
    return work;
}

struct work *tenants_next(struct server *server)
{
    struct work *next = NULL;
    const struct tenant *tenant;
    size_t running = 0;

    TAILQ_FOREACH(tenant, &server->tenants, link)
        running += tenant->running;
    if (running >= server_workers(server))
        return NULL;
    TAILQ_FOREACH(tenant, &server->tenants, link) {
        struct work *first = first_to_start(server, tenant);
        if (first && (!next || goes_before(tenant, next->tenant)))
            next = first;
    }
    if (next)
        next->tenant->last_turn = ++server->turns;
    return next;
}

size_t tenants_position(const struct server *server, const struct work *work)
{
    const struct tenant *other;
    size_t own_ahead = 0;

    for (const struct work *at = TAILQ_FIRST(&work->tenant->queue); at != work;
         at = TAILQ_NEXT(at, link))
        own_ahead++;
    size_t position = own_ahead + 1;
    TAILQ_FOREACH(other, &server->tenants, link) {
        if (other == work->tenant || other->queued == 0)
            continue;
        size_t turns = own_ahead + goes_before(other, work->tenant);
        position += turns < other->queued ? turns : other->queued;
    }
    return position;
}

/* A user who is forgotten counts as never served, so is kept while anyone has waited longer. */
void tenants_sweep(struct server *server)
{
    uint64_t longest_waiting = UINT64_MAX;
    struct tenant *tenant, *next;

    TAILQ_FOREACH(tenant, &server->tenants, link)
        if (tenant->queued > 0 && tenant->last_turn < longest_waiting)
            longest_waiting = tenant->last_turn;
    for (tenant = TAILQ_FIRST(&server->tenants); tenant; tenant = next) {
        next = TAILQ_NEXT(tenant, link);
        if (tenant->admitting + tenant->queued + tenant->running + tenant->connections == 0 &&
            tenant->last_turn <= longest_waiting) {
            TAILQ_REMOVE(&server->tenants, tenant, link);
            free(tenant);
        }
    }
}
