/* Where, in a command, the server's own code is named. */
#pragma once

#include "daemon/cli/plan/runtime.h"

/* With neither member, the command runs inline code or whatever its folder says. */
struct entry {
    char *path;         /* a program, script or folder; absolute, with its links unresolved */
    const char *module; /* of `python -m` */
};

/* Adds the runtimes of the command, and makes its program absolute if it is found. A relative path
 * is looked for from the runtime's folder, then from `real_cwd`; it is made absolute too unless the
 * server would find it from the job's folder. */
void entry_find(struct runtime *runtime, struct strlist *argv, const char *real_cwd,
                struct entry *ret);

/* The first of the words that names a script, in the same way; or NULL. */
char *entry_find_script(const struct runtime *runtime, char **words, const char *real_cwd);
