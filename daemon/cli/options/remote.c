/* Servers that are spoken to over HTTP. */
#include "daemon/cli/options/table.h"
#include "proto/base/alloc.h"
#include "proto/given_url.h"

static APPLY(set_url)
{
    if (options->job.url)
        return failure(err, EINVAL, "an audit has one URL; `batch` takes a list of them");
    options->job.url = xstrdup(value);
    return 0;
}

/* Whoever wrote the secret itself in place of VAR must not see it in the message. */
static APPLY(add_header)
{
    scoped_free char *name = xstrndup(value, strcspn(value, "="));
    const char *variable = value + strlen(name);

    if (!*variable || !job_header_name_is_valid(name))
        return failure(err, EINVAL, "give a header's name and a variable's, as HEADER=VAR");
    struct slice secret = slice_trim(slice_str(getenv(variable + 1)));
    if (secret.len == 0)
        return failure(err, ENOENT,
                       "the variable that is named for %.60s is not set here, or empty", name);
    strlist_add_owned(&options->job.headers,
                      xformat("%s: %.*s", name, (int)secret.len, (const char *)secret.at));
    return 0;
}

static APPLY(set_transport)
{
    for (enum job_transport transport = TRANSPORT_STDIO; transport <= TRANSPORT_SSE; transport++) {
        if (str_eq(value, job_transport_name(transport))) {
            options->job.transport = transport;
            return 0;
        }
    }
    return failure(err, EINVAL, "'%s' is not stdio, http or sse", value);
}

const struct option remote_options[] = {
    { "--url", "URL", FOR_TARGETS, set_url, 0, "a remote server" },
    { "--header-env", "HEADER=VAR", FOR_AUDITS, add_header, 0,
      "send the server a variable's value as a header" },
    { "--transport", "stdio|http|sse", FOR_AUDITS, set_transport, 0,
      "how to speak to the server (default: detect it)" },
    { "--max-requests", "N", FOR_AUDITS, set_limit, AT(job.limits.requests),
      "HTTP requests for one URL" },
    { 0 },
};

static bool has_launch_options(const struct options *options)
{
    const struct job *job = &options->job;

    return options->dir || options->session || options->replay || job->network != NETWORK_SINK ||
           options->mounts.count + job->settings.count + job->real_env.count + job->canaries.count +
                   job->secrets.count >
               0;
}

/* The options of a batch are meant for its commands. */
static void drop_launch_options(struct job *job)
{
    strlist_free(&job->settings);
    strlist_free(&job->real_env);
    strlist_free(&job->canaries);
    strlist_free(&job->secrets);
    job->network = NETWORK_SINK;
}

int remote_settle(struct options *options, struct error *err)
{
    struct job *job = &options->job;
    scoped_given_url struct given_url url = { 0 };

    if (job->command.count > 0 || options->listing)
        return failure(err, EINVAL, "give one target: --url, --listing or a command");
    if (options->batch.is_member)
        drop_launch_options(job);
    else if (has_launch_options(options))
        return failure(err, EINVAL,
                       "--url starts nothing, so it takes no folder, variable, secret or network "
                       "option; --header-env gives credentials");
    if (job_check_remote(job, err) < 0 || given_url_parse(job->url, &url, err) < 0)
        return pass_on(err);
    if (!options->probe_given)
        job->probe = job->headers.count + url.secrets.count > 0 ? PROBE_READONLY : PROBE_NONE;
    return 0;
}
