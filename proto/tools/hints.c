#include "proto/tools/hints.h"

const char *hint_name(enum hint hint)
{
    static const char *const names[] = { "readOnlyHint", "destructiveHint", "idempotentHint",
                                         "openWorldHint" };
    return names[hint];
}

struct hints hints_of(const cJSON *tool)
{
    const cJSON *annotations = json_get_object(tool, "annotations");
    /* The defaults of the middle two hold only for a tool that writes. */
    bool writes = !json_get_bool(annotations, hint_name(HINT_READ_ONLY));
    struct hints hints = { .value = { [HINT_DESTRUCTIVE] = writes,
                                      [HINT_IDEMPOTENT] = !writes,
                                      [HINT_OPEN_WORLD] = true } };

    for (enum hint hint = 0; hint < HINT_COUNT; hint++) {
        const cJSON *given = json_get(annotations, hint_name(hint));
        if (cJSON_IsBool(given)) {
            hints.declared[hint] = hints.any_declared = true;
            hints.value[hint] = cJSON_IsTrue(given);
        }
    }
    return hints;
}
