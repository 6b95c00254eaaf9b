/* Which URLs, headers and transports a job may have. No message quotes a URL or a header's value.
 */
#include "proto/base/alloc.h"
#include "proto/base/strmap.h"
#include "proto/given_url.h"
#include "proto/job.h"

#define MAX_HEADER_BYTES (16 * KIB)

bool job_header_name_is_valid(const char *name)
{
    static const char token[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
                                "!#$%&'*+-.^_`|~";

    return *name && !name[strspn(name, token)];
}

static int check_header(const char *header, struct strmap *names, struct error *err)
{
    scoped_free char *name = xstrndup(header, strcspn(header, ":"));
    scoped_free char *lower = str_lower(xstrdup(name));
    const char *value = header + strlen(name);

    if (!*value || !job_header_name_is_valid(name))
        return failure(err, EINVAL, "a header lacks a valid name");
    if (str_in(lower, "content-length", "transfer-encoding", "connection", "upgrade", "host",
               "mcp-session-id", "mcp-protocol-version"))
        return failure(err, EINVAL, "the header %s is the audit's own to set", name);
    if (!strmap_add(names, lower))
        return failure(err, EINVAL, "the header %.60s is given twice", name);
    for (const char *c = value; *c; c++)
        if (((unsigned char)*c < ' ' && *c != '\t') || *c == 0x7f)
            return failure(err, EINVAL, "the value of the header %.60s holds a control character",
                           name);
    if (strlen(value) > MAX_HEADER_BYTES)
        return failure(err, E2BIG, "the value of the header %.60s is over 16 KiB", name);
    return 0;
}

static int check_url(const struct job *job, const struct strmap *headers, struct error *err)
{
    scoped_given_url struct given_url url = { 0 };

    if (job->files[JOB_FILE_LISTING] >= 0 || job->files[JOB_FILE_EVIDENCE] >= 0)
        return failure(err, EINVAL, "the job has both a saved file to judge and a URL");
    if (job->transport == TRANSPORT_STDIO)
        return failure(err, EINVAL, "a URL can't be spoken to on stdio");
    if (job->network != NETWORK_SINK)
        return failure(err, EINVAL, "only the sandbox has a live or replayed network");
    if (given_url_parse(job->url, &url, err) < 0)
        return pass_on(err);
    if (url.basic && strmap_has(headers, "authorization"))
        return failure(err, EINVAL,
                       "give a password in the URL or an Authorization header, not both");
    return 0;
}

int job_check_remote(const struct job *job, struct error *err)
{
    scoped_strmap struct strmap names = { 0 };

    strlist_each(header, &job->headers)
        if (check_header(header, &names, err) < 0)
            return pass_on(err);
    if (job->url)
        return check_url(job, &names, err);
    if (!job->sandboxed && job->transport > TRANSPORT_STDIO)
        return failure(err, EINVAL,
                       "a server's port is found only in the sandbox; without it, start the server "
                       "yourself and give --url");
    return 0;
}
