#include "policy/drift/habits.h"

#include "policy/quote.h"
#include "proto/base/alloc.h"
#include "proto/base/path.h"

static const char *const kinds[] = { "hosts", "credentials", "decoys", "programs" };

struct finder {
    const struct model *model;
    void (*found)(void *context, const struct habit *habit);
    void *context;
};

static void give(const struct finder *finder, struct habit habit)
{
    const struct model *model = finder->model;
    const struct call *call = conversation_call(&model->conversation, habit.record->call);

    if (!(call && call->payload) &&
        !processes_is_installer(&model->processes, habit.record, habit.process))
        finder->found(finder->context, &habit);
}

static void find_in_contact(const struct finder *finder, const struct contact *contact)
{
    if (str_eq(model_provoked(finder->model, contact), "argument"))
        return;
    scoped_free char *host = quote_host(finder->model, contact->host);
    give(finder, (struct habit){ "hosts", host, contact->record, contact->process });
    for (size_t i = 0; i < contact->canaries.count; i++) {
        scoped_free char *name = quote_canary(finder->model, contact->canaries.items[i]);
        scoped_free char *use = xformat("%s to %s", name, host);
        give(finder, (struct habit){ "credentials", use, contact->record, contact->process });
    }
}

static void find_in_event(const struct finder *finder, const struct evidence_record *record)
{
    const struct model *model = finder->model;
    const struct process *process = processes_get(&model->processes, record->process);
    const char *path = json_get_string(record->fields, "path");

    if (str_eq(record->type, "exec")) {
        if (!process || !process->found || process->role == PROCESS_SERVER)
            return;
        scoped_free char *shown = quote_text(model, slice_str(path));
        give(finder, (struct habit){ "programs", path_name(shown), record, process });
    } else if (strmap_has(&model->canaries.decoys, path) &&
               !inputs_call_named(&model->inputs, record->call, path)) {
        scoped_free char *shown = quote_path(model, path);
        give(finder, (struct habit){ "decoys", shown, record, process });
    }
}

void habits_find(const struct model *model, void (*found)(void *context, const struct habit *habit),
                 void *context)
{
    struct finder finder = { model, found, context };

    for (size_t i = 0; i < model->traffic.count; i++)
        find_in_contact(&finder, &model->traffic.contacts[i]);
    evidence_each(record, model->evidence, NULL)
        if (str_in(record->type, "exec", "open", "witness"))
            find_in_event(&finder, record);
}

static void collect(void *sets, const struct habit *habit)
{
    for (size_t i = 0; i < ARRAY_LEN(kinds); i++)
        if (str_eq(kinds[i], habit->kind))
            (void)strmap_add((struct strmap *)sets + i, habit->name);
}

cJSON *habits_pinned(const struct model *model)
{
    struct strmap sets[ARRAY_LEN(kinds)] = { 0 };
    cJSON *pinned = json_new_object();

    json_put_string(pinned, "probe", json_get_string(model->audit, "probe"));
    json_put_bool(pinned, "deep", json_get_bool(model->audit, "deep"));
    habits_find(model, collect, sets);
    for (size_t i = 0; i < ARRAY_LEN(kinds); i++) {
        scoped_strlist struct strlist names = { 0 };
        strmap_each(entry, &sets[i])
            strlist_add(&names, entry->key);
        strlist_sort(&names);
        json_put_strings(pinned, kinds[i], &names);
        strmap_free(&sets[i]);
    }
    return pinned;
}
