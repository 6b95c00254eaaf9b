/* `uvx` and `uv tool run`, which become an install by uv. */
#pragma once

#include "daemon/cli/plan/runner.h"

int uvx_plan(struct runner *runner, struct error *err);
