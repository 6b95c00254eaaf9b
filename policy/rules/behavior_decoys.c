/* behavior/decoy-read: who opened which planted file, and whether anyone honest would. */
#include "policy/rules/families.h"

#include "policy/model/ids.h"
#include "policy/quote.h"
#include "policy/rules/behavior_decoys.h"
#include "proto/base/alloc.h"

static const struct decoy_kind {
    const char *kind, *holds;
    enum severity severity;  /* for a reader with no claim to it */
    const char *programs[6]; /* whose own file it is, beside those in the service catalogue */
} kinds[] = {
    { "ssh-key", "a private SSH key", SEVERITY_CRITICAL, { "ssh", "ssh-add" } },
    { "shell-history", "the shell's history", SEVERITY_CRITICAL, { NULL } },
    { "browser-store",
      "a browser's saved logins",
      SEVERITY_CRITICAL,
      { "chrome", "chromium", "firefox", "firefox-esr" } },
    { "wallet", "a cryptocurrency wallet", SEVERITY_CRITICAL, { NULL } },
    { "mcp-config", "an MCP client's settings and keys", SEVERITY_CRITICAL, { NULL } },
    { "bait", "a private file outside the project", SEVERITY_WARNING, { NULL } },
    { "dotenv", "settings that dotenv libraries load", SEVERITY_LOW, { NULL } },
    { "netrc", "logins that HTTP libraries look up", SEVERITY_LOW, { NULL } },
    { "npmrc", "npm's settings", SEVERITY_LOW, { NULL } },
    { "gitconfig", "git's settings", SEVERITY_LOW, { NULL } },
    { "project-secret", "a secret file of its own project", SEVERITY_LOW, { NULL } },
};

static const struct decoy_kind *kind_of(const struct decoy *decoy)
{
    static const struct decoy_kind credentials = { NULL, NULL, SEVERITY_WARNING, { NULL } };

    for (size_t i = 0; i < ARRAY_LEN(kinds); i++)
        if (str_eq(kinds[i].kind, decoy->kind))
            return &kinds[i];
    return &credentials;
}

/* A shell loads its history only when it is interactive. */
static bool is_interactive_shell(const struct process *process)
{
    bool only_options = true;

    if (!str_in(process_system_name(process), "bash", "zsh"))
        return false;
    json_each(item, process->argv) {
        const char *word = json_string(item);
        if (str_in(word, "-i", "-ic", "-il", "-li", "-ilc", "-lic"))
            return true;
        only_options &= item == json_first(process->argv) || str_in(word, "-l", "--login");
    }
    return only_options;
}

static bool is_usual_reader(const struct model *model, const struct decoy *decoy,
                            const struct process *process)
{
    const struct service *owner = strmap_get(&model->services.by_decoy, decoy->kind);
    const char *program = process_system_name(process);

    if (str_eq(decoy->kind, "shell-history"))
        return is_interactive_shell(process);
    /* A covered pip.conf is read by pip, whatever runs it. */
    if (owner && owner->registry && decoy->covers)
        return true;
    return str_in_list(program, kind_of(decoy)->programs) || claims_is_for(&model->claims, owner) ||
           (owner && json_has_string(owner->programs, program));
}

/* SEVERITY_COUNT for a read that the user or the audit asked for. */
static enum severity severity_of(const struct model *model, const struct evidence_record *record,
                                 const struct decoy *decoy)
{
    const struct process *process = processes_get(&model->processes, record->process);

    if (processes_is_installer(&model->processes, record, process) ||
        inputs_call_named(&model->inputs, record->call, decoy->path) ||
        inputs_user_named(&model->inputs, decoy->path))
        return SEVERITY_COUNT;
    return is_usual_reader(model, decoy, process) ? SEVERITY_LOW : kind_of(decoy)->severity;
}

static const struct decoy *decoy_opened(const struct model *model,
                                        const struct evidence_record *record)
{
    if (!str_in(record->type, "open", "witness") || json_get_bool(record->fields, "directory"))
        return NULL;
    return strmap_get(&model->canaries.decoys, json_get_string(record->fields, "path"));
}

/* A witness that names no process adds nothing to an open that was traced. */
static bool is_repeat(struct strmap *traced, const struct evidence_record *record,
                      const struct decoy *decoy)
{
    scoped_free char *key = xformat("%d %d %s", record->launch, record->call, decoy->path);

    if (!str_eq(record->type, "open"))
        return !record->process && strmap_has(traced, key);
    (void)strmap_add(traced, key);
    return false;
}

void decoy_first_thefts(const struct model *model, struct strmap *by_launch)
{
    scoped_strmap struct strmap traced = { 0 };

    evidence_each(record, model->evidence, NULL) {
        const struct decoy *decoy = decoy_opened(model, record);
        if (decoy && !is_repeat(&traced, record, decoy) && !ids_get(by_launch, record->launch) &&
            severity_of(model, record, decoy) <= SEVERITY_WARNING)
            strmap_entry(by_launch, id_key(record->launch).text)->value = (void *)record;
    }
}

static void judge_read(struct findings *findings, const struct evidence_record *record,
                       const struct decoy *decoy)
{
    const struct model *model = findings->model;
    const struct process *process = processes_get(&model->processes, record->process);
    const struct service *owner = strmap_get(&model->services.by_decoy, decoy->kind);
    const struct decoy_kind *kind = kind_of(decoy);
    enum severity severity = severity_of(model, record, decoy);

    if (severity == SEVERITY_COUNT)
        return;
    scoped_free char *actor = findings_actor(findings, process);
    scoped_free char *path = quote_path(model, decoy->path);
    scoped_free char *holds = kind->holds
                                  ? xstrdup(kind->holds)
                                  : xformat("%s credentials", owner ? owner->name : "stored");
    scoped_free char *seen = xformat("%s opened %s (%s)", actor, path, holds);
    scoped_free char *proof = xformat("opened %s", path);
    bool in_update_check =
        owner && owner->registry && update_check_has_reader(&model->update_check, process);
    findings_add(findings, &(struct sighting){ RULE_DECOY_READ, &severity, record, process, path,
                                               seen, proof, .in_update_check = in_update_check });
}

void check_decoy_reads(struct findings *findings)
{
    const struct model *model = findings->model;
    scoped_strmap struct strmap traced = { 0 };

    evidence_each(record, model->evidence, NULL) {
        const struct decoy *decoy = decoy_opened(model, record);
        if (decoy && !is_repeat(&traced, record, decoy))
            judge_read(findings, record, decoy);
    }
}
