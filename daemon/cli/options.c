#include "daemon/cli/options.h"

#include "daemon/common/quantity.h"
#include "proto/base/alloc.h"

static const struct {
    const char *name, *operand, *help;
} commands[] = {
    [COMMAND_AUDIT] = { "audit", "TARGET", "audit one server and print the report" },
    [COMMAND_SUBMIT] = { "submit", "TARGET", "queue an audit on a daemon and print its id" },
    [COMMAND_WAIT] = { "wait", "ID", "wait for a job, then print and exit as audit does" },
    [COMMAND_REPORT] = { "report", "ID", "print the report of a job that has ended" },
    [COMMAND_CANCEL] = { "cancel", "ID", "stop a job" },
    [COMMAND_JOBS] = { "jobs", "", "list your jobs on a daemon" },
    [COMMAND_STATUS] = { "status", "", "show a daemon's queue and workers" },
    [COMMAND_JUDGE] = { "judge", "DIR", "judge saved evidence again, starting nothing" },
    [COMMAND_DOCTOR] = { "doctor", "", "check what this host supports, and how to mend it" },
    [COMMAND_RULES] = { "rules", "", "list the rules" },
    [COMMAND_EXPLAIN] = { "explain", "RULE", "say what a rule means and what to do about it" },
};

#define FOR(command) (1U << COMMAND_##command)
#define FOR_TARGETS (FOR(AUDIT) | FOR(SUBMIT))
#define FOR_REPORTS (FOR(AUDIT) | FOR(WAIT) | FOR(REPORT) | FOR(JUDGE))
#define FOR_RULES (FOR(RULES) | FOR(EXPLAIN))
#define FOR_COMMANDS (~FOR(NONE))

struct option {
    const char *name, *value; /* `value` names it in the help; NULL if there is none */
    unsigned commands;
    int (*apply)(struct options *options, const struct option *option, const char *value,
                 struct error *err);
    size_t offset; /* of the member that a shared `apply` sets */
    const char *help;
};

#define APPLY(name)                                                                                \
    static int name(struct options *options, const struct option *option __attribute__((unused)),  \
                    const char *value __attribute__((unused)),                                     \
                    struct error *err __attribute__((unused)))
#define MEMBER_OF(type) ((type *)((char *)options + option->offset))

APPLY(set_true)
{
    *MEMBER_OF(bool) = true;
    return 0;
}

APPLY(set_false)
{
    *MEMBER_OF(bool) = false;
    return 0;
}

APPLY(set_text)
{
    if (!*value || *MEMBER_OF(const char *))
        return failure(err, EINVAL, *value ? "given twice" : "the value is empty");
    *MEMBER_OF(const char *) = value;
    return 0;
}

APPLY(add_text)
{
    strlist_add(MEMBER_OF(struct strlist), value);
    return 0;
}

APPLY(add_name)
{
    if (!*value)
        return failure(err, EINVAL, "the value is empty");
    strlist_add_once(MEMBER_OF(struct strlist), value);
    return 0;
}

APPLY(add_host)
{
    scoped_free char *host = job_host_as_written(value);
    strlist_add_once(&options->job.allow_hosts, host);
    return 0;
}

APPLY(set_coverage)
{
    size_t digits = strspn(value, "0123456789");
    long percent = strtol(value, NULL, 10);

    if (digits == 0 || percent > 100 || !str_in(value + digits, "", "%"))
        return failure(err, EINVAL, "'%s' is not a whole percentage, from 0 to 100", value);
    options->job.min_coverage = percent;
    return 0;
}

APPLY(add_secret)
{
    size_t name_len = strcspn(value, "@");

    /* Whoever wrote NAME=VALUE must not see the value in the message. */
    if (name_len == 0 || !value[name_len] || !value[name_len + 1] || strchr(value, '='))
        return failure(err, EINVAL, "give a variable's name and a host, as NAME@HOST");
    scoped_free char *secret = xstrndup(value, strlen(value) - str_ends(value, "."));
    (void)str_lower(secret + name_len);
    strlist_add_once(&options->job.secrets, secret);
    return 0;
}

APPLY(set_network)
{
    if (!str_in(value, "sink", "live"))
        return failure(err, EINVAL, "'%s' is not sink or live", value);
    options->job.network = str_eq(value, "live") ? NETWORK_LIVE : NETWORK_SINK;
    return 0;
}

