#include "probes/client/http/opening.h"

#include "probes/client/greeting.h"
#include "probes/client/http/channel.h"
#include "probes/client/inbox.h"
#include "proto/base/alloc.h"
#include "proto/base/clock.h"

#define PORT_POLL_MS 25
#define LISTEN_DELAY_MS 250

/* Once every port has been tried, another may open within this part of --start-timeout. */
#define WAITS_IN_START_TIMEOUT 12
#define PORTS_IN_START_TIMEOUT 3

struct opening {
    struct greeting greeting;
    int64_t deadline;
    char *problem; /* of the last attempt */
    bool hopeless; /* no other transport or path on this port would fare better */
};

bool opening_is_over_http(const struct client *client)
{
    const struct probe_host *host = client->host;

    return host->job->url || host->serves_http(host->context);
}

static int64_t within(const struct opening *opening, int64_t ms)
{
    int64_t until = clock_ms() + ms;
    return until < opening->deadline ? until : opening->deadline;
}

/* A port that never answers must leave time for a launched server's others. */
static int64_t answer_deadline(const struct opening *opening)
{
    const struct client *client = opening->greeting.client;

    return client->link->launched && !client->link->path
               ? within(opening, client->plan->limits->start_ms / PORTS_IN_START_TIMEOUT)
               : opening->deadline;
}

static void connect_as(struct opening *opening, bool sse)
{
    struct client *client = opening->greeting.client;

    client_hang_up(client, STOP_GENTLY);
    client->link->sse = sse;
    client_attach(client,
                  channel_open(client->link, client->host, client->plan, inbox_listener(client)));
}

static bool is_hopeless(const struct reply *reply)
{
    return reply->outcome == OUTCOME_OVERSIZED || reply->mishap == MISHAP_UNREACHED ||
           reply->mishap == MISHAP_FINAL;
}

static bool give_up(struct opening *opening)
{
    const struct reply *reply = &opening->greeting.reply;

    free(opening->problem);
    opening->problem = reply_problem(reply, "--start-timeout");
    opening->hopeless = is_hopeless(reply) || reply->outcome == OUTCOME_TIMEOUT;
    if (reply->status == 401 || reply->status == 403)
        opening->greeting.client->link->denied = reply->status;
    return false;
}

/* A legacy server may leave discovery unanswered, so that gets only part of the time. */
static bool try_streamable(struct opening *opening, enum era era)
{
    struct greeting *greeting = &opening->greeting;
    const struct job_limits *limits = greeting->client->plan->limits;
    int64_t half = limits->start_ms / 2;

    connect_as(opening, false);
    if (era != ERA_LEGACY) {
        greeting->deadline = era == ERA_MODERN
                                 ? opening->deadline
                                 : within(opening, limits->call_ms < half ? limits->call_ms : half);
        if (greeting_discover(greeting, 0))
            return true;
        if (era == ERA_MODERN || is_hopeless(&greeting->reply) ||
            !client_connected(greeting->client))
            return give_up(opening);
    }
    greeting->deadline = answer_deadline(opening);
    return greeting_initialize(greeting) || give_up(opening);
}

/* What the POST met with stays the reason, unless the GET shows more. */
static bool try_sse(struct opening *opening)
{
    struct greeting *greeting = &opening->greeting;
    struct client *client = greeting->client;
    scoped_free char *first = ptr_move(opening->problem);
    bool first_says_more = first && greeting->reply.status != 404 && greeting->reply.status != 405;

    connect_as(opening, true);
    client_await_opening(client, within(opening, client->plan->limits->call_ms), &greeting->reply);
    if (client->link->endpoint) {
        greeting->deadline = opening->deadline;
        return greeting_initialize(greeting) || give_up(opening);
    }
    (void)give_up(opening);
    client->link->sse = client->link->denied || !first;
    if (first_says_more && !client->link->denied) {
        free(opening->problem);
        opening->problem = ptr_move(first);
    }
    return false;
}

static bool try_endpoint(struct opening *opening, enum era era)
{
    struct client *client = opening->greeting.client;
    enum job_transport wanted = client->host->job->transport;

    if (client->revision)
        wanted = client->link->sse ? TRANSPORT_SSE : TRANSPORT_HTTP;
    client->link->denied = 0;
    free(ptr_move(opening->problem));
    if (wanted != TRANSPORT_SSE && try_streamable(opening, era))
        return true;
    if (wanted == TRANSPORT_SSE ||
        (wanted != TRANSPORT_HTTP && !opening->hopeless && !client->link->denied))
        if (try_sse(opening))
            return true;
    client_hang_up(client, STOP_GENTLY);
    return false;
}

