#include "policy/drift/baseline.h"

#include "policy/drift/habits.h"
#include "policy/drift/pins.h"
#include "proto/baseline.h"

cJSON *baseline_of(const struct model *model)
{
    scoped_pins struct pins pins = { 0 };
    cJSON *baseline = baseline_new();

    pins_load_lasting(&pins, model);
    const struct definition *server = strmap_get(&pins.by_kind[DEFINITION_SERVER], PINS_SERVER_KEY);
    (void)json_put(baseline, "server",
                   pins_form(model, server ?: &(struct definition){ DEFINITION_SERVER }));
    for (enum definition_kind kind = DEFINITION_TOOL; kind < DEFINITION_KIND_COUNT; kind++) {
        cJSON *section = json_put_object(baseline, definition_list(kind));
        strmap_each(entry, &pins.by_kind[kind])
            (void)json_put(section, entry->key, pins_form(model, entry->value));
    }
    if (model->sandboxed)
        (void)json_put(baseline, "behavior", habits_pinned(model));
    return baseline;
}
