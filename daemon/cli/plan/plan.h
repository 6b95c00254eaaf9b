/* The launch plan: from a command as the user typed it to what a sandbox needs to run it. */
#pragma once

#include "proto/job.h"

struct launch {
    const char *dir;              /* --dir, or NULL */
    const struct strlist *mounts; /* --mount */
    bool from_config;             /* the command is not the user's own word */
};

/* Fills in the job from its `command`, and checks it. A command that doesn't exist is no error
 * here: the audit reports it. `hints` gets advice to show if the audit can't be completed. */
int plan_launch(struct job *job, const struct launch *launch, struct strlist *hints,
                struct error *err);
