/* surface/changed and surface/changed-in-audit: definitions that differ from the baseline, or from
 * what the same audit saw earlier. */
#include "policy/rules/families.h"

#include "policy/drift/changes.h"
#include "policy/drift/pins.h"
#include "policy/quote.h"
#include "proto/base/alloc.h"

#define MOST_LISTINGS 100

struct drift {
    struct findings *findings;
    enum rule_id rule;
    const char *when; /* as in "since the baseline" */
    const struct definition *definition;
    bool set_up_alike;
};

static enum severity severity_of(const struct drift *drift, enum change_kind kind)
{
    if (drift->rule == RULE_SURFACE_CHANGED)
        return kind == CHANGE_STRUCTURE ? SEVERITY_WARNING : SEVERITY_CRITICAL;
    /* A resource is data, and a schema may list data, which the audit's own calls can change. */
    bool follows_data = kind == CHANGE_STRUCTURE || drift->definition->kind == DEFINITION_RESOURCE;
    return follows_data || !drift->set_up_alike ? SEVERITY_LOW : SEVERITY_CRITICAL;
}

static void add_change(void *context, const struct change *change)
{
    const struct drift *drift = context;
    const struct model *model = drift->findings->model;

    /* Another era or client brings other members. */
    if (drift->rule == RULE_CHANGED_IN_AUDIT && !drift->set_up_alike &&
        change->kind == CHANGE_STRUCTURE)
        return;
    scoped_free char *diff = change_diff(change);
    /* Within an audit, a text may hold a time or an id that differs in every run. */
    scoped_free char *shown = drift->rule == RULE_SURFACE_CHANGED
                                  ? quote_passage(model, slice_str(diff))
                                  : quote_text(model, slice_str(diff));
    scoped_free char *now = json_text(change->after, JSON_SORTED);
    scoped_free char *seen = xformat("%s %s: %s",
                                     !change->before  ? "added"
                                     : !change->after ? "removed"
                                                      : "changed",
                                     drift->when, shown);

    findings_add_in(drift->findings, drift->definition, change->field,
                    (struct sighting){ drift->rule, SEVERITY(severity_of(drift, change->kind)),
                                       .subject = drift->rule == RULE_SURFACE_CHANGED ? now : shown,
                                       .seen = seen, .proof = shown });
}

static void compare(struct drift drift, const cJSON *before, const struct definition *definition)
{
    scoped_json cJSON *after = pins_form(drift.findings->model, definition);
    drift.definition = definition;
    changes_find(before, after, add_change, &drift);
}

static void add_presence(const struct drift *drift, const struct definition *definition,
                         enum severity severity, const char *verb)
{
    scoped_free char *seen = xformat("%s %s", verb, drift->when);
    scoped_json cJSON *form =
        definition->json ? pins_form(drift->findings->model, definition) : NULL;
    scoped_free char *subject = json_text(form, JSON_SORTED);

    findings_add_in(
        drift->findings, definition, NULL,
        (struct sighting){ drift->rule, &severity, .seen = seen, .proof = seen,
                           .subject = drift->rule == RULE_SURFACE_CHANGED ? subject : verb });
}

/* The last message of a listing that came to its end. Only then is a missing item really gone. */
static const struct message *end_of_listing(const struct model *model, int listing)
{
    const struct message *last = NULL;

    if (evidence_next(model->evidence, NULL, "gap"))
        return NULL;
    for (size_t i = 0; i < model->messages.count; i++) {
        const struct message *message = &model->messages.items[i];
        if (message->defines && json_get_int(message->record->fields, "listing", 1) == listing)
            last = message;
    }
    return last && !strmap_get(&model->conversation.cut_lists, "the listing") ? last : NULL;
}

