/* What the daemon knows of each job, and its report. This store keeps them in memory, and forgets
 * the oldest ended jobs when it is full. It never holds a job's variables or credentials. */
#pragma once

#include <sys/types.h>

#include "proto/json.h"

#define JOB_ID_LENGTH 16

enum job_state {
    JOB_QUEUED,
    JOB_RUNNING,
    JOB_DONE,
    JOB_CANCELLED,
};
const char *job_state_name(enum job_state state);

/* A record lasts at least until its job has ended and the store is next changed. */
struct record {
    char id[JOB_ID_LENGTH + 1];
    uid_t uid;
    enum job_state state;
    char *label;
    cJSON *answer;     /* the worker's `result` or `error` message, once there is one */
    struct buf report; /* bytes that the daemon never parses */
    struct record *next;
};

struct store {
    struct record *first, *last; /* oldest first */
    size_t ended, report_bytes;
};

void store_free(struct store *store);

int store_add(struct store *store, uid_t uid, const char *label, struct record **ret,
              struct error *err);
struct record *store_find(const struct store *store, const char *id);
void store_set_state(struct store *store, struct record *record, enum job_state state);

/* `report_fd` is -1 if the answer has no report. */
void store_set_answer(struct store *store, struct record *record, const cJSON *answer,
                      int report_fd);

bool record_has_ended(const struct record *record);

/* Adds `id`, `state` and the rest of what `jobs` shows. */
void record_describe(const struct record *record, cJSON *object);
