/* Finding a program as the user's shell would, and all that it needs to start: interpreters,
 * prefixes, a PATH and variables. */
#pragma once

#include "daemon/cli/plan/layout.h"

struct runtime {
    struct layout *layout;
    const char *cwd;
    struct strlist search; /* the user's PATH */
    struct strlist path;   /* the folders of it that the sandbox needs */
    struct strlist seen;   /* the programs added so far */
    struct strlist sites;  /* where Python finds installed packages */
    struct strlist prefixes;
    char *venv;
};

void runtime_init(struct runtime *runtime, struct layout *layout, const char *cwd);
void runtime_free(struct runtime *runtime);

/* The absolute path, past any shim but with its links unresolved; or NULL. */
char *runtime_find(const struct runtime *runtime, const char *command);

/* Mounts the interpreters and prefixes of a program. Its own package is project.h's concern. */
void runtime_add(struct runtime *runtime, const char *program);

/* Adds the runtimes that the words of a shell script name. */
void runtime_add_named(struct runtime *runtime, const struct strlist *words);

/* Writes the job's PATH. */
void runtime_finish(struct runtime *runtime);

/* Whether a path without links is part of an installed runtime, the system or a venv. */
bool runtime_owns(const struct runtime *runtime, const char *path);
