#include "daemon/server/store/store.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "daemon/server/store/shelf.h"
#include "proto/base/fd.h"
#include "sandbox/fs/folder.h"

#define COLUMNS "id, uid, label, state, verdict, reason, starts, owned, secret, submitted, bytes"
#define PRUNED_AT_ONCE 16

static const char *text_at(sqlite3_stmt *row, int column)
{
    return (const char *)sqlite3_column_text(row, column);
}

static void read_record(sqlite3_stmt *row, struct record *ret)
{
    *ret = (struct record){
        .uid = (uid_t)sqlite3_column_int64(row, 1),
        .reason = text_at(row, 5) ? xstrdup(text_at(row, 5)) : NULL,
        .starts = sqlite3_column_int(row, 6),
        .owned = sqlite3_column_int(row, 7),
        .holds_secret = sqlite3_column_int(row, 8),
        .submitted = sqlite3_column_int64(row, 9),
        .bytes = sqlite3_column_int64(row, 10),
    };
    (void)snprintf(ret->id, sizeof ret->id, "%s", text_at(row, 0));
    (void)snprintf(ret->label, sizeof ret->label, "%s", text_at(row, 2));
    (void)snprintf(ret->verdict, sizeof ret->verdict, "%s", text_at(row, 4) ?: "");
    while (ret->state < JOB_INTERRUPTED && !str_eq(text_at(row, 3), job_state_name(ret->state)))
        ret->state++;
}

int store_find(struct store *store, const char *id, struct record *ret, struct error *err)
{
    scoped_statement sqlite3_stmt *row =
        database_query(&store->database, "SELECT " COLUMNS " FROM jobs WHERE id = ?", "t", id);
    int step = sqlite3_step(row);

    if (step != SQLITE_ROW)
        return step == SQLITE_DONE ? 0 : database_failure(&store->database, err);
    read_record(row, ret);
    return 1;
}

void store_discard(struct store *store, const char *shelf, const char *id)
{
    store->has_trash |= shelf_discard(store->folder, shelf, id);
}

/* Files are written before their row and discarded after it, so a kill can leave some over. */
static void discard_leftovers(struct store *store, const char *shelf, bool of_ended_jobs)
{
    scoped_free char *path = xformat("%s/%s", store->folder, shelf);
    scoped_folder DIR *folder = folder_open(AT_FDCWD, path);
    struct error err;

    for (const struct dirent *entry; folder && (entry = folder_next(folder));) {
        scoped_record struct record record = { 0 };
        if (strlen(entry->d_name) != JOB_ID_LENGTH)
            continue;
        int found = store_find(store, entry->d_name, &record, &err);
        if (found == 0 || (found > 0 && record_has_ended(&record) != of_ended_jobs))
            store_discard(store, shelf, entry->d_name);
    }
}

static int claim(struct store *store, const char *path, struct error *err)
{
    if (mkdir(path, 0700) < 0 && errno != EEXIST)
        return failure(err, errno, "cannot make the state folder %s: %m", path);
    store->lock = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (store->lock < 0 || !(store->folder = realpath(path, NULL)))
        return failure(err, errno, "cannot open the state folder %s: %m", path);
    /* The fork of a daemon that was just killed may hold the lock a moment longer. */
    for (int tries = 0; flock(store->lock, LOCK_EX | LOCK_NB) < 0; tries++) {
        if (errno != EWOULDBLOCK)
            return failure(err, errno, "cannot lock the state folder %s: %m", path);
        if (tries == 25)
            return failure(err, EBUSY, "another daemon uses the state folder %s", path);
        (void)usleep(20000);
    }
    return 0;
}

int store_open(struct store *store, const char *folder, struct error *err)
{
    struct error ignored;

    *store = (struct store){ .lock = -1, .has_trash = true };
    if (claim(store, folder, err) < 0 || shelf_prepare(store->folder, err) < 0 ||
        database_open(&store->database, store->folder, err) < 0)
        return pass_on(err);
    (void)database_keep_reserve(&store->database, &ignored);
    discard_leftovers(store, SHELF_INPUTS, false);
    discard_leftovers(store, SHELF_RESULTS, true);
    return 0;
}

void store_close(struct store *store)
{
    database_close(&store->database);
    free(ptr_move(store->folder));
    fd_drop(&store->lock);
}

int store_add(struct store *store, const struct record *record, const cJSON *audit,
              const char *request, struct error *err)
{
    struct database *database = &store->database;
    scoped_free char *audit_text = json_text(audit, JSON_COMPACT);

    if (database_keep_reserve(database, err) < 0)
        return pass_on(err);
    sqlite3_stmt *statements[] = {
        database_query(database,
                       "INSERT INTO jobs (" COLUMNS ", audit)"
                       " VALUES (?, ?, ?, 'queued', NULL, NULL, 0, ?, ?, ?, ?, ?)",
                       "titiiiit", record->id, (int64_t)record->uid, record->label,
                       (int64_t)record->owned, (int64_t)record->holds_secret, record->submitted,
                       record->bytes, audit_text),
        database_query(database, "INSERT INTO requests SELECT ?1, ?2 WHERE ?2 IS NOT NULL", "tt",
                       record->id, request),
    };
    return database_write(database, statements, ARRAY_LEN(statements), OUTLASTS_HOST, err);
}

int store_note_start(struct store *store, const struct record *record, enum durability durability,
                     struct error *err)
{
    sqlite3_stmt *statement = database_query(
        &store->database, "UPDATE jobs SET state = 'running', starts = ? WHERE id = ?", "it",
        (int64_t)record->starts, record->id);
    return database_write(&store->database, &statement, 1, durability, err);
}