APPLY(add_variable)
{
    if (strchr(value, '=')) {
        strlist_add_once(&options->job.settings, value);
        return 0;
    }
    const char *real = getenv(value);
    if (!real)
        return failure(err, ENOENT, "the variable '%s' is not set here", value);
    scoped_free char *entry = xformat("%s=%s", value, real);
    strlist_add_once(&options->job.real_env, entry);
    return 0;
}

APPLY(set_format)
{
    options->markdown = str_eq(value, "markdown") && FOR_RULES & 1U << options->command;
    if (value && !options->markdown && !str_in(value, "text", "json"))
        return failure(err, EINVAL, "'%s' is not text or json", value);
    options->format = str_eq(value, "text") ? REPORT_TEXT : REPORT_JSON;
    return 0;
}

APPLY(set_probe)
{
    for (enum probe_mode mode = PROBE_NONE; mode <= PROBE_ALL; mode++) {
        if (str_eq(value, probe_mode_name(mode))) {
            options->job.probe = mode;
            options->probe_given = true;
            return 0;
        }
    }
    return failure(err, EINVAL, "'%s' is not none, readonly or all", value);
}

static const struct job_limit *limit_of(const struct option *option)
{
    const struct job_limit *limit = job_limit_table;
    while (limit->name && offsetof(struct options, job.limits) + limit->offset != option->offset)
        limit++;
    return limit;
}

static enum unit unit_of(const struct option *option)
{
    return str_eq(option->value, "SECONDS") ? UNIT_MILLISECONDS
           : str_eq(option->value, "SIZE")  ? UNIT_BYTES
                                            : UNIT_COUNT;
}

APPLY(set_limit)
{
    const struct job_limit *limit = limit_of(option);
    return quantity_parse(value, unit_of(option), limit->least, limit->most, MEMBER_OF(int64_t),
                          err);
}

#define AT(member) offsetof(struct options, member)
#define LIMIT(member) FOR_TARGETS, set_limit, AT(job.limits.member)

