/* The user's own registries, proxy and certificates. The audited project has no say in them. */
#pragma once

#include "daemon/cli/plan/runtime.h"

/* `overrides` are KEY=VALUE, from npx's command line. */
int npm_config_read(const struct runtime *runtime, const struct strlist *overrides,
                    struct job_upstream *ret, struct error *err);
