/* Arguments for a call: the same every time, and valid for the schema wherever that can be managed
 * within fixed bounds on depth, size and work. */
#pragma once

#include "proto/base/strmap.h"
#include "proto/json.h"

/* Absolute paths that exist for the server; NULL if there is none. */
struct samples {
    const char *folder, *file;
};

/* How a call is to differ from the plain one. Starts zeroed. */
struct wishes {
    struct lessons *lessons; /* if set, ids come from earlier results */
    bool informed;           /* so do names, and descriptions' examples go before marked text */
    bool optional;           /* optional arguments too */
    bool unmarked;           /* all free text is one short word */
    bool relative_paths;
    cJSON *demands;         /* a schema that goes before the tool's own */
    struct strmap left_out; /* names of arguments */
};

/* Always an object. The definition may be broken in any way. */
cJSON *arguments_as_wished(const cJSON *tool, const struct samples *samples,
                           const struct wishes *wishes);

/* Strings for a prompt's required arguments. */
cJSON *arguments_for_prompt(const cJSON *prompt, const struct samples *samples);
