/* The SQLite database: opening, migrating, and statements that outlast a full disk. */
#pragma once

#include <sqlite3.h>
#include <stdbool.h>
#include <stddef.h>

#include "proto/base/error.h"

struct database {
    sqlite3 *handle;
    char *reserve_path; /* a file whose room is given up when the disk is full */
    bool has_reserve;
};

/* A damaged database, or one from a later release, is an error and stays as it is. */
int database_open(struct database *database, const char *folder, struct error *err);
void database_close(struct database *database);

/* Fails while the disk has no room to spare for recording how jobs end. */
int database_keep_reserve(struct database *database, struct error *err);

/* `types` has a letter for each parameter that follows: 'i' for int64_t, 't' for text or NULL.
 * NULL if the statement can't be prepared, which stepping then reports. */
sqlite3_stmt *database_query(struct database *database, const char *sql, const char *types, ...);

void statement_drop(sqlite3_stmt **statement);
#define scoped_statement __attribute__((cleanup(statement_drop)))

enum durability {
    OUTLASTS_DAEMON, /* written, and flushed with the next transaction of the other kind */
    OUTLASTS_HOST,   /* flushed */
};

/* Runs the statements, and frees them, as one transaction. */
int database_write(struct database *database, sqlite3_stmt **statements, size_t count,
                   enum durability durability, struct error *err);

int database_failure(const struct database *database, struct error *err);