int store_update(struct store *store, const struct record *record, const cJSON *answer,
                 struct error *err)
{
    scoped_free char *answer_text = answer ? json_text(answer, JSON_COMPACT) : NULL;
    sqlite3_stmt *statement =
        database_query(&store->database,
                       "UPDATE jobs SET state = ?, verdict = nullif(?, ''), reason = ?, starts = ?,"
                       " ended = nullif(?, 0), bytes = ?, answer = ? WHERE id = ?",
                       "tttiiitt", job_state_name(record->state), record->verdict, record->reason,
                       (int64_t)record->starts, record_has_ended(record) ? unix_ms() : 0,
                       record->bytes, answer_text, record->id);

    if (database_write(&store->database, &statement, 1, OUTLASTS_HOST, err) < 0)
        return pass_on(err);
    if (record_has_ended(record))
        store_discard(store, SHELF_INPUTS, record->id);
    return 0;
}

int store_requeue(struct store *store, struct error *err)
{
    sqlite3_stmt *statement = database_query(
        &store->database,
        "UPDATE jobs SET state = 'queued' WHERE ended IS NULL AND state = 'running'", "");
    return database_write(&store->database, &statement, 1, OUTLASTS_HOST, err);
}

int store_read(struct store *store, const char *id, enum store_document which, cJSON **ret,
               struct error *err)
{
    static const char *const queries[] = {
        [STORE_AUDIT] = "SELECT audit FROM jobs WHERE id = ?",
        [STORE_REQUEST] = "SELECT request FROM requests WHERE id = ?",
        [STORE_ANSWER] = "SELECT answer FROM jobs WHERE id = ?",
    };
    scoped_statement sqlite3_stmt *row = database_query(&store->database, queries[which], "t", id);

    if (sqlite3_step(row) != SQLITE_ROW || !text_at(row, 0) ||
        json_parse(slice_str(text_at(row, 0)), NULL, ret, err) < 0)
        return failure(err, EIO, "the job store has lost a part of job %s", id);
    return 0;
}

int store_each(struct store *store, int64_t uid, int64_t ended, record_visit *visit, void *context,
               struct error *err)
{
    const char *whose = uid < 0 ? "?1 < 0" : "uid = ?1";
    scoped_free char *sql =
        xformat("SELECT " COLUMNS " FROM jobs WHERE serial IN ("
                "SELECT serial FROM jobs WHERE %s AND ended IS NULL UNION ALL SELECT * FROM ("
                "SELECT serial FROM jobs WHERE %s AND ended > 0 ORDER BY ended DESC LIMIT ?2))"
                " ORDER BY serial",
                whose, whose);
    scoped_statement sqlite3_stmt *row = database_query(&store->database, sql, "ii", uid, ended);
    int step;

    while ((step = sqlite3_step(row)) == SQLITE_ROW) {
        scoped_record struct record record;
        read_record(row, &record);
        visit(context, &record);
    }
    return step == SQLITE_DONE ? 0 : database_failure(&store->database, err);
}

struct store_usage store_usage(struct store *store, int64_t uid)
{
    scoped_statement sqlite3_stmt *row = database_query(
        &store->database, "SELECT sum(jobs), sum(bytes) FROM usage WHERE ?1 < 0 OR uid = ?1", "i",
        uid);

    (void)sqlite3_step(row);
    return (struct store_usage){ sqlite3_column_int64(row, 0), sqlite3_column_int64(row, 1) };
}

int64_t store_room(struct store *store, const struct config *config, uid_t uid)
{
    scoped_statement sqlite3_stmt *row = database_query(
        &store->database, "SELECT sum(bytes) FROM jobs WHERE uid = ? AND ended IS NULL", "i",
        (int64_t)uid);

    (void)sqlite3_step(row);
    return config->user_bytes - sqlite3_column_int64(row, 0);
}

/* When the whole store is too large, the user who has the most makes way. A user's latest report
 * goes only by age, so that it can be fetched. */
static char *next_to_forget(struct store *store, const struct config *config)
{
    scoped_statement sqlite3_stmt *row = database_query(
        &store->database,
        "SELECT coalesce((SELECT id FROM jobs WHERE ended < ?1 ORDER BY ended LIMIT 1),"
        " (SELECT id FROM jobs WHERE ended > 0 AND uid = (SELECT uid FROM usage"
        "  WHERE (bytes > ?2 OR (SELECT sum(bytes) FROM usage) > ?3) AND EXISTS"
        "  (SELECT 1 FROM jobs WHERE uid = usage.uid AND ended > 0 LIMIT 1 OFFSET 1)"
        "  ORDER BY bytes DESC LIMIT 1) ORDER BY ended LIMIT 1))",
        "iii", unix_ms() - config->keep_ms, config->user_bytes, config->keep_bytes);

    return sqlite3_step(row) == SQLITE_ROW && text_at(row, 0) ? xstrdup(text_at(row, 0)) : NULL;
}

bool store_prune(struct store *store, const struct config *config)
{
    struct error err;

    for (int i = 0; i < PRUNED_AT_ONCE; i++) {
        scoped_free char *id = next_to_forget(store, config);
        if (!id)
            return false;
        sqlite3_stmt *removal =
            database_query(&store->database, "DELETE FROM jobs WHERE id = ?", "t", id);
        if (database_write(&store->database, &removal, 1, OUTLASTS_HOST, &err) < 0)
            return false;
        store_discard(store, SHELF_RESULTS, id);
    }
    return true;
}
