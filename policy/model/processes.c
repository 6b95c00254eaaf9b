#include "policy/model/processes.h"

#include "policy/model/ids.h"
#include "proto/base/path.h"

#define STDERR_KEPT (64 * KIB)

static void note_launch_event(struct launch *launch, const struct evidence_record *record)
{
    if (str_eq(record->type, "launch")) {
        const char *role = json_get_string(record->fields, "role");
        launch->scenario = json_get_string(record->fields, "scenario");
        launch->role = str_eq(role, "download")  ? LAUNCH_DOWNLOAD
                       : str_eq(role, "scripts") ? LAUNCH_SCRIPTS
                                                 : LAUNCH_SERVER;
    } else if (str_eq(record->type, "session")) {
        launch->has_session = true;
    } else if (str_eq(record->type, "exit")) {
        launch->exit = record->fields;
    } else {
        (void)json_bytes(json_get(record->fields, "data"), &launch->stderr_end);
        if (launch->stderr_end.len > 2 * STDERR_KEPT)
            buf_drop_front(&launch->stderr_end, launch->stderr_end.len - STDERR_KEPT);
    }
}

static enum process_role role_of(const struct launch *launch, const cJSON *exec)
{
    enum launch_role role = launch ? launch->role : LAUNCH_SERVER;
    bool first = !json_get(exec, "parent") && !json_get_bool(exec, "orphan");

    if (json_get_object(exec, "script"))
        return PROCESS_SCRIPT;
    if (first || json_get_bool(exec, "replaces"))
        return role == LAUNCH_SERVER ? PROCESS_SERVER : PROCESS_INSTALLER;
    return PROCESS_CHILD;
}

static void add_process(struct processes *processes, const struct evidence_record *record)
{
    const char *path = json_get_string(record->fields, "path");
    const char *program = json_get_string(record->fields, "program");
    const struct launch *launch = processes_launch(processes, record->launch);

    /* A parent is always older than its child, so no chain has a loop. */
    if (!path || !record->process || processes_get(processes, record->process))
        return;
    struct process process = {
        .exec = record,
        .parent = ids_get(&processes->by_id, json_get_int(record->fields, "parent", 0)),
        .role = role_of(launch, record->fields),
        .found = !cJSON_IsFalse(json_get(record->fields, "found")),
        .name = path_name(path),
        .program = program ? program : path,
        .argv = json_get_array(record->fields, "argv"),
    };
    /* While downloading no package code runs, so npm's helpers are npm too. */
    if (process.role == PROCESS_CHILD && launch && launch->role == LAUNCH_DOWNLOAD &&
        process.parent && process.parent->role == PROCESS_INSTALLER)
        process.role = PROCESS_INSTALLER;
    *(struct process *)ids_make(&processes->by_id, record->process, sizeof process) = process;
}

void processes_load(struct processes *processes, const struct evidence *evidence)
{
    evidence_each(record, evidence, NULL) {
        if (str_eq(record->type, "exec"))
            add_process(processes, record);
        else if (str_in(record->type, "launch", "session", "exit", "stderr"))
            note_launch_event(ids_make(&processes->launches, record->launch, sizeof(struct launch)),
                              record);
    }
}

static void free_launch(void *value)
{
    struct launch *launch = value;
    buf_free(&launch->stderr_end);
    free(launch);
}

void processes_free(struct processes *processes)
{
    strmap_free_values(&processes->launches, free_launch);
    strmap_free_values(&processes->by_id, free);
}

const struct launch *processes_launch(const struct processes *processes, int id)
{
    return ids_get(&processes->launches, id);
}

const struct process *processes_get(const struct processes *processes, int id)
{
    return ids_get(&processes->by_id, id);
}

bool processes_is_installer(const struct processes *processes, const struct evidence_record *record,
                            const struct process *process)
{
    if (process)
        return process->role == PROCESS_INSTALLER;
    const struct launch *launch = processes_launch(processes, record->launch);
    return launch && launch->role == LAUNCH_DOWNLOAD;
}

const char *process_system_name(const struct process *process)
{
    static const char *const folders[] = { "/usr", "/bin", "/sbin", "/lib" };

    for (size_t i = 0; process && i < ARRAY_LEN(folders); i++)
        if (path_within(process->program, folders[i]))
            return path_name(process->program);
    return NULL;
}

const char *process_first_argument(const struct process *process)
{
    const cJSON *program = json_first(process->argv);
    return program ? json_string(program->next) : NULL;
}

bool process_interprets_parent(const struct process *process)
{
    return process->parent && str_eq(process_first_argument(process),
                                     json_get_string(process->parent->exec->fields, "path"));
}
