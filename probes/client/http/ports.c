#include "probes/client/http/ports.h"

#include "probes/client/http/link.h"
#include "proto/base/alloc.h"
#include "proto/base/clock.h"

#define PORT_POLL_MS 25
#define LISTEN_DELAY_MS 250
/* Once every port has been tried, another may open within this part of --start-timeout. */
#define WAITS_IN_START_TIMEOUT 12

/* What a search of a launched server's ports has come to. */
struct search {
    struct strlist tried, closed_origins;
    char *guarded; /* the first URL that asked for credentials */
    char *problem; /* the first that says more than "not here" */
};

/* The tracer reports a listen before the kernel has carried it out. */
static bool try_new_port(struct dial *dial, enum era era)
{
    if (dial_endpoint(dial, era))
        return true;
    if (dial->greeting.reply.mishap != MISHAP_UNREACHED)
        return false;
    for (int64_t until = dial_within(dial, LISTEN_DELAY_MS); clock_ms() < until;)
        client_run_loop(dial->greeting.client, until);
    return dial_endpoint(dial, era);
}

static bool try_url(struct dial *dial, struct search *search, const char *url, enum era era)
{
    struct client *client = dial->greeting.client;
    struct link *link = client->link;
    struct error err;

    strlist_add(&search->tried, url);
    if (link_aim(link, client->host, url, &err) < 0)
        return false;
    const struct url *target = web_target(link->web);
    scoped_free char *origin = url_origin(target);
    if (strlist_has(&search->closed_origins, origin) ||
        (link->path && !str_eq(link->path, target->path)))
        return false;
    if (try_new_port(dial, era)) {
        link->path = link->path ?: xstrdup(target->path);
        return true;
    }
    if (dial->hopeless)
        strlist_add(&search->closed_origins, origin);
    if (link->denied && !search->guarded)
        search->guarded = xstrdup(url);
    if (!search->problem && dial->greeting.reply.status != 404)
        search->problem = xformat("at %s, %s", target->path, dial->problem);
    return false;
}

static bool search_ports(struct dial *dial, struct search *search, enum era era)
{
    struct client *client = dial->greeting.client;
    const struct probe_host *host = client->host;
    int64_t until = dial->deadline;

    while (host->running(host->context) && clock_ms() < until && !search->guarded) {
        scoped_strlist struct strlist urls = { 0 };
        size_t tried = search->tried.count;

        client_run_loop(client, clock_ms() + PORT_POLL_MS);
        host->guess_urls(host->context, &urls);
        if (urls.count > tried) {
            /* It may be about to print its path. */
            host->settle(host->context, SETTLE_CALL);
            strlist_free(&urls);
            host->guess_urls(host->context, &urls);
        }
        strlist_each(url, &urls)
            if (!strlist_has(&search->tried, url) && host->running(host->context) &&
                clock_ms() < dial->deadline && try_url(dial, search, url, era))
                return true;
        if (search->tried.count > tried)
            until = dial_within(dial, client->plan->limits->start_ms / WAITS_IN_START_TIMEOUT);
    }
    return false;
}

static void explain_search(struct dial *dial, const struct search *search)
{
    const struct probe_host *host = dial->greeting.client->host;

    free(dial->problem);
    if (!host->running(host->context))
        dial->problem = xstrdup("the server exited");
    else if (search->tried.count == 0)
        dial->problem = xstrdup("the server listened on no TCP port in time (--start-timeout)");
    else
        dial->problem = xformat("no MCP endpoint was found on its port: %s",
                                search->problem ?: "every path that was tried gave HTTP 404");
}

int ports_launch_and_search(struct dial *dial, enum era era, struct error *err)
{
    struct client *client = dial->greeting.client;
    struct search search = { 0 };

    if (client->host->launch(client->host->context, NULL, err) < 0)
        return failure_in(err, "the server could not be started");
    client->link->launched = client->serving = true;
    bool found = search_ports(dial, &search, era);
    /* Asked once more, so that the link ends up aimed at it. */
    if (!found && search.guarded && link_aim(client->link, client->host, search.guarded, err) == 0)
        found = dial_endpoint(dial, era);
    else if (!found)
        explain_search(dial, &search);
    strlist_free(&search.tried);
    strlist_free(&search.closed_origins);
    free(search.guarded);
    free(search.problem);
    return found;
}
