/* `npx ...`, which becomes an install in the sandbox, or the local program that npx would run. */
#pragma once

#include "daemon/cli/plan/runtime.h"

/* Leaves any other command alone. Otherwise it rewrites the job's argv, and fills in `install` and
 * `upstream` if there is something to install. */
int npx_plan(struct runtime *runtime, const char *real_cwd, struct error *err);
