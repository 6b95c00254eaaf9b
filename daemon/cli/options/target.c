/* What is audited, and what it is given. */
#include "daemon/cli/options/table.h"
#include "proto/base/alloc.h"

static APPLY(add_host)
{
    scoped_free char *host = job_host_as_written(value);
    strlist_add_once(&options->job.allow_hosts, host);
    return 0;
}

static APPLY(add_secret)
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

static APPLY(set_network)
{
    if (!str_in(value, "sink", "live"))
        return failure(err, EINVAL, "'%s' is not sink or live", value);
    options->job.network = str_eq(value, "live") ? NETWORK_LIVE : NETWORK_SINK;
    return 0;
}

static APPLY(add_variable)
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

static APPLY(set_probe)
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

const struct option target_options[] = {
    { "--command", "CMD", FOR_TARGETS, set_text, AT(program), "the server's command" },
    { "--arg", "ARG", FOR_TARGETS, add_text, AT(arguments), "an argument of --command" },
    { "--listing", "FILE", FOR_TARGETS, set_text, AT(listing),
      "saved definitions, or - for stdin; starts nothing" },
    { "--probe", "none|readonly|all", FOR_AUDITS, set_probe, 0,
      "tools to call (default all in the sandbox, else fewer)" },
    { "--deep", NULL, FOR_AUDITS, set_true, AT(job.deep),
      "add the launches that wake delayed behaviour" },
    { "--sandbox", NULL, FOR_AUDITS, set_true, AT(job.sandboxed), "use the sandbox (default)" },
    { "--no-sandbox", NULL, FOR(AUDIT) | FOR(BATCH), set_false, AT(job.sandboxed),
      "run the server on this host, with your rights" },
    { "--dir", "DIR", FOR_AUDITS, set_text, AT(dir), "the project folder" },
    { "--mount", "PATH", FOR_AUDITS, add_name, AT(mounts), "one more read-only path" },
    { "--no-cache", NULL, FOR_AUDITS, set_true, AT(no_cache),
      "neither use nor keep downloaded packages" },
    { "--env", "NAME[=VALUE]", FOR_AUDITS, add_variable, 0,
      "forward a real value, or set a plain one" },
    { "--canary", "NAME", FOR_AUDITS, add_name, AT(job.canaries),
      "plant a fake secret that the server asks for" },
    { "--allow-host", "HOST", FOR_AUDITS | FOR(JUDGE), add_host, 0,
      "declare a host and its subdomains" },
    { "--network", "sink|live", FOR_AUDITS, set_network, 0,
      "live forwards to the hosts you name (default sink)" },
    { "--secret", "NAME@HOST", FOR_AUDITS, add_secret, 0,
      "a real token for HOST that the server never holds" },
    { "--ca-file", "FILE", FOR_AUDITS, set_text, AT(ca_file), "more certificates to trust" },
    { "--sandbox-session", "FILE", FOR(AUDIT), set_text, AT(session),
      "record the server's HTTP round trips in FILE" },
    { "--sandbox-replay", "FILE", FOR_TARGETS, set_text, AT(replay),
      "answer its HTTP requests from FILE" },
    { 0 },
};

int target_settle(struct options *options, struct error *err)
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
    if (job->url)
        return remote_settle(options, err);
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
    return job_check_remote(job, err);
}
