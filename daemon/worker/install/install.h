/* The install phase of a package runner: download while the gateway is open and no package code
 * runs, close it, and only then let any run. */
#pragma once

#include "daemon/worker/worker.h"

/* Adds the installed program to `argv`, and its folder to the PATH in `env`. */
int install_packages(struct worker *worker, struct strlist *env, struct strlist *argv,
                     struct error *err);
