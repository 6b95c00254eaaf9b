/* What differs between two versions of a definition. */
#pragma once

#include "proto/json.h"

/* From the gravest. */
enum change_kind {
    CHANGE_TEXT,
    CHANGE_HINT,      /* a declared hint was reversed, or a reassuring one withdrawn */
    CHANGE_STRUCTURE, /* a schema, or anything else */
};

struct change {
    enum change_kind kind;
    const char *field;           /* as in "inputSchema.properties.id.type" */
    const cJSON *before, *after; /* one may be NULL */
};

/* The order of keys, of `required` and of `enum`, and the spacing within a text don't count. */
void changes_find(const cJSON *before, const cJSON *after,
                  void (*found)(void *context, const struct change *change), void *context);

/* The change as a word diff, unescaped. */
char *change_diff(const struct change *change);
