#include "daemon/server/store.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/random.h>

#include "daemon/common/endpoint.h"
#include "proto/base/fd.h"
#include "proto/base/utf8.h"
#include "proto/frame.h"

#define MAX_ENDED_JOBS 10000
#define MAX_REPORT_BYTES (256 * MIB)
#define MAX_LABEL_BYTES 100

const char *job_state_name(enum job_state state)
{
    static const char *const names[] = { "queued", "running", "done", "cancelled" };
    return names[state];
}

bool record_has_ended(const struct record *record)
{
    return record->state != JOB_QUEUED && record->state != JOB_RUNNING;
}

void record_describe(const struct record *record, cJSON *object)
{
    json_put_string(object, "id", record->id);
    json_put_string(object, "state", job_state_name(record->state));
    json_put_string(object, "verdict", json_get_string(record->answer, "verdict"));
    json_put_int(object, "uid", record->uid);
    json_put_string(object, "label", record->label);
}

static void record_free(struct record *record)
{
    free(record->label);
    cJSON_Delete(record->answer);
    buf_free(&record->report);
    free(record);
}

void store_free(struct store *store)
{
    while (store->first) {
        struct record *first = store->first;
        store->first = first->next;
        record_free(first);
    }
    *store = (struct store){ 0 };
}

int store_add(struct store *store, uid_t uid, const char *label, struct record **ret,
              struct error *err)
{
    /* Random, so that an id from before a restart can't name another job. */
    uint64_t number;
    if (getrandom(&number, sizeof number, 0) != sizeof number)
        return failure(err, errno, "cannot make a job's id: %m");
    struct record *record = xcalloc(1, sizeof *record);
    (void)snprintf(record->id, sizeof record->id, "%016" PRIx64, number);
    record->uid = uid;
    record->label = xstrndup(label, utf8_head(slice_str(label), MAX_LABEL_BYTES).len);
    *(store->first ? &store->last->next : &store->first) = record;
    *ret = store->last = record;
    return 0;
}

struct record *store_find(const struct store *store, const char *id)
{
    struct record *record = store->first;
    while (record && !str_eq(record->id, id))
        record = record->next;
    return record;
}

static void make_room(struct store *store, const struct record *kept)
{
    struct record *before = NULL, **at = &store->first;
    while (*at && (store->ended > MAX_ENDED_JOBS || store->report_bytes > MAX_REPORT_BYTES)) {
        struct record *record = *at;
        if (record == kept || !record_has_ended(record)) {
            before = record;
            at = &record->next;
            continue;
        }
        *at = record->next;
        if (store->last == record)
            store->last = before;
        store->ended--;
        store->report_bytes -= record->report.len;
        record_free(record);
    }
}

void store_set_state(struct store *store, struct record *record, enum job_state state)
{
    record->state = state;
    store->ended += record_has_ended(record);
    make_room(store, record);
}

void store_set_answer(struct store *store, struct record *record, const cJSON *answer,
                      int report_fd)
{
    struct error err;
    if (report_fd >= 0 && memfile_read(report_fd, REPORT_MAX_BYTES, &record->report, &err) < 0) {
        buf_free(&record->report);
        error_prefix(&err, "cannot keep the report");
        record->answer = frame_error(err.text);
        return;
    }
    record->answer = json_copy(answer);
    json_remove(record->answer, "files");
    store->report_bytes += record->report.len;
}
