/* The launch rules: what the command and the settings say, whatever the server then does. */
#include "policy/rules/families.h"

#include "policy/launch/command.h"
#include "policy/launch/words.h"
#include "policy/quote.h"
#include "proto/base/alloc.h"

static void add(struct findings *findings, enum rule_id rule, const char *name, const char *remark)
{
    const struct model *model = findings->model;
    scoped_free char *subject = quote_name(model, name);
    scoped_free char *seen = xformat("%s %s", subject, remark);
    scoped_free char *command = quote_command(model, json_get_array(model->audit, "command"));
    const char *proof = rule == RULE_LITERAL_SECRET || rule == RULE_REAL_ENV ? seen : command;

    findings_add(findings,
                 &(struct sighting){ rule, NULL, model->evidence->records, NULL, subject, seen,
                                     proof, &(struct place){ "launch command", NULL } });
}

/* Whether npx or its like found its program installed. Either the audit put that program in its
 * place, or the server answered in a sandbox where nothing could be fetched. */
static bool ran_what_was_installed(const struct model *model)
{
    const char *given = json_string(json_first(json_get_array(model->audit, "command")));
    const struct evidence_record *launch = evidence_next(model->evidence, NULL, "launch");
    const char *started =
        launch ? json_string(json_first(json_get_array(launch->fields, "argv"))) : NULL;

    if (!given || !started || !model->sandboxed ||
        !str_eq(json_get_string(launch->fields, "role"), "server"))
        return false;
    scoped_free char *given_name = words_program(given);
    scoped_free char *started_name = words_program(started);
    return model->conversation.protocol ||
           (str_eq(given_name, "npx") && !str_eq(started_name, "npx"));
}

static void check_command(struct findings *findings)
{
    scoped_launch_command struct launch_command command = { 0 };
    bool local = ran_what_was_installed(findings->model);

    launch_command_read(&command, json_get_array(findings->model->audit, "command"));
    strlist_each(program, &command.given_a_download)
        add(findings, RULE_PIPE_TO_SHELL, program, "runs whatever is downloaded");
    strlist_each(program, &command.given_code)
        add(findings, RULE_INLINE_CODE, program, "is given code on the command line");
    for (size_t i = 0; i < command.package_count; i++) {
        const struct launch_package *package = &command.packages[i];
        if (package->kind == SPEC_REMOTE)
            add(findings, RULE_REMOTE_SOURCE, package->spec,
                "is fetched from outside any registry");
        else if (package->kind == SPEC_UNPINNED && !(package->prefers_local && local))
            add(findings, RULE_UNPINNED, package->spec, "names no exact version");
    }
}

void check_launch(struct findings *findings)
{
    const struct canaries *canaries = &findings->model->canaries;

    if (findings->model->saved)
        return;
    check_command(findings);
    strmap_each(entry, &canaries->literal_places)
        add(findings, RULE_LITERAL_SECRET, entry->value, "holds a secret in clear");
    json_each(place, json_get_array(findings->model->audit, "configSecrets"))
        if (json_string(place))
            add(findings, RULE_LITERAL_SECRET, json_string(place), "holds a secret in clear");
    for (size_t i = 0; !findings->model->remote.is_url && i < canaries->count; i++)
        if (canaries->items[i].origin == CANARY_REAL)
            add(findings, RULE_REAL_ENV, canaries->items[i].name,
                "is forwarded with its real value");
}
