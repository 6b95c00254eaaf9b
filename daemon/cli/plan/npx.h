/* `npx` and `npm exec`, which become an install, or the local program that they would run. */
#pragma once

#include "daemon/cli/plan/runner.h"

int npx_plan(struct runner *runner, struct error *err);
int npm_exec_plan(struct runner *runner, struct error *err);
