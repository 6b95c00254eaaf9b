/* The shims of version managers: pyenv and its kin, asdf, mise and Volta.
 *
 * A shim's choice is worked out from the manager's files. Asking the manager would run it on the
 * host under the audited project's settings, and in the sandbox it would need the user's home. */
#pragma once

#include <stdbool.h>

bool is_shim(const char *path);

/* The program that the shim runs when started in `cwd`. NULL if it leaves the choice to the rest of
 * PATH, or has no such program. */
char *shim_resolve(const char *path, const char *cwd);
