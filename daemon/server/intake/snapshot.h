/* Copies of the mounts that the daemon couldn't find again by their paths. */
#pragma once

#include "proto/job.h"

/* Copies the mounts marked in `wanted` into `folder`, each under its number, as far as the
 * caller's ids can read them. A real secret file is copied without its content. */
int snapshot_take(const struct job *job, const bool *wanted, int folder, int64_t *room,
                  struct error *err);
