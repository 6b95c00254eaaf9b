#include "daemon/cli/options.h"

#include "daemon/cli/options/table.h"
#include "proto/base/alloc.h"

const struct command_row commands[COMMAND_COUNT] = {
    [COMMAND_AUDIT] = { "audit", "TARGET", "audit one server and print the report" },
    [COMMAND_BATCH] = { "batch", "FILE...", "audit every server in configs, manifests or lists" },
    [COMMAND_MERGE] = { "merge", "DIR...", "make one batch report from the folders of shards" },
    [COMMAND_SUBMIT] = { "submit", "TARGET", "queue an audit on a daemon and print its id" },
    [COMMAND_WAIT] = { "wait", "ID", "wait for a job, then print and exit as audit does" },
    [COMMAND_REPORT] = { "report", "ID", "print the report of a job that has ended" },
    [COMMAND_CANCEL] = { "cancel", "ID", "stop a job" },
    [COMMAND_EVIDENCE] = { "evidence", "ID DIR", "save the evidence of a job that has ended" },
    [COMMAND_JOBS] = { "jobs", "", "list your jobs on a daemon" },
    [COMMAND_STATUS] = { "status", "", "show a daemon's queue and workers" },
    [COMMAND_JUDGE] = { "judge", "DIR", "judge saved evidence again, starting nothing" },
    [COMMAND_DOCTOR] = { "doctor", "", "check what this host supports, and how to mend it" },
    [COMMAND_RULES] = { "rules", "", "list the rules" },
    [COMMAND_EXPLAIN] = { "explain", "RULE", "say what a rule means and what to do about it" },
    [COMMAND_DASHBOARD] = { "dashboard", "", "start, watch and compare audits in a browser" },
};

static const struct option general_options[] = {
    { "--help", NULL, ~0U, set_true, AT(help), "show this help" },
    { "--version", NULL, ~0U, set_true, AT(version), "show the version" },
    { 0 },
};

const struct option *const option_groups[] = {
    target_options, remote_options,    batch_options,   report_options, limit_options,
    daemon_options, dashboard_options, general_options, NULL,
};

const char *command_name(enum command command)
{
    return commands[command].name;
}

static const struct option *find_option(const char *name)
{
    each_option(option)
        if (str_eq(option->name, str_eq(name, "-h") ? "--help" : name))
            return option;
    return NULL;
}

/* Leaves `*at` on the last word that it used. Names are never abbreviated, so that a new option
 * can't break a script. */
static int take_option(struct options *options, char *const **at, struct strlist *used,
                       struct error *err)
{
    const char *word = **at, *equals = strchr(word, '=');
    scoped_free char *name = xstrndup(word, strcspn(word, "="));
    const struct option *option = find_option(name);
    if (!option)
        return failure(err, EINVAL, "unknown option %s", name);
    const char *value = equals ? equals + 1 : NULL;
    if (value && !option->value)
        return failure(err, EINVAL, "%s takes no value", name);
    if (!value && option->value) {
        value = (*at)[1];
        /* Only a server's own argument may look like an option. */
        if (!value || (option->apply != add_text && str_starts(value, "--")))
            return failure(err, EINVAL, "%s needs a value: %s", name, option->value);
        ++*at;
    }
    strlist_add_once(used, option->name);
    return option->apply(options, option, value, err) < 0 ? failure_in(err, "%s", name) : 0;
}

static bool takes(const struct options *options, const char *operand)
{
    return str_eq(commands[options->command].operand, operand);
}

static int take_word(struct options *options, const char *word, struct error *err)
{
    if (options->command == COMMAND_NONE) {
        for (enum command i = COMMAND_AUDIT; i < COMMAND_COUNT; i++)
            if (str_eq(word, commands[i].name))
                options->command = i;
        options->help |= str_eq(word, "help");
        return options->command || str_eq(word, "help")
                   ? 0
                   : failure(err, EINVAL, "unknown command '%s'", word);
    }
    if (str_ends(commands[options->command].operand, "...")) {
        strlist_add(&options->operands, word);
        return 0;
    }
    if (takes(options, "ID DIR") && options->id && !options->evidence && *word) {
        options->evidence = word;
        return 0;
    }
    if (takes(options, "") || takes(options, "TARGET") || options->id)
        return failure(err, EINVAL, "unexpected argument '%s'%s", word,
                       takes(options, "TARGET") ? ": put -- before the server's command" : "");
    options->id = word;
    return 0;
}

static int settle(struct options *options, const struct strlist *used, struct error *err)
{
    if (options->command == COMMAND_NONE)
        return failure(err, EINVAL, "no command given");
    const char *name = command_name(options->command);
    strlist_each(option, used)
        if (!(find_option(option)->commands & 1U << options->command))
            return failure(err, EINVAL, "%s is not an option of %s", option, name);
    if (takes(options, "ID") && !options->id)
        return failure(err, EINVAL, "%s needs a job's id", name);
    if (takes(options, "ID DIR") && !options->evidence)
        return failure(err, EINVAL, "%s needs a job's id and a folder", name);
    if (takes(options, "RULE") && !options->id)
        return failure(err, EINVAL, "%s needs a rule, such as launch/unpinned", name);
    if (takes(options, "DIR") && !options->id)
        return failure(err, EINVAL, "%s needs the folder that --evidence wrote", name);
    if (report_settle(options, err) < 0)
        return pass_on(err);
    return takes(options, "TARGET") ? target_settle(options, err) : 0;
}

int options_parse(char *const *argv, struct options *ret, struct error *err)
{
    *ret = (struct options){ 0 };
    job_init(&ret->job);
    ret->daemon.reconnect_ms = USUAL_RECONNECT_MS;
    scoped_strlist struct strlist used = { 0 };
    bool after_dashes = false;
    for (char *const *at = argv; *at; at++) {
        int result = 0;
        if (after_dashes && takes(ret, "TARGET"))
            strlist_add(&ret->job.command, *at);
        else if (after_dashes || **at != '-')
            result = take_word(ret, *at, err);
        else if (str_eq(*at, "--"))
            after_dashes = true;
        else
            result = take_option(ret, &at, &used, err);
        if (result < 0)
            return result;
    }
    return ret->help || ret->version ? 0 : settle(ret, &used, err);
}

void options_free(struct options *options)
{
    json_drop(&options->report.policy);
    strlist_free(&options->operands);
    strlist_free(&options->mounts);
    strlist_free(&options->arguments);
    job_free(&options->job);
}
