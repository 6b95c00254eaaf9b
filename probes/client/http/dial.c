#include "probes/client/http/dial.h"

#include "probes/client/http/channel.h"
#include "probes/client/inbox.h"
#include "probes/timer.h"
#include "proto/base/alloc.h"

#define PORTS_IN_START_TIMEOUT 3

int64_t dial_within(const struct dial *dial, int64_t ms)
{
    return timer_earlier(clock_ms() + ms, dial->deadline);
}

/* A port that never answers must leave time for a launched server's others. */
static int64_t answer_deadline(const struct dial *dial)
{
    const struct client *client = dial->greeting.client;

    return client->link->launched && !client->link->path
               ? dial_within(dial, client->plan->limits->start_ms / PORTS_IN_START_TIMEOUT)
               : dial->deadline;
}

static void connect_as(struct dial *dial, bool sse)
{
    struct client *client = dial->greeting.client;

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

static bool give_up(struct dial *dial)
{
    const struct reply *reply = &dial->greeting.reply;

    free(dial->problem);
    dial->problem = reply_problem(reply, "--start-timeout");
    dial->hopeless = is_hopeless(reply) || reply->outcome == OUTCOME_TIMEOUT;
    if (reply->status == 401 || reply->status == 403)
        dial->greeting.client->link->denied = reply->status;
    return false;
}

/* A legacy server may leave discovery unanswered, so that gets only part of the time. */
static bool try_streamable(struct dial *dial, enum era era)
{
    struct greeting *greeting = &dial->greeting;
    const struct job_limits *limits = greeting->client->plan->limits;
    int64_t half = limits->start_ms / 2;

    connect_as(dial, false);
    if (era != ERA_LEGACY) {
        greeting->deadline = era == ERA_MODERN
                                 ? dial->deadline
                                 : dial_within(dial, timer_earlier(limits->call_ms, half));
        if (greeting_discover(greeting, 0))
            return true;
        if (era == ERA_MODERN || is_hopeless(&greeting->reply) ||
            !client_connected(greeting->client))
            return give_up(dial);
    }
    greeting->deadline = answer_deadline(dial);
    return greeting_initialize(greeting) || give_up(dial);
}

/* What the POST met with stays the reason, unless the GET shows more. */
static bool try_sse(struct dial *dial)
{
    struct greeting *greeting = &dial->greeting;
    struct client *client = greeting->client;
    scoped_free char *first = ptr_move(dial->problem);
    bool first_says_more = first && greeting->reply.status != 404 && greeting->reply.status != 405;

    connect_as(dial, true);
    client_await_opening(client, dial_within(dial, client->plan->limits->call_ms),
                         &greeting->reply);
    if (client->link->endpoint) {
        greeting->deadline = dial->deadline;
        return greeting_initialize(greeting) || give_up(dial);
    }
    (void)give_up(dial);
    client->link->sse = client->link->denied || !first;
    if (first_says_more && !client->link->denied) {
        free(dial->problem);
        dial->problem = ptr_move(first);
    }
    return false;
}

bool dial_endpoint(struct dial *dial, enum era era)
{
    struct client *client = dial->greeting.client;
    enum job_transport wanted = client->host->job->transport;

    if (client->revision)
        wanted = client->link->sse ? TRANSPORT_SSE : TRANSPORT_HTTP;
    client->link->denied = 0;
    free(ptr_move(dial->problem));
    if (wanted != TRANSPORT_SSE && try_streamable(dial, era))
        return true;
    if (wanted == TRANSPORT_SSE ||
        (wanted != TRANSPORT_HTTP && !dial->hopeless && !client->link->denied))
        if (try_sse(dial))
            return true;
    client_hang_up(client, STOP_GENTLY);
    return false;
}