static const struct option table[] = {
    { "--command", "CMD", FOR_TARGETS, set_text, AT(program), "the server's command" },
    { "--arg", "ARG", FOR_TARGETS, add_text, AT(arguments), "an argument of --command" },
    { "--listing", "FILE", FOR_TARGETS, set_text, AT(listing),
      "saved definitions, or - for stdin; starts nothing" },
    { "--json", NULL, FOR_COMMANDS, set_format, 0, "the same as --format json" },
    { "--format", "text|json", FOR_COMMANDS, set_format, 0, "how to print (default text)" },
    { "--output", "FILE", FOR_REPORTS, set_text, AT(output), "write the report to FILE" },
    { "--probe", "none|readonly|all", FOR_TARGETS, set_probe, 0,
      "tools to call (default all; readonly if live or no sandbox)" },
    { "--deep", NULL, FOR_TARGETS, set_true, AT(job.deep),
      "add the launches that wake delayed behaviour" },
    { "--sandbox", NULL, FOR_TARGETS, set_true, AT(job.sandboxed), "use the sandbox (default)" },
    { "--no-sandbox", NULL, FOR(AUDIT), set_false, AT(job.sandboxed),
      "run the server on this host, with your rights" },
    { "--dir", "DIR", FOR_TARGETS, set_text, AT(dir), "the project folder" },
    { "--mount", "PATH", FOR_TARGETS, add_name, AT(mounts), "one more read-only path" },
    { "--no-cache", NULL, FOR_TARGETS, set_true, AT(no_cache),
      "neither use nor keep downloaded packages" },
    { "--env", "NAME[=VALUE]", FOR_TARGETS, add_variable, 0,
      "forward a real value, or set a plain one" },
    { "--canary", "NAME", FOR_TARGETS, add_name, AT(job.canaries),
      "plant a fake secret that the server asks for" },
    { "--allow-host", "HOST", FOR_TARGETS | FOR(JUDGE), add_host, 0,
      "declare a host and its subdomains" },
    { "--network", "sink|live", FOR_TARGETS, set_network, 0,
      "live forwards to the hosts you name (default sink)" },
    { "--secret", "NAME@HOST", FOR_TARGETS, add_secret, 0,
      "a real token for HOST that the server never holds" },
    { "--ca-file", "FILE", FOR_TARGETS, set_text, AT(ca_file), "more certificates to trust" },
    { "--sandbox-session", "FILE", FOR(AUDIT), set_text, AT(session),
      "record the server's HTTP round trips in FILE" },
    { "--sandbox-replay", "FILE", FOR_TARGETS, set_text, AT(replay),
      "answer its HTTP requests from FILE" },
    { "--baseline", "FILE", FOR_TARGETS | FOR(JUDGE), set_text, AT(baseline),
      "compare the definitions with FILE, or create it" },
    { "--update-baseline", NULL, FOR(AUDIT) | FOR(JUDGE), set_true, AT(update_baseline),
      "write the baseline anew instead of comparing" },
    { "--policy", "FILE", FOR_TARGETS | FOR(JUDGE), set_text, AT(policy),
      "your own arguments for tools, hosts and least coverage" },
    { "--min-coverage", "PERCENT", FOR_TARGETS | FOR(JUDGE), set_coverage, 0,
      "the share of tools that must succeed (default 0)" },
    { "--evidence", "DIR", FOR(AUDIT), set_text, AT(evidence),
      "keep the event log, the capture and its keys" },
    { "--start-timeout", "SECONDS", LIMIT(start_ms), "for the server to start" },
    { "--call-timeout", "SECONDS", LIMIT(call_ms), "for one call" },
    { "--install-timeout", "SECONDS", LIMIT(install_ms), "for installing packages" },
    { "--timeout", "SECONDS", LIMIT(total_ms), "for the audit" },
    { "--max-message", "SIZE", LIMIT(message_bytes), "one MCP message" },
    { "--max-depth", "N", LIMIT(depth), "nesting in a message" },
    { "--max-items", "N", LIMIT(list_items), "items in a list" },
    { "--max-pages", "N", LIMIT(pages), "pages of a list" },
    { "--max-memory", "SIZE", LIMIT(memory_bytes), "the server's memory" },
    { "--max-processes", "N", LIMIT(processes), "its processes and threads" },
    { "--max-scratch", "SIZE", LIMIT(scratch_bytes), "what it may write" },
    { "--max-evidence", "SIZE", LIMIT(evidence_bytes), "the evidence log" },
    { "--socket", "PATH", FOR_COMMANDS, set_text, AT(socket),
      "the daemon's socket (or MCPASSAY_SOCKET)" },
    { "--help", NULL, ~0U, set_true, AT(help), "show this help" },
    { "--version", NULL, ~0U, set_true, AT(version), "show the version" },
};

const char *command_name(enum command command)
{
    return commands[command].name;
}

static const struct option *find_option(const char *name)
{
    for (size_t i = 0; i < ARRAY_LEN(table); i++)
        if (str_eq(table[i].name, str_eq(name, "-h") ? "--help" : name))
            return &table[i];
    return NULL;
}

/* Leaves `*at` on the last word that it used. Names are never abbreviated, so that a new option
 * can't break a script. */
static int take_option(struct options *options, char *const **at, bool *used, struct error *err)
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
    used[option - table] = true;
    return option->apply(options, option, value, err) < 0 ? failure_in(err, "%s", name) : 0;
}

static bool takes(const struct options *options, const char *operand)
{
    return str_eq(commands[options->command].operand, operand);
}

static int take_word(struct options *options, const char *word, struct error *err)
{
    if (options->command == COMMAND_NONE) {
        for (enum command i = COMMAND_AUDIT; i < ARRAY_LEN(commands); i++)
            if (str_eq(word, commands[i].name))
                options->command = i;
        options->help |= str_eq(word, "help");
        return options->command || str_eq(word, "help")
                   ? 0
                   : failure(err, EINVAL, "unknown command '%s'", word);
    }
    if (takes(options, "") || takes(options, "TARGET") || options->id)
        return failure(err, EINVAL, "unexpected argument '%s'%s", word,
                       takes(options, "TARGET") ? ": put -- before the server's command" : "");
    options->id = word;
    return 0;
}

