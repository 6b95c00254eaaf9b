#include "daemon/server/store/database.h"

#include <fcntl.h>

#include "proto/base/alloc.h"
#include "proto/base/fd.h"
#include "sandbox/decoys/secrets.h"

#define APPLICATION_ID 0x6d637061
#define RESERVE_BYTES MIB

/* Entry N takes a database from version N to N + 1. Released entries never change. */
static const char *const migrations[] = {
    "CREATE TABLE jobs (serial INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE,"
    " uid INTEGER NOT NULL, label TEXT NOT NULL, state TEXT NOT NULL, verdict TEXT, reason TEXT,"
    " starts INTEGER NOT NULL, owned INTEGER NOT NULL, secret INTEGER NOT NULL,"
    " submitted INTEGER NOT NULL, ended INTEGER, bytes INTEGER NOT NULL, audit TEXT NOT NULL,"
    " answer TEXT);"
    "CREATE INDEX jobs_by_user ON jobs (uid, ended);"
    "CREATE INDEX jobs_by_end ON jobs (ended);"
    "CREATE TABLE requests (id TEXT PRIMARY KEY, request TEXT NOT NULL);"
    "CREATE TABLE usage (uid INTEGER PRIMARY KEY, jobs INTEGER NOT NULL, bytes INTEGER NOT NULL);"
    "CREATE TRIGGER added AFTER INSERT ON jobs BEGIN"
    " INSERT OR IGNORE INTO usage VALUES (new.uid, 0, 0);"
    " UPDATE usage SET jobs = jobs + 1, bytes = bytes + new.bytes WHERE uid = new.uid; END;"
    "CREATE TRIGGER changed AFTER UPDATE ON jobs BEGIN"
    " UPDATE usage SET bytes = bytes + new.bytes - old.bytes WHERE uid = new.uid;"
    " DELETE FROM requests WHERE id = new.id AND new.ended IS NOT NULL; END;"
    "CREATE TRIGGER removed AFTER DELETE ON jobs BEGIN"
    " UPDATE usage SET jobs = jobs - 1, bytes = bytes - old.bytes WHERE uid = old.uid;"
    " DELETE FROM usage WHERE uid = old.uid AND jobs = 0; END;",
};

int database_failure(const struct database *database, struct error *err)
{
    bool full = sqlite3_errcode(database->handle) == SQLITE_FULL;
    return failure(err, full ? ENOSPC : EIO, "the job store: %s", sqlite3_errmsg(database->handle));
}

static int execute(struct database *database, const char *sql, struct error *err)
{
    if (sqlite3_exec(database->handle, sql, NULL, NULL, NULL) != SQLITE_OK)
        return database_failure(database, err);
    return 0;
}

void statement_drop(sqlite3_stmt **statement)
{
    (void)sqlite3_finalize(ptr_move(*statement));
}

sqlite3_stmt *database_query(struct database *database, const char *sql, const char *types, ...)
{
    sqlite3_stmt *statement = NULL;
    va_list ap;

    va_start(ap, types);
    (void)sqlite3_prepare_v2(database->handle, sql, -1, &statement, NULL);
    for (int i = 0; statement && types[i]; i++)
        (void)(types[i] == 'i'
                   ? sqlite3_bind_int64(statement, i + 1, va_arg(ap, int64_t))
                   : sqlite3_bind_text(statement, i + 1, va_arg(ap, const char *), -1, NULL));
    va_end(ap);
    return statement;
}

static int transact(struct database *database, sqlite3_stmt **statements, size_t count,
                    enum durability durability, struct error *err)
{
    int result =
        execute(database,
                durability == OUTLASTS_HOST ? "PRAGMA synchronous = FULL; BEGIN IMMEDIATE"
                                            : "PRAGMA synchronous = NORMAL; BEGIN IMMEDIATE",
                err);

