/* Lists of NAME=VALUE. */
#pragma once

#include "proto/base/str.h"

/* The first item for a name, or NULL. `name` may be an assignment itself. */
char **environment_find(const struct strlist *env, const char *name);

/* That item's value, or NULL. */
const char *environment_get(const struct strlist *env, const char *name);
