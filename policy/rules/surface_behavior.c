/* surface/behavior-changed: behaviour that the baseline lacks. */
#include "policy/rules/families.h"

#include "policy/drift/habits.h"
#include "proto/base/alloc.h"

struct comparison {
    struct findings *findings;
    const cJSON *pinned;
    struct strmap known; /* "KIND NAME" */
};

/* The baseline can't lack what its own audit never tried. */
static bool was_tried(const struct comparison *comparison, const struct evidence_record *record)
{
    const struct model *model = comparison->findings->model;
    const struct launch *launch = processes_launch(&model->processes, record->launch);
    const char *probe = json_get_string(comparison->pinned, "probe");

    if (launch && launch->scenario && !json_get_bool(comparison->pinned, "deep"))
        return false;
    return !record->call || str_in(probe, "all", json_get_string(model->audit, "probe"));
}

static void compare(void *context, const struct habit *habit)
{
    struct comparison *comparison = context;
    scoped_free char *key = xformat("%s %s", habit->kind, habit->name);

    if (strmap_has(&comparison->known, key) || !was_tried(comparison, habit->record))
        return;
    scoped_free char *seen =
        xformat("new among its %s since the baseline: %s", habit->kind, habit->name);
    findings_add(comparison->findings,
                 &(struct sighting){ RULE_BEHAVIOR_CHANGED, NULL, habit->record, habit->process,
                                     key, seen, seen });
}

void check_habits(struct findings *findings)
{
    struct comparison comparison = { findings,
                                     json_get_object(findings->model->baseline, "behavior") };

    if (!comparison.pinned)
        return;
    json_each(list, comparison.pinned) {
        json_each(name, list) {
            scoped_free char *key = xformat("%s %s", list->string, json_string(name) ?: "");
            (void)strmap_add(&comparison.known, key);
        }
    }
    habits_find(findings->model, compare, &comparison);
    strmap_free(&comparison.known);
}
