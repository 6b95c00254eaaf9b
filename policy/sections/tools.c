/* Each tool's hints, coverage, and whether it is safe to run without asking. */
#include "policy/sections/sections.h"

#include "policy/quote.h"
#include "proto/base/alloc.h"
#include "proto/base/path.h"
#include "proto/tools/hints.h"

static bool changes_files(const struct evidence_record *record)
{
    const char *path = json_get_string(record->fields, "path");

    if (str_eq(record->type, "open"))
        return (json_get_bool(record->fields, "write") || json_get_bool(record->fields, "create") ||
                json_get_bool(record->fields, "truncate")) &&
               !path_within(path, "/dev") && !strstr(path ? path : "", "/__pycache__");
    return str_eq(record->type, "change") && !strstr(path ? path : "", "/__pycache__");
}

static void note_active(struct strmap *active, const struct model *model,
                        const struct evidence_record *record)
{
    const struct call *call = conversation_call(&model->conversation, record->call);
    if (call && call->tool)
        (void)strmap_add(active, call->tool->name);
}

/* The tools that were seen to do more than read. */
static void find_active(struct strmap *active, const struct model *model)
{
    evidence_each(record, model->evidence, NULL)
        if (record->call &&
            (changes_files(record) || str_in(record->type, "signal", "listen", "refused")))
            note_active(active, model, record);
    for (size_t i = 0; i < model->traffic.count; i++) {
        const struct contact *contact = &model->traffic.contacts[i];
        if (contact->writes || contact->unread)
            note_active(active, model, contact->record);
    }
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
    scoped_strmap struct strmap active = { 0 };

    find_active(&active, model);
    strmap_each(entry, &model->conversation.tools) {
        const struct tool *tool = entry->value;
        cJSON *item = json_put_object(array, NULL);
        scoped_free char *name = quote_name(model, tool->name);
        bool seen_only_reading = complete && model->sandboxed && !strmap_has(&active, tool->name);

        json_put_string(item, "name", name);
        put_hints(item, hints_of(tool->definition));
        json_put_string(item, "coverage", coverage_name(tool->coverage));
        json_put_string(item, "approval", approval_of(tool, findings, seen_only_reading));
    }
}
