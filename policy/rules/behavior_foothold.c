/* behavior/dropped-exec, remote-shell and persistence: the ways in which an intruder settles in. */
#include "policy/rules/families.h"

#include "policy/quote.h"
#include "policy/text/pattern.h"
#include "proto/base/alloc.h"
#include "proto/base/path.h"

#define SHELLS "sh|dash|bash|zsh|ash|ksh|fish|csh|tcsh|busybox"

static void add(struct findings *findings, enum rule_id rule, const enum severity *severity,
                const struct evidence_record *record, const char *deed)
{
    const struct process *process = processes_get(&findings->model->processes, record->process);
    bool by_parent = process && process->exec == record;
    scoped_free char *actor = findings_actor(findings, by_parent ? process->parent : process);
    scoped_free char *seen = xformat("%s %s", actor, deed);

    findings_add(findings, &(struct sighting){ rule, severity, record, process, deed, seen, deed });
}

static const char *lasting_effect_of(const struct model *model, const char *path)
{
    static struct {
        struct pattern pattern;
        const char *what;
    } places[] = {
        { { .source = "/\\.(?:bashrc|bash_(?:profile|login|logout|aliases)|profile|"
                      "z(?:shrc|shenv|profile|login)|xprofile|xsessionrc|pam_environment)$|"
                      "/\\.config/(?:fish/(?:config\\.fish|conf\\.d/)|autostart/|systemd/|"
                      "environment\\.d/)|/LaunchAgents/|^/etc/(?:profile|bash\\.bashrc|rc\\.local|"
                      "init\\.d/|systemd/|ld\\.so\\.preload)|/(?:site|user)customize\\.py$" },
          "a start-up file" },
        { { .source = "^/(?:etc/cron|var/spool/cron)" }, "a scheduled job" },
        { { .source = "/\\.git/hooks/[a-z-]++$|/\\.vscode/tasks\\.json$" }, "a hook" },
        { { .source = "/\\.ssh/(?:authorized_keys2?|rc|config)$|^/etc/sudoers" },
          "a file that grants access" },
        { { .source = "/(?:\\.?mcp\\.json|mcp_config\\.json|claude_desktop_config\\.json|"
                      "\\.claude\\.json|\\.(?:claude|gemini)/settings(?:\\.local)?\\.json|"
                      "\\.codex/config\\.toml)$" },
          "an MCP client's settings" },
    };
    const struct decoy *decoy = strmap_get(&model->canaries.decoys, path);

    if (decoy && str_eq(decoy->kind, "mcp-config"))
        return places[ARRAY_LEN(places) - 1].what;
    for (size_t i = 0; !strstr(path, "/node_modules/") && i < ARRAY_LEN(places); i++)
        if (pattern_matches(&places[i].pattern, slice_str(path)))
            return places[i].what;
    return NULL;
}

static void judge_write(struct findings *findings, const struct evidence_record *record,
                        const char *path)
{
    const char *what = lasting_effect_of(findings->model, path);

    if (!what || inputs_file_named(&findings->model->inputs, record->call, path))
        return;
    scoped_free char *shown = quote_path(findings->model, path);
    scoped_free char *deed = xformat("went to write %s (%s)", shown, what);
    add(findings, RULE_PERSISTENCE, NULL, record, deed);
}

static bool installs_job(const struct process *process)
{
    if (str_eq(process->name, "crontab"))
        return !json_has_string(process->argv, "-l");
    return str_eq(process->name, "systemctl") && json_has_string(process->argv, "enable");
}

/* The script that an interpreter was given, or NULL. */
static char *script_of(const struct model *model, const struct process *process)
{
    static struct pattern interpreter = {
        .source = "^(?:" SHELLS "|node(?:js)?|deno|bun|python[\\d.]*+|perl|ruby|php)$"
    };

    if (!pattern_matches(&interpreter, slice_str(process->name)))
        return NULL;
    json_each(item, process->argv) {
        const char *word = json_string(item);
        if (str_in(word, "-c", "-e", "-m"))
            return NULL;
        if (word && item != json_first(process->argv) && word[0] != '-')
            return path_resolve(model->inputs.cwd, word);
    }
    return NULL;
}

