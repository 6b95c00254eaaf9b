/* The jobs on disk: a row for each in SQLite, and its files on the shelves. It holds no secret. */
#pragma once

#include "daemon/server/config.h"
#include "daemon/server/store/database.h"
#include "daemon/server/store/record.h"

/* What a job's row is counted as. */
#define STORE_ROW_BYTES 1024

struct store {
    char *folder; /* absolute, and free of links */
    int lock;
    struct database database;
    bool has_trash;
};

/* Makes the folder if it is missing, and keeps other daemons out of it. Close it either way. */
int store_open(struct store *store, const char *folder, struct error *err);
void store_close(struct store *store);

/* `audit` is what a stand-in report says of the job. `request` is NULL if it holds a secret. */
int store_add(struct store *store, const struct record *record, const cJSON *audit,
              const char *request, struct error *err);

int store_note_start(struct store *store, const struct record *record, enum durability durability,
                     struct error *err);

/* `answer` is the worker's, or NULL. A job that has ended loses its request and its inputs. */
int store_update(struct store *store, const struct record *record, const cJSON *answer,
                 struct error *err);

/* Jobs that were running when the last daemon died are queued again. */
int store_requeue(struct store *store, struct error *err);

void store_discard(struct store *store, const char *shelf, const char *id);

/* 1 with the record, 0 if there is no such job. */
int store_find(struct store *store, const char *id, struct record *ret, struct error *err);

enum store_document {
    STORE_AUDIT,
    STORE_REQUEST,
    STORE_ANSWER
};
int store_read(struct store *store, const char *id, enum store_document which, cJSON **ret,
               struct error *err);

/* Oldest first: the jobs that haven't ended, and the latest `ended` that have. `uid` is -1 for all
 * users. `visit` must not write to the store. */
typedef void record_visit(void *context, const struct record *record);
int store_each(struct store *store, int64_t uid, int64_t ended, record_visit *visit, void *context,
               struct error *err);

struct store_usage {
    int64_t jobs, bytes;
};
struct store_usage store_usage(struct store *store, int64_t uid);

/* What of a user's share is left once all their ended jobs have made way. */
int64_t store_room(struct store *store, const struct config *config, uid_t uid);

/* Forgets some ended jobs that are too old or take too much room. True if there may be more. */
bool store_prune(struct store *store, const struct config *config);
