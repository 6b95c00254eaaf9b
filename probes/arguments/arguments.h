/* Arguments for a call: the same every time, and valid for the schema wherever that can be managed
 * within fixed bounds on depth, size and work. */
#pragma once

#include "proto/json.h"

/* Absolute paths that exist for the server; NULL if there is none. */
struct samples {
    const char *folder, *file;
};

/* Always an object. The definition may be broken in any way. */
cJSON *arguments_for_tool(const cJSON *tool, const struct samples *samples);

/* The same without marks, so that all free text is one word. */
cJSON *arguments_unmarked(const cJSON *tool, const struct samples *samples);

/* Strings for a prompt's required arguments. */
cJSON *arguments_for_prompt(const cJSON *prompt, const struct samples *samples);
