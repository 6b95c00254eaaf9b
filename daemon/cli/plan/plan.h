/* The launch plan: from a command as the user typed it to what a sandbox needs to run it. */
#pragma once

#include "proto/job.h"

/* Fills in the job from its `command`, and checks it. `dir` and `mounts` are --dir (or NULL) and
 * --mount. A command that doesn't exist is no error here: the audit reports it. `hints` gets advice
 * to show if the audit can't be completed. */
int plan_launch(struct job *job, const char *dir, const struct strlist *mounts,
                struct strlist *hints, struct error *err);