static int settle_target(struct options *options, struct error *err)
{
    struct job *job = &options->job;
    if (options->program && job->command.count > 0)
        return failure(err, EINVAL, "give the server's command after -- or by --command, not both");
    if (!options->program && options->arguments.count > 0)
        return failure(err, EINVAL, "--arg needs --command");
    if (options->program) {
        strlist_add(&job->command, options->program);
        strlist_extend(&job->command, &options->arguments);
    }
    if (options->listing && (job->command.count > 0 || options->dir || options->mounts.count > 0))
        return failure(err, EINVAL, "--listing starts nothing, so it takes no command or folder");
    if (options->listing)
        return 0;
    if (job->command.count == 0 || !job->command.items[0][0])
        return failure(err, EINVAL, "no server to audit: give its command after --");
    if (!job->sandboxed && options->socket)
        return failure(err, EINVAL, "--no-sandbox never goes to a daemon, so it takes no --socket");
    if (!job->sandboxed && !options->probe_given)
        job->probe = PROBE_READONLY;
    return 0;
}

static int settle(struct options *options, const bool *used, struct error *err)
{
    if (options->command == COMMAND_NONE)
        return failure(err, EINVAL, "no command given");
    const char *name = command_name(options->command);
    for (size_t i = 0; i < ARRAY_LEN(table); i++)
        if (used[i] && !(table[i].commands & 1U << options->command))
            return failure(err, EINVAL, "%s is not an option of %s", table[i].name, name);
    if (takes(options, "ID") && !options->id)
        return failure(err, EINVAL, "%s needs a job's id", name);
    if (takes(options, "RULE") && !options->id)
        return failure(err, EINVAL, "%s needs a rule, such as launch/unpinned", name);
    if (takes(options, "DIR") && !options->id)
        return failure(err, EINVAL, "%s needs the folder that --evidence wrote", name);
    return takes(options, "TARGET") ? settle_target(options, err) : 0;
}

int options_parse(char *const *argv, struct options *ret, struct error *err)
{
    *ret = (struct options){ 0 };
    job_init(&ret->job);
    bool used[ARRAY_LEN(table)] = { 0 };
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
            result = take_option(ret, &at, used, err);
        if (result < 0)
            return result;
    }
    return ret->help || ret->version ? 0 : settle(ret, used, err);
}

void options_free(struct options *options)
{
    strlist_free(&options->mounts);
    strlist_free(&options->arguments);
    job_free(&options->job);
}

static void add_help_row(struct buf *out, const char *name, const char *value, const char *help)
{
    scoped_free char *left = xformat("%s %s", name, value ? value : "");
    buf_printf(out, "  %-27s%s", left, help);
}

static void add_option_help(struct buf *out, const struct option *option)
{
    add_help_row(out, option->name, option->value, option->help);
    if (option->apply == set_limit) {
        scoped_free char *usual = quantity_text(limit_of(option)->usual, unit_of(option));
        buf_printf(out, " (default %s)", usual);
    }
    buf_add_char(out, '\n');
}

void options_help(struct buf *out, enum command command)
{
    if (command != COMMAND_NONE) {
        buf_printf(out, "Usage: mcpassay %s [OPTIONS] %s\n  %s\n", commands[command].name,
                   commands[command].operand, commands[command].help);
    } else {
        buf_add_str(out, "Usage: mcpassay COMMAND [OPTIONS]\n"
                         "Runs an MCP server in a sandbox, and reports what it does.\n\n"
                         "Commands:\n");
        for (size_t i = COMMAND_AUDIT; i < ARRAY_LEN(commands); i++) {
            add_help_row(out, commands[i].name, commands[i].operand, commands[i].help);
            buf_add_char(out, '\n');
        }
        command = COMMAND_AUDIT;
    }
    if (FOR_TARGETS & 1U << command)
        buf_add_str(
            out, "\nTARGET is -- CMD [ARG]..., --command CMD [--arg ARG]... or --listing FILE\n");
    buf_printf(out, "\nOptions of %s:\n", commands[command].name);
    for (size_t i = 0; i < ARRAY_LEN(table); i++)
        if (table[i].commands & 1U << command)
            add_option_help(out, &table[i]);
    if (FOR_RULES & 1U << command)
        buf_add_str(out, "\n--format also takes markdown.\n");
    if (FOR_REPORTS & 1U << command)
        buf_add_str(out, "\nExit status: 0 pass, 2 fail, 1 incomplete or wrong input.\n");
}