    for (size_t i = 0; result == 0 && i < count; i++) {
        if (sqlite3_step(statements[i]) != SQLITE_DONE)
            result = database_failure(database, err);
        (void)sqlite3_reset(statements[i]);
    }
    if (result == 0)
        result = execute(database, "COMMIT", err);
    if (result < 0)
        (void)sqlite3_exec(database->handle, "ROLLBACK", NULL, NULL, NULL);
    return result;
}

int database_write(struct database *database, sqlite3_stmt **statements, size_t count,
                   enum durability durability, struct error *err)
{
    int result = transact(database, statements, count, durability, err);

    if (result < 0) {
        /* After a checkpoint the log is written from its start again, and needs no new room. */
        database->has_reserve = false;
        (void)unlink(database->reserve_path);
        (void)sqlite3_wal_checkpoint(database->handle, NULL);
        result = transact(database, statements, count, durability, err);
    }
    for (size_t i = 0; i < count; i++)
        statement_drop(&statements[i]);
    return result;
}

int database_keep_reserve(struct database *database, struct error *err)
{
    if (database->has_reserve)
        return 0;
    scoped_fd int fd = open(database->reserve_path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    int code = fd < 0 ? errno : posix_fallocate(fd, 0, RESERVE_BYTES);
    database->has_reserve = code == 0;
    if (code == 0)
        return 0;
    (void)unlink(database->reserve_path);
    return failure(err, code, "the daemon's disk takes no more jobs: %s", strerror(code));
}

static int check_version(struct database *database, size_t *ret, struct error *err)
{
    scoped_statement sqlite3_stmt *row =
        database_query(database,
                       "SELECT user_version, application_id, (SELECT count(*) FROM sqlite_master)"
                       " FROM pragma_user_version, pragma_application_id",
                       "");
    if (sqlite3_step(row) != SQLITE_ROW)
        return database_failure(database, err);
    *ret = (size_t)sqlite3_column_int64(row, 0);
    if (sqlite3_column_int(row, 1) != APPLICATION_ID && sqlite3_column_int(row, 2) > 0)
        return failure(err, EINVAL, "it is another program's database");
    if (*ret > ARRAY_LEN(migrations))
        return failure(err, EINVAL, "it has version %zu, from a later release; this one reads %zu",
                       *ret, ARRAY_LEN(migrations));
    return 0;
}

static int prepare(struct database *database, struct error *err)
{
    size_t version = 0;

    (void)sqlite3_busy_timeout(database->handle, 1000);
    if (check_version(database, &version, err) < 0 ||
        execute(database,
                "PRAGMA auto_vacuum = FULL; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;"
                "PRAGMA wal_autocheckpoint = 128; PRAGMA journal_size_limit = 2097152;"
                "PRAGMA cache_size = -512; PRAGMA temp_store = MEMORY",
                err) < 0)
        return pass_on(err);
    for (; version < ARRAY_LEN(migrations); version++) {
        scoped_free char *sql =
            xformat("BEGIN; %s PRAGMA application_id = %d; PRAGMA user_version = %zu; COMMIT",
                    migrations[version], APPLICATION_ID, version + 1);
        if (execute(database, sql, err) < 0)
            return pass_on(err);
    }
    return 0;
}

int database_open(struct database *database, const char *folder, struct error *err)
{
    scoped_free char *path = xformat("%s/" STATE_FOLDER_MARK, folder);
    /* Made here for its mode, which SQLite's other files take over. */
    int made = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);

    fd_drop(&made);
    *database = (struct database){ .reserve_path = xformat("%s/reserve", folder) };
    int result = sqlite3_open_v2(path, &database->handle,
                                 SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOFOLLOW, NULL) == SQLITE_OK
                     ? prepare(database, err)
                     : database_failure(database, err);
    return result < 0 ? failure_in(err, "cannot use %s", path) : 0;
}

void database_close(struct database *database)
{
    (void)sqlite3_close(ptr_move(database->handle));
    free(ptr_move(database->reserve_path));
}
