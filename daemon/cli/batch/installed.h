/* Where MCP clients keep their configs. */
#pragma once

#include "proto/base/str.h"

/* Adds the files that exist, the project's first. `home` may be NULL. */
void installed_find(const char *home, const char *project, struct strlist *out);

/* The project that a config at this absolute path belongs to, or NULL. */
char *installed_project_of(const char *path);
