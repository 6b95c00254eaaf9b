/* The user's own package managers, which the client asks for their settings. They run on the host,
 * so neither they nor their interpreters may come from the audited project, as they would through
 * node_modules/.bin, an active venv or a relative folder on PATH. */
#pragma once

#include "daemon/cli/plan/runtime.h"

/* Takes a name or an absolute path. NULL if there is no such program outside the project. */
char *own_tool_find(const struct runtime *runtime, const char *command);

/* Whether the program lies where the user installs such tools: on PATH, among the system's files,
 * or with a version manager. */
bool own_tool_is_installed(const struct runtime *runtime, const char *path);

/* Runs it in "/" for its output. `assignments`, which may be NULL, override the environment. */
int own_tool_run(const struct runtime *runtime, const struct strlist *argv,
                 const struct strlist *assignments, struct buf *out, struct error *err);
