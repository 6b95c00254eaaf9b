/* One audit of a batch, in a process of its own that takes the same path as `audit`. */
#pragma once

#include <sys/types.h>

#include "daemon/cli/batch/config/roster.h"
#include "daemon/cli/options.h"

struct child {
    const struct server_entry *entry;
    const cJSON *baseline; /* the server's own, or NULL */
    size_t position, run;

    pid_t pid;
    int report, messages, definitions; /* memory files */
};

/* The first four members must be set. */
int child_start(struct child *child, struct options *options, struct error *err);

/* For a child that has been waited for: `report`, and `definitions` if the audit was complete. */
cJSON *child_finish(struct child *child, const struct options *options, int wait_status);

/* The same, for an audit that never ran. `entry` and `options` may be NULL. */
cJSON *child_stand_in(const struct server_entry *entry, const struct options *options,
                      const char *why);
