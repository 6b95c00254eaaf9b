#include "daemon/cli/batch/pool.h"

#include <poll.h>
#include <signal.h>
#include <sys/wait.h>

#include "daemon/cli/batch/child.h"
#include "daemon/common/process.h"
#include "policy/batch/record.h"
#include "policy/batch/repeat.h"
#include "proto/base/alloc.h"
#include "proto/base/fd.h"

#define CANCELLED "the batch was cancelled"

struct server {
    const struct server_entry *entry;
    size_t position;
};

/* Audit number i is run i % repeat of server i / repeat. */
struct pool {
    struct options *options;
    const cJSON *baseline;
    struct server *servers;
    size_t server_count, repeat, audit_count, started, finished;
    cJSON **results;
    struct child *children; /* a free slot has no pid */
    size_t *audit_of, slots;
    int stops;
};

static void choose_servers(struct pool *pool, const struct roster *roster, const cJSON *record)
{
    size_t position = 0;

    for (size_t i = 0; i < roster->count; i++) {
        if (roster->entries[i].disabled)
            continue;
        if (record_covers(record, (int64_t)position))
            *array_push(pool->servers, pool->server_count) =
                (struct server){ &roster->entries[i], position };
        position++;
    }
}

static void start_next(struct pool *pool, size_t slot)
{
    size_t audit = pool->audit_of[slot] = pool->started++;
    const struct server *server = &pool->servers[audit / pool->repeat];
    const char *why = server->entry->error ?: pool->stops > 0 ? CANCELLED : NULL;
    struct error err;

    pool->children[slot] =
        (struct child){ server->entry,
                        json_get(json_get(pool->baseline, "servers"), server->entry->name),
                        server->position, audit % pool->repeat };
    if (!why && child_start(&pool->children[slot], pool->options, &err) == 0)
        return;
    pool->results[audit] = child_stand_in(server->entry, pool->options, why ?: err.text);
    pool->finished++;
}

static void tend(struct pool *pool, size_t slot, struct display *display)
{
    struct child *child = &pool->children[slot];
    int status = 0;

    if (child->pid && waitpid(child->pid, &status, WNOHANG) == child->pid) {
        display_progress(display, NULL);
        pool->results[pool->audit_of[slot]] = child_finish(child, pool->options, status);
        pool->finished++;
    }
    while (!child->pid && pool->started < pool->audit_count)
        start_next(pool, slot);
}

static void show_progress(const struct pool *pool, struct display *display)
{
    scoped_json cJSON *progress = json_new_object();
    scoped_strlist struct strlist running = { 0 };
    scoped_free char *phase = xformat("%zu of %zu audits done%s", pool->finished, pool->audit_count,
                                      pool->stops > 0 ? ", cancelling" : "");

    for (size_t slot = 0; slot < pool->slots; slot++)
        if (pool->children[slot].pid)
            strlist_add_once(&running, pool->children[slot].entry->name);
    scoped_free char *names = strlist_join(&running, ", ");
    json_put_string(progress, "phase", phase);
    json_put_string(progress, "detail", names);
    display_progress(display, progress);
}

/* The first signal lets each audit clean up and report. The second doesn't wait for that. */
static void stop(struct pool *pool)
{
    int signal = pool->stops++ == 0 ? SIGTERM : SIGKILL;

    for (size_t slot = 0; slot < pool->slots; slot++)
        if (pool->children[slot].pid > 0)
            (void)kill(pool->children[slot].pid, signal);
}

static void run_all(struct pool *pool, struct display *display, int signals)
{
    for (;;) {
        if (process_stop_requested(signals))
            stop(pool);
        for (size_t slot = 0; slot < pool->slots; slot++)
            tend(pool, slot, display);
        if (pool->finished == pool->audit_count)
            return;
        show_progress(pool, display);
        (void)poll(&(struct pollfd){ signals, POLLIN, 0 }, 1, -1);
    }
}

int pool_run(struct options *options, struct display *display, const struct roster *roster,
             const cJSON *baseline, cJSON *record, struct error *err)
{
    struct pool pool = { options, baseline, .repeat = (size_t)options->batch.repeat ?: 1,
                         .slots = (size_t)options->batch.jobs ?: process_count_cores() };
    scoped_fd int signals = -1;

    if (process_watch_signals(&signals, err) < 0)
        return pass_on(err);
    choose_servers(&pool, roster, record);
    pool.audit_count = pool.server_count * pool.repeat;
    pool.results = xcalloc(pool.audit_count + 1, sizeof(cJSON *));
    pool.children = xcalloc(pool.slots, sizeof *pool.children);
    pool.audit_of = xcalloc(pool.slots, sizeof *pool.audit_of);
    run_all(&pool, display, signals);
    display_progress(display, NULL);

    for (size_t i = 0; i < pool.server_count; i++)
        record_add_result(record, (int64_t)pool.servers[i].position,
                          repeat_fold(pool.results + i * pool.repeat, pool.repeat));
    if (pool.stops > 0)
        record_add_gap(record, "the batch", "it was cancelled");
    for (size_t i = 0; i < pool.audit_count; i++)
        json_drop(&pool.results[i]);
    free(pool.results);
    free(pool.children);
    free(pool.audit_of);
    free(pool.servers);
    return 0;
}
