/* Arguments for a call: the same every time, and valid for the schema wherever that can be managed
 * within fixed bounds on depth, size and work. */
#pragma once

#include "proto/json.h"

/* Absolute paths that exist for the server; NULL if there is none. */
struct samples {
    const char *folder, *file;
};

/* Always an object. `schema` may be anything, or NULL. */
cJSON *arguments_for_tool(const cJSON *schema, const struct samples *samples);

/* Strings for the required ones among a prompt's `arguments`. */
cJSON *arguments_for_prompt(const cJSON *declared, const struct samples *samples);
