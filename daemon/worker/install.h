/* The install phase of `npx`: download with scripts off while the gateway is open, close it, and
 * only then run the scripts. */
#pragma once

#include "daemon/worker/worker.h"

/* Adds the installed program to `argv`, and its folder to the PATH in `env`. */
int install_packages(struct worker *worker, struct strlist *env, struct strlist *argv,
                     struct error *err);
