/* The servers of a batch, as their files describe them. */
#pragma once

#include "proto/base/strmap.h"
#include "proto/json.h"

#define ROSTER_MAX_ENTRIES 10000

/* A secret has been taken out of every text here but `url`, and ${NAME} stands in its place. */
struct server_entry {
    char *name; /* unique in its roster */
    char *file;
    int line;
    bool disabled;
    char *error; /* why it can't be audited, or NULL */

    struct strlist command;
    char *cwd;               /* NULL for the current folder */
    struct strlist settings; /* NAME=VALUE */
    struct strlist canaries; /* NAME */

    char *url, *shown_url;
    bool speaks_sse;
    struct strlist url_keys; /* parts of `url` that may be secrets, and must not be shown */

    struct strlist literal_places; /* where the file spells out a secret */
    cJSON *not_checked;            /* `what` and `why`, for what the audit goes without */
};

/* Starts zeroed. */
struct roster {
    struct server_entry *entries;
    size_t count;
    struct strmap names;
};

void roster_free(struct roster *roster);
#define scoped_roster __attribute__((cleanup(roster_free)))

/* The entry is valid until the next one is added. NULL once the roster is full. */
struct server_entry *roster_add(struct roster *roster, const char *file, int line);

/* Gives it the name, with a number if another entry has that one. */
void roster_name(struct roster *roster, struct server_entry *entry, const char *name);

/* The first fault stands. It must quote no value from the file. */
void entry_fault(struct server_entry *entry, const char *fmt, ...)
    __attribute__((format(printf, 2, 3)));
void entry_goes_without(struct server_entry *entry, const char *noun, const char *name,
                        const char *why);

/* `name`, `file`, `line`, and one of `command`, `url` and `error`; `goesWithout` if it has any. */
cJSON *entry_describe(const struct server_entry *entry);
