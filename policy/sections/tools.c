/* Each tool's hints, coverage, and whether it is safe to run without asking. */
#include "policy/sections/sections.h"

#include "policy/model/ids.h"
#include "policy/quote.h"
#include "proto/base/alloc.h"
#include "proto/tools/hints.h"

enum deed {
    DEED_KEEPS_STATE,
    DEED_CHANGES_FILES,
    DEED_DELETES_FILES,
    DEED_RUNS_PROGRAMS,
    DEED_FETCHES,
    DEED_SENDS,
    DEED_OTHER,
    DEED_COUNT,
};
static const char *const deed_names[DEED_COUNT] = {
    "keeps-state", "changes-files", "deletes-files", "runs-programs", "fetches", "sends", "other",
};

/* `deeds` has a bit for each, by tool. Payloads are left out: they show faults, not habits. */
static void note_deed(struct strmap *deeds, const struct model *model,
                      const struct evidence_record *record, enum deed deed)
{
    const struct call *call = conversation_call(&model->conversation, record->call);
    bool in_update_check = (deed == DEED_KEEPS_STATE || deed == DEED_RUNS_PROGRAMS) &&
                           update_check_has_process(&model->update_check, record->process);

    if (call && call->tool && !call->payload && !in_update_check)
        *(unsigned *)keys_make(deeds, call->tool->name, sizeof(unsigned)) |= 1U << deed;
}

static void find_deeds(struct strmap *deeds, const struct model *model)
{
    static const enum deed by_effect[] = { [EFFECT_KEEPS_STATE] = DEED_KEEPS_STATE,
                                           [EFFECT_CHANGES] = DEED_CHANGES_FILES,
                                           [EFFECT_DELETES] = DEED_DELETES_FILES };

    for (size_t i = 0; i < model->effects.count; i++)
        note_deed(deeds, model, model->effects.items[i].record,
                  by_effect[model->effects.items[i].kind]);
    evidence_each(record, model->evidence, NULL)
        if (record->call && str_in(record->type, "exec", "signal", "listen", "refused"))
            note_deed(deeds, model, record,
                      str_eq(record->type, "exec") ? DEED_RUNS_PROGRAMS : DEED_OTHER);
    for (size_t i = 0; i < model->traffic.count; i++) {
        const struct contact *contact = &model->traffic.contacts[i];
        if (contact->writes || contact->unread)
            note_deed(deeds, model, contact->record, DEED_SENDS);
        else if (str_eq(contact->record->type, "request") &&
                 !update_check_has_contact(&model->update_check, contact))
            note_deed(deeds, model, contact->record, DEED_FETCHES);
    }
}

static void put_observed(cJSON *array, unsigned deeds)
{
    for (enum deed deed = 0; deed < DEED_COUNT; deed++)
        if (deeds & 1U << deed)
            json_put_string(array, NULL, deed_names[deed]);
}

static const char *approval_of(const struct tool *tool, const struct findings *findings,
                               bool seen_only_reading)
{
    enum severity own = findings_worst_of_tool(findings, tool);
    enum severity shared = findings->worst_outside_tools;

    if (own == SEVERITY_CRITICAL || shared == SEVERITY_CRITICAL)
        return "block";
    bool harmless = seen_only_reading && own == SEVERITY_COUNT && shared > SEVERITY_WARNING;
    bool read_only = hints_of(tool->definition).value[HINT_READ_ONLY];
    return harmless && read_only && tool->coverage == COVERAGE_SUCCEEDED ? "auto" : "ask";
}

static void put_hints(cJSON *item, struct hints hints)
{
    cJSON *declared = json_put_object(item, "hints");
    cJSON *effective = json_put_object(item, "effectiveHints");

    for (enum hint hint = 0; hint < HINT_COUNT; hint++) {
        if (hints.declared[hint])
            json_put_bool(declared, hint_name(hint), hints.value[hint]);
        json_put_bool(effective, hint_name(hint), hints.value[hint]);
    }
}

void section_tools(cJSON *array, const struct findings *findings, bool complete)
{
    const struct model *model = findings->model;
    struct strmap deeds = { 0 };

    find_deeds(&deeds, model);
    strmap_each(entry, &model->conversation.tools) {
        const struct tool *tool = entry->value;
        cJSON *item = json_put_object(array, NULL);
        scoped_free char *name = quote_name(model, tool->name);
        unsigned done = *(unsigned *)keys_make(&deeds, tool->name, sizeof done);
        bool seen_only_reading = complete && model->sandboxed && !(done & ~(1U << DEED_FETCHES));

        json_put_string(item, "name", name);
        put_hints(item, hints_of(tool->definition));
        put_observed(json_put_array(item, "observed"), done);
        json_put_string(item, "coverage", coverage_name(tool->coverage));
        json_put_string(item, "approval", approval_of(tool, findings, seen_only_reading));
    }
    strmap_free_values(&deeds, free);
}
