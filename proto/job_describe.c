/* What the evidence log is told of a job. */
#include "proto/job_form.h"

#include "proto/given_url.h"

static void describe_url(const struct job *job, cJSON *object)
{
    scoped_given_url struct given_url url = { 0 };
    struct error malformed;

    (void)given_url_parse(job->url, &url, &malformed);
    json_put_string(object, "url", url.shown);
    json_put_bool(object, "credentials", job->headers.count + url.secrets.count > 0);
}

void job_describe(const struct job *job, cJSON *object)
{
    json_put_string(object, "target",
                    job->files[JOB_FILE_LISTING] >= 0 ? "listing"
                    : job->url                        ? "url"
                                                      : "command");
    if (job->url)
        describe_url(job, object);
    json_put_strings(object, "command", &job->command);
    json_put_bool(object, "sandboxed", job->sandboxed && !job->url);
    json_put_string(object, "probe", probe_mode_name(job->probe));
    json_put_string(object, "network", job_network_names[job->network]);
    scoped_strlist struct strlist named = { 0 };
    strlist_extend(&named, &job->allow_hosts);
    job_secret_hosts(job, NULL, &named);
    json_put_bool(object, "deep", job->deep);
    json_put_strings(object, "allowHosts", &named);
    if (job->min_coverage >= 0)
        json_put_int(object, "minCoverage", job->min_coverage);
    if (job->fail_on)
        json_put_string(object, "failOn", job->fail_on);
    if (job->config_secrets.count > 0)
        json_put_strings(object, "configSecrets", &job->config_secrets);
    json_put_int(object, "maxDepth", job->limits.depth);
}
