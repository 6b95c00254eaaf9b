/* The lines of a config's values. They are kept in `valueint`, which nothing else reads. */
#pragma once

#include "proto/json.h"

/* `root` must be what json_parse made of `text`. A member's line is that of its key. */
void lines_mark(struct slice text, cJSON *root);

static inline int line_of(const cJSON *value)
{
    return value ? value->valueint : 0;
}
