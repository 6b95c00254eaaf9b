/* The files of a batch: those that the user named, and those that --installed finds. */
#pragma once

#include "daemon/cli/batch/config/roster.h"
#include "daemon/cli/options.h"

/* Reads them all. Gives `servers`, `skipped` and `incomplete`: the last has each file that can't be
 * read or that names no server. `servers` has the roster's entries that aren't disabled. */
cJSON *sources_read(const struct options *options, struct roster *roster);
