/* The files that SARIF results point at. GitHub shows a result only at a path within the
 * repository, and a server has no line of its own there. */
#pragma once

#include "daemon/cli/options.h"

/* The file that best stands for the audited server, or NULL. */
char *anchor_choose(const struct options *options);

/* Fails unless the file lies within the repository. */
int anchor_check(const char *path, struct error *err);

/* For each `file` of a batch's servers that lies within the repository, its path there. */
cJSON *anchor_paths(const cJSON *report);
