/* What the readers of the formats share. */
#pragma once

#include "daemon/cli/batch/config/config.h"

#define ENTRY_MOST_ITEMS 1000 /* arguments, variables or headers */
#define ENTRY_LONGEST_TEXT ((size_t)128 << 10)

struct reading {
    const struct config_origin *origin;
    struct roster *roster;
    const char *workspace;
    bool bare_variables;    /* $NAME is a placeholder wherever it stands */
    struct strmap defaults; /* the file's own values for its placeholders, as JSON */
    size_t expanded_bytes;
    bool overflowed; /* the roster had no room for an entry */
};

/* One entry in the form that clients share. With no name, it is called by its command or URL. */
void client_entry_read(struct reading *reading, const char *name, int line, const cJSON *fields);
bool client_entry_has_target(const cJSON *fields);

/* An entry that is known to be bad. */
void client_entry_refuse(struct reading *reading, const char *name, int line, const char *why);

/* These give false if the value is no such manifest. */
bool registry_manifest_read(struct reading *reading, const cJSON *value);
bool bundle_manifest_read(struct reading *reading, const cJSON *value);

void list_read(struct reading *reading, struct slice text);
