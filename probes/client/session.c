#include "probes/client/session.h"

#include "probes/client/handshake.h"
#include "probes/client/http/link.h"
#include "proto/base/clock.h"

#define MOST_FLOODS 3
#define PULSE_MS 1000

bool session_expired(struct client *client)
{
    if (clock_ms() < client->plan->deadline)
        return false;
    if (!client->given_up)
        client_shortfall(client, "audit",
                         client->plan->pass ? "its share of the time ran out (--timeout)"
                                            : "the time for the whole audit ran out (--timeout)");
    client->given_up = true;
    return true;
}

void session_settle(struct client *client, enum probe_settle how)
{
    if (client->transport)
        client->host->settle(client->host->context, how);
}

int64_t session_call_deadline(const struct client *client)
{
    return clock_ms() + client->plan->limits->call_ms;
}

/* Only the audit's very first start is mended: later ones must be set up as that one was. */
static int open_mending(struct client *client, struct error *err)
{
    const struct probe_host *host = client->host;
    bool may_mend = host->mend && client->era == ERA_UNKNOWN && client->plan->pass == 0;

    while (handshake_open(client, err) < 0) {
        if (!may_mend || client->floods > 0 || clock_ms() >= client->plan->deadline ||
            (client->link && client->link->denied))
            return pass_on(err);
        client_disconnect(client, STOP_NOW);
        if (!host->mend(host->context, err))
            return pass_on(err);
        client->era = ERA_UNKNOWN;
    }
    return 0;
}

static void start(struct client *client)
{
    bool again = client->era != ERA_UNKNOWN;
    enum phase resumed = client->log->phase;
    struct error err;

    client->log->phase = PHASE_START;
    if (open_mending(client, &err) == 0) {
        session_settle(client, SETTLE_CALL);
        client->log->phase = resumed;
        return;
    }
    if (!session_expired(client))
        client_shortfall(client, again ? "server restart" : "server start", err.text);
    client->given_up = true;
    client_disconnect(client, STOP_NOW);
}

bool session_ready(struct client *client)
{
    if (client->given_up || client->log->cut || session_expired(client))
        return false;
    if (client_connected(client))
        return true;

    client_disconnect(client, STOP_NOW);
    if (client->floods < MOST_FLOODS) {
        start(client);
    } else {
        evidence_gap(client->log, "server restart",
                     "the server kept flooding its output, so the audit ended early");
        client->given_up = true;
    }
    return !client->given_up;
}

/* Any answer will do, an error too. The modern era has no ping. */
static bool has_pulse(struct client *client)
{
    scoped_reply struct reply reply = { 0 };
    struct request request = {
        .method = client->era == ERA_MODERN ? "server/discover" : "ping",
        .deadline = clock_ms() + PULSE_MS,
        .aside = true,
    };
    client_request(client, request, &reply);
    return reply.outcome == OUTCOME_ANSWERED;
}

void session_recover(struct client *client, const struct reply *reply)
{
    if (reply->outcome == OUTCOME_ANSWERED)
        return;
    if (reply->mishap == MISHAP_FINAL) {
        client_shortfall(client, "audit", reply->problem);
        client->given_up = true;
        return;
    }
    /* In the modern era over HTTP, hanging up on the request has cancelled it. */
    if (reply->outcome == OUTCOME_TIMEOUT && !(client->link && client->era == ERA_MODERN)) {
        cJSON *params = json_new_object();
        json_put_int(params, "requestId", reply->id);
        json_put_string(params, "reason", "Request timed out");
        client_notify(client, "notifications/cancelled", params);
    }
    if (client_connected(client) &&
        (client->host->job->url || reply->outcome == OUTCOME_FAILED || has_pulse(client)))
        return;

    /* What the server set off before it died may still be at work. */
    if (reply->outcome == OUTCOME_CLOSED)
        session_settle(client, SETTLE_CALL);
    client_disconnect(client, STOP_NOW);
}

void session_end(struct client *client)
{
    const struct probe_host *host = client->host;
    enum probe_stop how = client->given_up ? STOP_NOW : STOP_GENTLY;

    if (client->tool_problem && !client->tool_answered)
        evidence_gap(client->log, "tools", "tools were called and none answered: %s",
                     client->tool_problem);
    if (client->link && client->revision) {
        client_hang_up(client, how);
        if (host->running(host->context))
            link_inspect(client->link, client->plan, client->log, client->revision);
    }
    client->log->phase = PHASE_SHUTDOWN;
    client_disconnect(client, how);
}
