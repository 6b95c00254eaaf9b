/* What the daemon shows of a job. */
#pragma once

#include <sys/types.h>

#include "proto/json.h"

#define JOB_ID_LENGTH 16
#define JOB_LABEL_BYTES 100

enum job_state {
    JOB_QUEUED,
    JOB_RUNNING,
    JOB_DONE,
    JOB_CANCELLED,
    JOB_INTERRUPTED,
    JOB_STATE_COUNT,
};
const char *job_state_name(enum job_state state);

struct record {
    char id[JOB_ID_LENGTH + 1]; /* empty for `doctor` */
    char label[JOB_LABEL_BYTES + 1];
    char verdict[16]; /* empty until there is one */
    uid_t uid;
    enum job_state state;
    int starts;
    bool owned;        /* by an `audit` client, with which it ends */
    bool holds_secret; /* so its request is in memory only */
    int64_t submitted; /* Unix milliseconds */
    int64_t bytes;     /* what it takes up in the state folder */
    char *reason;      /* why it ended with no report from a worker, or NULL */
};

int record_init(struct record *record, uid_t uid, struct error *err);
void record_free(struct record *record);
#define scoped_record __attribute__((cleanup(record_free)))

/* A `doctor` check waits its turn like a job, but is answered and forgotten. */
bool record_is_doctor(const struct record *record);

bool record_has_ended(const struct record *record);

/* Adds `id`, `state` and the rest of what `jobs` shows. */
void record_describe(const struct record *record, cJSON *object);

int64_t unix_ms(void);