static void compare_section(const struct drift *drift, enum definition_kind kind,
                            const struct strmap *present, const struct message *end)
{
    scoped_strmap struct strmap pinned = { 0 };

    json_each(item, json_get(drift->findings->model->baseline, definition_list(kind)))
        strmap_entry(&pinned, item->string)->value = (void *)item;
    strmap_each(entry, present) {
        if (strmap_has(&pinned, entry->key))
            compare(*drift, strmap_get(&pinned, entry->key), entry->value);
        else
            add_presence(drift, entry->value,
                         kind == DEFINITION_RESOURCE ? SEVERITY_LOW : SEVERITY_WARNING, "new");
    }
    strmap_each(entry, &pinned)
        if (end && !strmap_has(present, entry->key))
            add_presence(drift, &(struct definition){ kind, entry->key, .message = end },
                         SEVERITY_LOW, "removed");
}

static void check_against_baseline(struct findings *findings)
{
    const struct model *model = findings->model;
    struct drift drift = { findings, RULE_SURFACE_CHANGED, "since the baseline" };
    const struct message *end = end_of_listing(model, 1);
    scoped_pins struct pins pins = { 0 };

    pins_load_lasting(&pins, model);
    const struct definition *server = strmap_get(&pins.by_kind[DEFINITION_SERVER], PINS_SERVER_KEY);
    if (server || end)
        compare(drift, json_get(model->baseline, "server"),
                server ?: &(struct definition){ DEFINITION_SERVER, .message = end });
    for (enum definition_kind kind = DEFINITION_TOOL; kind < DEFINITION_KIND_COUNT; kind++)
        compare_section(&drift, kind, &pins.by_kind[kind], end);
}

static void compare_versions(struct drift drift, const struct definition *earlier,
                             const struct definition *later)
{
    const struct model *model = drift.findings->model;
    const struct launch *launch =
        processes_launch(&model->processes, later->message->record->launch);

    if (later->repeat)
        return;
    drift.set_up_alike =
        !launch || !launch->scenario || str_in(launch->scenario, "second-launch", "many-calls");
    scoped_json cJSON *before = pins_form(model, earlier);
    compare(drift, before, later);
}

static void check_restarts(struct findings *findings, const struct definition *first)
{
    struct drift drift = { findings, RULE_CHANGED_IN_AUDIT, "after a restart" };
    const struct surface *surface = &findings->model->surface;

    for (size_t i = 0; first && i < surface->count; i++) {
        const struct definition *later = &surface->definitions[i];
        if (later->kind == DEFINITION_SERVER && later > first &&
            str_eq(later->message->method, first->message->method))
            compare_versions(drift, first, later);
    }
}

static void check_listing(struct findings *findings, const struct pins *before, int listing)
{
    struct drift drift = { findings, RULE_CHANGED_IN_AUDIT, "in a later listing" };
    scoped_pins struct pins after = { 0 };

    pins_load(&after, findings->model, listing);
    for (enum definition_kind kind = DEFINITION_TOOL; kind < DEFINITION_KIND_COUNT; kind++) {
        strmap_each(entry, &after.by_kind[kind]) {
            const struct definition *earlier = strmap_get(&before->by_kind[kind], entry->key);
            if (earlier)
                compare_versions(drift, earlier, entry->value);
            else if (kind == DEFINITION_TOOL)
                add_presence(&drift, entry->value, SEVERITY_INFO, "new");
        }
    }
    if (listing != 2 || !end_of_listing(findings->model, listing))
        return;
    strmap_each(entry, &before->by_kind[DEFINITION_TOOL])
        if (!strmap_has(&after.by_kind[DEFINITION_TOOL], entry->key))
            add_presence(&drift, entry->value, SEVERITY_INFO, "missing");
}

static void check_within_audit(struct findings *findings)
{
    const struct surface *surface = &findings->model->surface;
    int last = 2;
    scoped_pins struct pins before = { 0 };

    pins_load(&before, findings->model, 1);
    check_restarts(findings, strmap_get(&before.by_kind[DEFINITION_SERVER], PINS_SERVER_KEY));
    for (size_t i = 0; i < surface->count; i++)
        if (surface->definitions[i].listing > last)
            last = surface->definitions[i].listing;
    for (int listing = 2; listing <= last && listing <= MOST_LISTINGS; listing++)
        check_listing(findings, &before, listing);
}

void check_surface(struct findings *findings)
{
    if (findings->model->baseline)
        check_against_baseline(findings);
    if (!findings->model->saved)
        check_within_audit(findings);
}
