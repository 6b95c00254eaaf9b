/* ${NAME} in a server's arguments and settings, where NAME is a canary that it asked for. A batch
 * leaves these marks where a config had its secrets. */
#pragma once

#include "proto/base/str.h"

/* Adds the texts, with each mark replaced by that canary's value in `env`. */
void marks_fill(const struct strlist *texts, const struct strlist *canaries,
                const struct strlist *env, struct strlist *out);
