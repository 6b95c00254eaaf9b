#include "daemon/server/server.h"
#include "proto/base/fd.h"

/* For one user. Past the first two, a queued job is opened again when its turn comes. */
#define SPARE_HELD_BYTES MIB
#define SPARE_DESCRIPTOR_SHARE 128
#define MOST_HELD_BYTES (32 * MIB)
#define MOST_DESCRIPTOR_SHARE 8

static size_t *count_of(struct work *work)
{
    return work->stage == STAGE_ADMITTING ? &work->tenant->admitting
           : work->stage == STAGE_QUEUED  ? &work->tenant->queued
                                          : &work->tenant->running;
}

static struct works *list_of(struct server *server, struct work *work)
{
    return work->stage == STAGE_QUEUED ? &work->tenant->queue : &server->active;
}

static void drop_run(struct work *work)
{
    struct run *run = ptr_move(work->run);

    if (!run)
        return;
    submitter_free(&run->submitter);
    task_free(&run->task);
    frame_free(&run->answer);
    cJSON_Delete(run->kept);
    free(run->stopped_why);
    free(run);
}

static void enter(struct server *server, struct work *work, enum stage stage)
{
    work->stage = stage;
    ++*count_of(work);
    if (stage == STAGE_QUEUED) {
        drop_run(work);
    } else if (!work->run) {
        work->run = xcalloc(1, sizeof *work->run);
        *work->run = (struct run){ .task.socket = -1, .stopped_as = JOB_RUNNING };
    }
    server->queue_changed = true;
}

struct work *work_new(struct server *server, const struct record *record, enum stage stage)
{
    struct work *work = xcalloc(1, sizeof *work);

    work->record = *record;
    work->record.reason = NULL;
    work->tenant = tenant_of(server, record->uid);
    enter(server, work, stage);
    TAILQ_INSERT_TAIL(list_of(server, work), work, link);
    return work;
}

void work_move(struct server *server, struct work *work, enum stage stage)
{
    struct works *from = list_of(server, work);

    --*count_of(work);
    enter(server, work, stage);
    struct works *to = list_of(server, work);
    if (to == from)
        return;
    TAILQ_REMOVE(from, work, link);
    TAILQ_INSERT_TAIL(to, work, link);
}

void work_free(struct server *server, struct work *work)
{
    struct works *list = list_of(server, work);

    --*count_of(work);
    TAILQ_REMOVE(list, work, link);
    work_release(work);
    drop_run(work);
    record_free(&work->record);
    free(work);
    server->queue_changed = true;
}

int work_hold(const struct server *server, struct work *work, struct frame *frame, bool needed,
              struct error *err)
{
    struct tenant *tenant = work->tenant;
    scoped_free char *text = needed ? json_text(frame->json, JSON_COMPACT) : NULL;
    size_t bytes = slice_str(text).len;
    size_t most_fds =
        server->descriptors / (needed ? MOST_DESCRIPTOR_SHARE : SPARE_DESCRIPTOR_SHARE);

    if (work->stage != STAGE_ADMITTING)
        bytes += (size_t)json_get_int(frame->json, "fileBytes", 0);
    if (tenant->held_bytes + bytes > (needed ? MOST_HELD_BYTES : SPARE_HELD_BYTES) ||
        tenant->held_fds + frame->fd_count > most_fds)
        return failure(err, EBUSY,
                       "the daemon holds as many of your jobs in memory as it may (%zu MiB, %zu "
                       "descriptors)",
                       MOST_HELD_BYTES / MIB, most_fds);
    work->held = xmalloc(sizeof *work->held);
    *work->held =
        (struct held){ text ? xstrdup(text) : NULL, xcalloc(frame->fd_count + 1, sizeof(int)),
                       frame->fd_count, bytes };
    memcpy(work->held->fds, frame->fds, frame->fd_count * sizeof(int));
    tenant->held_bytes += bytes;
    tenant->held_fds += frame->fd_count;
    frame->fd_count = 0;
    return 0;
}

void work_release(struct work *work)
{
    struct held *held = ptr_move(work->held);

    if (!held)
        return;
    work->tenant->held_bytes -= held->bytes;
    work->tenant->held_fds -= held->fd_count;
    for (size_t i = 0; i < held->fd_count; i++)
        fd_drop(&held->fds[i]);
    free(held->fds);
    free(held->text);
    free(held);
}

int work_take_request(struct server *server, struct work *work, struct frame *ret,
                      struct error *err)
{
    struct held *held = work->held;
    int result = held && held->text
                     ? json_parse(slice_str(held->text), NULL, &ret->json, err)
                     : store_read(&server->store, work->record.id, STORE_REQUEST, &ret->json, err);

    for (size_t i = 0; held && i < held->fd_count; i++)
        ret->fds[ret->fd_count++] = fd_take(&held->fds[i]);
    work_release(work);
    return result;
}
