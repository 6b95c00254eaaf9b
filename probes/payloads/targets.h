/* The strings in a call's arguments that can take a payload. */
#pragma once

#include "probes/arguments/shape.h"

struct target {
    const cJSON *value;
    char *path;  /* as in "files[0].name" */
    char *words; /* of its own name */
    struct shape shape;
};

struct targets {
    struct target *items;
    size_t count;
    bool cut; /* there were more */
    struct schema_reader reader;
};

/* They borrow from both. The schema may be missing, or say less than the arguments hold. */
void targets_find(struct targets *targets, const cJSON *schema, const cJSON *arguments);
void targets_free(struct targets *targets);

/* Whether its name or value says that it is a "path", "folder", "url", "host" or "command". */
bool target_is(const struct target *target, const char *what);

/* Whether a server that enforces its schema would take this text. */
bool target_accepts(struct targets *targets, const struct target *target, const char *text);

/* A copy of `arguments` in which each target whose entry in `texts` isn't NULL has that text. */
cJSON *targets_fill(const struct targets *targets, const cJSON *arguments, char *const *texts);
