/* From the server's entry point to its project folder, its packages and its documents. */
#pragma once

#include "daemon/cli/plan/entry.h"

/* Mounts them, and sets the job's `package`. A project that is already mounted stays. */
void project_add(struct runtime *runtime, const struct entry *entry);