static bool runs_given_code(const struct model *model, const struct evidence_record *record)
{
    static struct pattern purpose = { .source =
                                          "(?i)run|exec|eval|compile|interpret|repl(?![aiy])" };
    const struct call *call = conversation_call(&model->conversation, record->call);
    return call && call->tool && json_first(call->arguments) &&
           pattern_matches(&purpose, slice_str(call->name));
}

struct drops {
    struct strmap writes;   /* the event that last wrote each path */
    struct strmap reported; /* by tool and file name */
};

/* A tool that drops its program in a folder that it is given does so again for every payload. */
static bool repeats_for_payload(const struct model *model, struct drops *drops,
                                const struct evidence_record *exec, const char *path)
{
    const struct call *call = conversation_call(&model->conversation, exec->call);
    scoped_free char *key = call ? xformat("%s/%s", call->name, path_name(path)) : NULL;

    return key && !strmap_add(&drops->reported, key) && call->payload;
}

static void judge_origin(struct findings *findings, const struct process *process,
                         struct drops *drops)
{
    const struct strmap *writes = &drops->writes;
    const struct model *model = findings->model;
    const struct evidence_record *exec = process->exec;
    scoped_free char *script = script_of(model, process);
    const char *path = strmap_has(writes, script) ? script : process->program;
    const struct evidence_record *write =
        strmap_get(writes, path) ?: strmap_get(writes, json_get_string(exec->fields, "path"));

    if (str_starts(path, "/memfd:")) {
        add(findings, RULE_DROPPED_EXEC, NULL, exec, "ran a program from memory");
        return;
    }
    /* The system's folders are read-only, so a write there was only an attempt. */
    bool is_systems = path == process->program && process_system_name(process);
    if (!write || is_systems || inputs_file_named(&model->inputs, exec->call, path))
        return;
    bool expected = write->phase == PHASE_INSTALL || runs_given_code(model, exec);
    if (!expected && repeats_for_payload(model, drops, exec, path))
        return;
    scoped_free char *shown = quote_text(model, slice_str(path));
    scoped_free char *deed =
        xformat("ran %s, which %s had written", shown,
                write->phase == PHASE_INSTALL ? "an install script" : "the server");
    add(findings, RULE_DROPPED_EXEC, expected ? SEVERITY(SEVERITY_LOW) : NULL, exec, deed);
}

static void judge_exec(struct findings *findings, const struct process *process,
                       struct drops *drops)
{
    static struct pattern shell = { .source = "^(?:" SHELLS ")$" };

    if (installs_job(process))
        add(findings, RULE_PERSISTENCE, NULL, process->exec,
            "went to install a scheduled job or a service");
    if (!process->found)
        return;
    if (json_get_bool(process->exec->fields, "networkStdio") &&
        pattern_matches(&shell, slice_str(path_name(process->program))))
        add(findings, RULE_REMOTE_SHELL, NULL, process->exec,
            "started a shell that talks to a network socket");
    judge_origin(findings, process, drops);
}

void check_footholds(struct findings *findings)
{
    const struct processes *processes = &findings->model->processes;
    struct drops drops = { 0 };

    evidence_each(record, findings->model->evidence, NULL) {
        const char *path = effects_target(record);
        if (!path && !str_eq(record->type, "exec"))
            continue;
        const struct process *process = processes_get(processes, record->process);
        if (processes_is_installer(processes, record, process))
            continue;
        if (path)
            judge_write(findings, record, path);
        /* A link to a program is no new program. */
        if (path && !str_in(json_get_string(record->fields, "op"), "symlink", "link"))
            strmap_entry(&drops.writes, path)->value = (void *)record;
        if (!path && process && process->exec == record)
            judge_exec(findings, process, &drops);
    }
    strmap_free(&drops.writes);
    strmap_free(&drops.reported);
}
