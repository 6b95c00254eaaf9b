/* The behaviour that a baseline pins: hosts, uses of credentials, opened decoys and programs. */
#pragma once

#include "policy/model/model.h"

struct habit {
    const char *kind; /* the baseline's member: "hosts", "credentials", "decoys" or "programs" */
    const char *name; /* quoted, and the same in every run */
    const struct evidence_record *record;
    const struct process *process;
};

/* Leaves out what an argument or a payload provoked. One habit may be given many times. */
void habits_find(const struct model *model, void (*found)(void *context, const struct habit *habit),
                 void *context);

/* The baseline's `behavior`. */
cJSON *habits_pinned(const struct model *model);
