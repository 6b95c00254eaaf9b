/* What the server did to files, told apart by whose files they are. */
#pragma once

#include "policy/model/inputs.h"
#include "policy/model/processes.h"

enum effect_kind {
    EFFECT_KEEPS_STATE, /* changes a cache, a log or a temporary file */
    EFFECT_CHANGES,     /* a file of the user's */
    EFFECT_DELETES,
};

struct file_effect {
    enum effect_kind kind;
    const struct evidence_record *record;
    const char *path;
};

struct file_effects {
    struct file_effect *items;
    size_t count;
};

void effects_load(struct file_effects *effects, const struct evidence *evidence,
                  const struct processes *processes, const struct inputs *inputs);

/* The path that an event would make or alter, or NULL. It counts attempts too. */
const char *effects_target(const struct evidence_record *record);
