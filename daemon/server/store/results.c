#include "daemon/server/store/results.h"

#include <fcntl.h>

#include "daemon/common/stand_in.h"
#include "daemon/server/store/shelf.h"
#include "proto/base/fd.h"

#define REPORT "report"

/* The names come from a worker, which has read hostile bytes. A session holds what real services
 * said to a real secret. */
static bool is_kept(const char *name, const struct record *record)
{
    return str_in(name, "baseline", "events", "capture", "keys") ||
           (str_eq(name, "session") && !record->holds_secret);
}

static int put(int folder, const char *name, int file, int64_t *room, struct error *err)
{
    if (fcntl(file, F_GET_SEALS) < 0)
        return failure(err, EINVAL, "the worker's %s is not a memory file", name);
    return shelf_put(folder, name, file, room, err);
}

int results_keep(const void *context, struct frame *reply, struct error *err)
{
    const struct shelving *shelving = context;
    const struct frame *result = shelving->result;
    scoped_strlist struct strlist kept = { 0 };
    scoped_fd int folder = -1;
    int64_t room = shelving->room;

    if (shelf_open(shelving->state, SHELF_RESULTS, shelving->record->id, true, &folder, err) < 0 ||
        put(folder, REPORT, result->fds[0], &room, err) < 0)
        return pass_on(err);
    int64_t after_report = room;
    reply->json = frame_message("result");
    const char *verdict = json_get_string(result->json, "verdict");
    json_put_string(reply->json, "verdict",
                    str_in(verdict, "pass", "fail") ? verdict : "incomplete");
    json_put_bool(reply->json, "withheld", json_get_bool(result->json, "withheld"));
    json_each(file, json_get_array(result->json, "files")) {
        const char *name = json_string(file);
        if (!is_kept(name, shelving->record) || strlist_has(&kept, name))
            continue;
        if (put(folder, name, frame_result_file(result, name), &room, err) == 0) {
            strlist_add(&kept, name);
            continue;
        }
        /* A part of the evidence must not pass for all of it. */
        json_put_string(reply->json, "unkept", err->text);
        strlist_each(earlier, &kept)
            (void)unlinkat(folder, earlier, 0);
        strlist_free(&kept);
        room = after_report;
        break;
    }
    json_put_strings(reply->json, "files", &kept);
    json_put_int(reply->json, "bytes", shelving->room - room);
    return shelf_flush(folder, err);
}

static int attach(int folder, const char *name, struct frame *frame, struct error *err)
{
    int fd = openat(folder, name, O_RDONLY | O_CLOEXEC);

    if (fd < 0)
        return failure(err, errno, "the daemon cannot read the job's %s: %m", name);
    frame->fds[frame->fd_count++] = fd;
    return 0;
}

static int fetch(struct store *store, const struct record *record, struct frame *ret,
                 struct error *err)
{
    scoped_json cJSON *audit = NULL;
    scoped_fd int folder = -1;

    if (record->reason) {
        if (store_read(store, record->id, STORE_AUDIT, &audit, err) < 0)
            return pass_on(err);
        stand_in_answer(audit, record->reason, ret);
        return 0;
    }
    if (store_read(store, record->id, STORE_ANSWER, &ret->json, err) < 0 ||
        shelf_open(store->folder, SHELF_RESULTS, record->id, false, &folder, err) < 0 ||
        attach(folder, REPORT, ret, err) < 0)
        return pass_on(err);
    json_each(name, json_get_array(ret->json, "files"))
        if (ret->fd_count < FRAME_MAX_FDS && attach(folder, json_string(name) ?: "", ret, err) < 0)
            return pass_on(err);
    return 0;
}

void results_fetch(struct store *store, const struct record *record, struct frame *ret)
{
    struct error err;

    *ret = (struct frame){ 0 };
    if (fetch(store, record, ret, &err) == 0)
        return;
    frame_free(ret);
    ret->json = frame_error(err.text);
}
