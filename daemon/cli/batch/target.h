/* From a config's entry to the options that `audit` would get for it. */
#pragma once

#include "daemon/cli/batch/config/roster.h"
#include "daemon/cli/options.h"

/* Whether the options suit all the servers at once. */
int target_check_all(const struct options *options, const struct roster *roster, struct error *err);

/* For a process that audits this entry and ends: it changes folder, and frees nothing. */
int target_take(struct options *options, const struct server_entry *entry, struct error *err);
