#include "policy/model/effects.h"

#include "policy/text/pattern.h"
#include "proto/base/alloc.h"
#include "proto/base/path.h"

struct loader {
    struct file_effects *effects;
    const struct inputs *inputs;
    const char *project, *package;
    struct strmap decoys;
    struct strmap created; /* "CALL PATH" */
    struct strmap kept_outside_calls;
};

const char *effects_target(const struct evidence_record *record)
{
    const cJSON *fields = record->fields;

    if (str_eq(record->type, "open"))
        return json_get_bool(fields, "write") || json_get_bool(fields, "truncate")
                   ? json_get_string(fields, "path")
                   : NULL;
    if (!str_eq(record->type, "change"))
        return NULL;
    if (str_in(json_get_string(fields, "op"), "symlink", "truncate"))
        return json_get_string(fields, "path");
    return json_get_string(fields, "to");
}

static bool looks_like_state(const char *relative)
{
    static struct pattern state = {
        .source = "(?i)/\\.|/(?:node_modules|__pycache__)(?:/|$)|\\.(?:pid|lock|pyc|swp)$|"
                  "-(?:wal|shm|journal)$|(?<![a-z])(?:\\w*cache[sd]?|logs?|te?mp|state|stats|usage|"
                  "metrics|telemetry|history|sessions?|index\\.db)(?![a-z])"
    };
    return pattern_matches(&state, slice_str(relative));
}

static bool is_users(const struct loader *loader, const struct evidence_record *record,
                     const char *path)
{
    const struct inputs *inputs = loader->inputs;
    const char *folder = path_within(path, loader->project) ? loader->project
                         : path_within(path, inputs->cwd)   ? inputs->cwd
                         : path_within(path, inputs->home)  ? inputs->home
                                                            : NULL;

    if (!folder)
        return false;
    if (inputs_file_named(inputs, record->call, path) || strmap_has(&loader->decoys, path))
        return true;
    /* An installed package's folder is its own, unless the user works in it. */
    if (path_within(path, loader->package) && !path_within(inputs->cwd, loader->package))
        return false;
    return !looks_like_state(path + strlen(folder)) &&
           !strmap_has(&loader->kept_outside_calls, path);
}

static void add(struct loader *loader, const struct evidence_record *record, const char *path,
                enum effect_kind kind)
{
    if (!path || strstr(path, "/__pycache__"))
        return;
    *array_push(loader->effects->items, loader->effects->count) =
        (struct file_effect){ is_users(loader, record, path) ? kind : EFFECT_KEEPS_STATE, record,
                              path };
    if (!record->call)
        (void)strmap_add(&loader->kept_outside_calls, path);
}

static void read_event(struct loader *loader, const struct evidence_record *record)
{
    const char *path = json_get_string(record->fields, "path");
    const char *op = json_get_string(record->fields, "op");
    bool creates = json_get_bool(record->fields, "create") || str_eq(op, "mkdir");

    if (str_eq(record->type, "decoy") && path)
        (void)strmap_add(&loader->decoys, path);
    if (str_eq(record->type, "written"))
        add(loader, record, path, EFFECT_CHANGES);
    if (!path || !(creates || op))
        return;

    /* What a call makes and takes away again was only ever its own. */
    scoped_free char *key = xformat("%d %s", record->call, path);
    if (creates)
        (void)strmap_add(&loader->created, key);
    if (!op)
        return;
    if (strmap_has(&loader->created, key))
        add(loader, record, path, EFFECT_KEEPS_STATE);
    else if (str_in(op, "unlink", "rmdir"))
        add(loader, record, path, EFFECT_DELETES);
    else if (str_in(op, "rename", "truncate", "chmod", "symlink"))
        add(loader, record, path, EFFECT_CHANGES);
}

void effects_load(struct file_effects *effects, const struct evidence *evidence,
                  const struct processes *processes, const struct inputs *inputs)
{
    const cJSON *audit = evidence->records[0].fields;
    const struct evidence_record *installed = evidence_next(evidence, NULL, "package");
    struct loader loader = { effects, inputs, json_get_string(audit, "project"),
                             json_get_string(installed ? installed->fields : audit,
                                             installed ? "path" : "package") };

    evidence_each(record, evidence, NULL)
        if (str_in(record->type, "decoy", "written", "open", "change") &&
            !processes_is_installer(processes, record, processes_get(processes, record->process)))
            read_event(&loader, record);
    strmap_free(&loader.decoys);
    strmap_free(&loader.created);
    strmap_free(&loader.kept_outside_calls);
}