/* What a search of a launched server's ports has come to. */
struct search {
    struct strlist tried, closed_origins;
    char *guarded; /* the first URL that asked for credentials */
    char *problem; /* the first that says more than "not here" */
};

/* The tracer reports a listen before the kernel has carried it out. */
static bool try_new_port(struct opening *opening, enum era era)
{
    if (try_endpoint(opening, era))
        return true;
    if (opening->greeting.reply.mishap != MISHAP_UNREACHED)
        return false;
    for (int64_t until = within(opening, LISTEN_DELAY_MS); clock_ms() < until;)
        client_run_loop(opening->greeting.client, until);
    return try_endpoint(opening, era);
}

static bool try_url(struct opening *opening, struct search *search, const char *url, enum era era)
{
    struct client *client = opening->greeting.client;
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
    if (try_new_port(opening, era)) {
        link->path = link->path ?: xstrdup(target->path);
        return true;
    }
    if (opening->hopeless)
        strlist_add(&search->closed_origins, origin);
    if (link->denied && !search->guarded)
        search->guarded = xstrdup(url);
    if (!search->problem && opening->greeting.reply.status != 404)
        search->problem = xformat("at %s, %s", target->path, opening->problem);
    return false;
}

static bool search_ports(struct opening *opening, struct search *search, enum era era)
{
    struct client *client = opening->greeting.client;
    const struct probe_host *host = client->host;
    int64_t until = opening->deadline;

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
                clock_ms() < opening->deadline && try_url(opening, search, url, era))
                return true;
        if (search->tried.count > tried)
            until = within(opening, client->plan->limits->start_ms / WAITS_IN_START_TIMEOUT);
    }
    return false;
}

static void explain_search(struct opening *opening, const struct search *search)
{
    const struct probe_host *host = opening->greeting.client->host;

    free(opening->problem);
    if (!host->running(host->context))
        opening->problem = xstrdup("the server exited");
    else if (search->tried.count == 0)
        opening->problem = xstrdup("the server listened on no TCP port in time (--start-timeout)");
    else
        opening->problem = xformat("no MCP endpoint was found on its port: %s",
                                   search->problem ?: "every path that was tried gave HTTP 404");
}

static int launch_and_search(struct opening *opening, enum era era, struct error *err)
{
    struct client *client = opening->greeting.client;
    struct search search = { 0 };

    if (client->host->launch(client->host->context, NULL, err) < 0)
        return failure_in(err, "the server could not be started");
    client->link->launched = client->serving = true;
    bool found = search_ports(opening, &search, era);
    /* Asked once more, so that the link ends up aimed at it. */
    if (!found && search.guarded && link_aim(client->link, client->host, search.guarded, err) == 0)
        found = try_endpoint(opening, era);
    else if (!found)
        explain_search(opening, &search);
    strlist_free(&search.tried);
    strlist_free(&search.closed_origins);
    free(search.guarded);
    free(search.problem);
    return found;
}

/* 1 with a session, 0 without one, or an error. */
static int attempt(struct opening *opening, enum era era, struct error *err)
{
    struct client *client = opening->greeting.client;
    const char *url = client->host->job->url;

    opening->deadline = clock_ms() + client->plan->limits->start_ms;
    if (opening->deadline > client->plan->deadline)
        opening->deadline = client->plan->deadline;
    if (!url)
        return launch_and_search(opening, era, err);
    if (!client->link->web && link_aim(client->link, client->host, url, err) < 0)
        return pass_on(err);
    return try_endpoint(opening, era);
}

int opening_run(struct client *client, struct error *err)
{
    struct opening opening = { .greeting.client = client };
    const struct probe_host *host = client->host;
    enum era era = client->plan->legacy_era ? ERA_LEGACY : client->era;

    if (!client->link)
        client->link = xcalloc(1, sizeof *client->link);
    int result = attempt(&opening, era, err);

    /* Discovery leaves some legacy servers dead, so they get a process that never saw it. */
    if (result == 0 && era == ERA_UNKNOWN && client->era != ERA_UNKNOWN &&
        !host->running(host->context)) {
        client_disconnect(client, STOP_NOW);
        result = attempt(&opening, ERA_LEGACY, err);
    }
    if (result == 0 && !client->revision && (client->link->denied || host->job->url))
        link_inspect(client->link, client->plan, client->log, NULL);
    if (result == 0)
        result = failure(err, EPROTO, "the handshake did not finish: %s", opening.problem);
    reply_free(&opening.greeting.reply);
    free(opening.problem);
    return result < 0 ? result : 0;
}
