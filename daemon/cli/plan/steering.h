/* What a runner's command may not choose when it comes from a config, which may be a stranger's.
 *
 * It may name packages, and a registry or index for them. It may not choose the settings files,
 * certificates or proxy, which decide who gets the user's credentials; nor the package manager or
 * its Python, which run on the host or while the gateway is open.
 *
 * Each of these gives 0 for a command that the user typed. */
#pragma once

#include "daemon/cli/plan/runner.h"

/* `what` ends the sentence "a config may not choose ...". */
int steering_refuse(const struct runner *runner, const char *what, struct error *err);

/* For a runner that the command names by its path, or that lies in its folder. */
int steering_check_runner(const struct runner *runner, struct error *err);

/* `request` is the command's own choice of a Python: a version, a name or a path; or NULL. */
int steering_check_python(const struct runner *runner, const char *request, struct error *err);

/* For an index that is a file or folder, and would be mounted. */
int steering_check_local_index(const struct runner *runner, const char *path, struct error *err);
