/* From the server's entry point to its project folder, its packages and its documents. */
#pragma once

#include "daemon/cli/plan/entry.h"

/* Mounts them, and sets the job's `package`. A project that is mounted already stays the project.
 */
void project_add(struct runtime *runtime, const struct entry *entry);
