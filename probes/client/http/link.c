#include "probes/client/http/link.h"

#include "probes/client/identity.h"
#include "probes/http/contact.h"
#include "probes/remote/remote.h"
#include "proto/base/alloc.h"

int link_aim(struct link *link, const struct probe_host *host, const char *url, struct error *err)
{
    const struct job *job = host->job;
    struct web_setup setup = {
        .loop = host->loop,
        .url = url,
        .headers = &job->headers,
        .reachable = &job->reachable,
        .upstream = &job->upstream,
        .budget = job->url ? job->limits.requests : INT64_MAX,
        .open_socket = host->open_socket,
        .context = host->context,
    };

    link->loop = host->loop;
    link->deep = job->deep;
    web_close(ptr_move(link->web));
    return web_open(&setup, &link->web, err);
}

void link_inspect(struct link *link, const struct probe_plan *plan, struct evidence_log *log,
                  const char *revision)
{
    struct contact contact = {
        .web = link->web,
        .loop = link->loop,
        .log = log,
        .limits = plan->limits,
        .deadline = plan->deadline,
        .launched = link->launched,
        .sse = link->sse,
        .modern = str_eq(revision, MODERN_REVISION),
        .deep = link->deep,
        .denied = link->denied,
        .revision = revision,
        .session = link->session,
        .endpoint = link->endpoint,
    };

    if (link->inspected || !link->reached || plan->pass > 0)
        return;
    link->inspected = true;
    remote_check(&contact);
}

void link_free(struct link *link)
{
    if (!link)
        return;
    web_close(link->web);
    free(link->path);
    free(link->session);
    free(link->endpoint);
    free(link);
}
