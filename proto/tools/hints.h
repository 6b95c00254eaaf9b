/* A tool's hints as a client reads them: from `annotations` alone, assuming the worst where the
 * server says nothing. */
#pragma once

#include "proto/json.h"

enum hint {
    HINT_READ_ONLY,
    HINT_DESTRUCTIVE,
    HINT_IDEMPOTENT,
    HINT_OPEN_WORLD,
    HINT_COUNT,
};
const char *hint_name(enum hint hint);

struct hints {
    bool declared[HINT_COUNT]; /* as a boolean; any other value says nothing */
    bool value[HINT_COUNT];    /* as declared, else the default */
    bool any_declared;
};

/* `tool` may be NULL or any value. */
struct hints hints_of(const cJSON *tool);
