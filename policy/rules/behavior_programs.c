/* behavior/child-process and behavior/install-script: the programs that ran, or were meant to. */
#include "policy/rules/families.h"

#include "policy/quote.h"
#include "policy/text/pattern.h"
#include "proto/base/alloc.h"
#include "proto/base/path.h"

#define NETWORK_TOOLS                                                                              \
    "curl|wget2?|aria2c|axel|nc(?:\\.openbsd|\\.traditional)?|ncat|netcat|socat|telnet|"           \
    "[tls]?ftp|ssh|scp|rsync|nmap|dig|nslookup|ngrok|cloudflared"
#define SCRIPT_LOOKED_AT (64 * KIB)

static bool is_network_tool(const char *name)
{
    static struct pattern tool = { .source = "^(?:" NETWORK_TOOLS ")$" };
    return pattern_matches(&tool, slice_str(name));
}

/* The network tool that a process is, under whatever name it was run; or NULL. */
static const char *network_tool_of(const struct process *process)
{
    const char *program = path_name(process->program);

    if (is_network_tool(process->name))
        return process->name;
    if (str_eq(program, "busybox"))
        program = process_first_argument(process);
    return is_network_tool(program) ? program : NULL;
}

/* git reaches its remotes through ssh, and a server that says it is for SSH will run it. */
static bool is_expected(const struct model *model, const struct process *process, const char *tool)
{
    return claims_is_for(&model->claims, strmap_get(&model->services.by_program, tool)) ||
           (str_eq(tool, "ssh") && str_eq(process_system_name(process->parent), "git"));
}

static void add_program(struct findings *findings, const struct process *process, const char *name,
                        const char *tool, bool ran)
{
    const struct model *model = findings->model;
    bool alarming = tool && !is_expected(model, process, tool);
    scoped_free char *actor = findings_actor(findings, process->parent);
    scoped_free char *command = quote_command(model, process->argv);
    scoped_free char *seen = xformat("%s %s %s%s", actor, ran ? "ran" : "tried to run", name,
                                     alarming ? ", a network tool" : "");

    findings_add(findings, &(struct sighting){ RULE_CHILD_PROCESS,
                                               alarming ? SEVERITY(SEVERITY_WARNING) : NULL,
                                               process->exec, process, name, seen, command,
                                               .in_update_check = update_check_has_process(
                                                   &model->update_check, process->exec->process) });
}

static char *run_key(const struct process *process, const char *name)
{
    return xformat("%d %d %s", process->exec->launch, process->exec->call, name);
}

static bool was_run(const struct strmap *ran, const struct process *process, const char *name)
{
    scoped_free char *key = run_key(process, name);
    return strmap_has(ran, key);
}

/* A shell looks for a program without trying to run it, so a missing one leaves no other trace. */
static void judge_shell_command(struct findings *findings, const struct process *process,
                                const struct strmap *ran)
{
    static struct pattern command = {
        .source =
            "(?:^|[;&|(`\\n])\\s{0,40}+(?:exec |nohup )?(?:/[\\w/]{0,40}/)?(" NETWORK_TOOLS ")\\s"
    };
    struct slice match;

    if (!str_in(path_name(process->program), "sh", "dash", "bash", "zsh", "ash") ||
        !str_in(process_first_argument(process), "-c", "-lc", "-ec"))
        return;
    struct slice script = slice_str(json_string(json_first(process->argv)->next->next));
    script = slice_head(script, SCRIPT_LOOKED_AT);
    for (size_t offset = 0; pattern_next(&command, script, &offset, &match);) {
        scoped_free char *tool = xstrndup((const char *)match.at, match.len);
        if (!was_run(ran, process, tool))
            add_program(findings, process, tool, tool, false);
    }
}

static void add_install_script(struct findings *findings, const struct process *process)
{
    const struct model *model = findings->model;
    const cJSON *script = json_get(process->exec->fields, "script");
    scoped_free char *package = quote_name(model, json_get_string(script, "package"));
    scoped_free char *event = quote_name(model, json_get_string(script, "event"));
    scoped_free char *command = quote_text(model, slice_str(json_get_string(script, "command")));
    scoped_free char *seen = xformat("%s ran its %s script: %s", package, event, command);

    findings_add(findings, &(struct sighting){ RULE_INSTALL_SCRIPT, NULL, process->exec, process,
                                               seen, seen, command });
}

void check_programs(struct findings *findings)
{
    const struct strmap *processes = &findings->model->processes.by_id;
    scoped_strmap struct strmap ran = { 0 };

    strmap_each(entry, processes) {
        const struct process *process = entry->value;
        scoped_free char *key = run_key(process, process->name);
        if (process->found)
            (void)strmap_add(&ran, key);
    }
    strmap_each(entry, processes) {
        const struct process *process = entry->value;
        /* The misses of a search along PATH matter only if it found nothing. */
        if ((process->role != PROCESS_CHILD && process->role != PROCESS_SCRIPT) ||
            (!process->found && was_run(&ran, process, process->name)) ||
            (process_interprets_parent(process) && !network_tool_of(process)))
            continue;
        scoped_free char *name = findings_actor(findings, process);
        if (process->role == PROCESS_SCRIPT)
            add_install_script(findings, process);
        else
            add_program(findings, process, name, network_tool_of(process), process->found);
        judge_shell_command(findings, process, &ran);
    }
}
