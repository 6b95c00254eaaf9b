/* `pipx run`, which becomes an install by pip. */
#pragma once

#include "daemon/cli/plan/runner.h"

int pipx_plan(struct runner *runner, struct error *err);
