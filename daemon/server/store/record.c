#include "daemon/server/store/record.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/random.h>
#include <time.h>

#include "proto/base/alloc.h"

const char *job_state_name(enum job_state state)
{
    static const char *const names[JOB_STATE_COUNT] = { "queued", "running", "done", "cancelled",
                                                        "interrupted" };
    return names[state];
}

int64_t unix_ms(void)
{
    struct timespec now;
    (void)clock_gettime(CLOCK_REALTIME, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

int record_init(struct record *record, uid_t uid, struct error *err)
{
    /* Random, so that an id from another daemon can't name a job here. */
    uint64_t number;
    if (getrandom(&number, sizeof number, 0) != sizeof number)
        return failure(err, errno, "cannot make a job's id: %m");
    *record = (struct record){ .uid = uid, .submitted = unix_ms() };
    (void)snprintf(record->id, sizeof record->id, "%016" PRIx64, number);
    return 0;
}

void record_free(struct record *record)
{
    free(ptr_move(record->reason));
}

bool record_is_doctor(const struct record *record)
{
    return record->id[0] == '\0';
}

bool record_has_ended(const struct record *record)
{
    return record->state != JOB_QUEUED && record->state != JOB_RUNNING;
}

void record_describe(const struct record *record, cJSON *object)
{
    json_put_string(object, "id", record->id);
    json_put_string(object, "state", job_state_name(record->state));
    json_put_string(object, "verdict", *record->verdict ? record->verdict : NULL);
    json_put_int(object, "uid", record->uid);
    json_put_string(object, "label", record->label);
    json_put_int(object, "submitted", record->submitted / 1000);
    if (record->reason)
        json_put_string(object, "reason", record->reason);
}
