#include "probes/client/handshake.h"

#include "probes/client/greeting.h"
#include "probes/client/http/opening.h"
#include "proto/base/alloc.h"
#include "proto/base/clock.h"

/* Counted from when the server has read the request, so a slow start is not taken for silence. */
#define DISCOVERY_PATIENCE_MS 2000

static int launch(struct greeting *shake, struct error *err)
{
    if (client_connect(shake->client, err) < 0)
        return failure_in(err, "the server could not be started");
    shake->deadline = clock_ms() + shake->client->plan->limits->start_ms;
    return 0;
}

static int unfinished(const struct greeting *shake, struct error *err)
{
    scoped_free char *problem = reply_problem(&shake->reply, "--start-timeout");
    return failure(err, EPROTO, "the handshake did not finish: %s", problem);
}

/* Discovery leaves some legacy servers dead or deaf, so they get a process that never saw it. */
static int initialize_afresh(struct greeting *shake, struct error *err)
{
    client_disconnect(shake->client, STOP_GENTLY);
    if (clock_ms() >= shake->client->plan->deadline)
        return unfinished(shake, err);
    if (launch(shake, err) < 0)
        return -err->code;
    if (greeting_initialize(shake))
        return 0;
    if (shake->reply.outcome != OUTCOME_ANSWERED)
        return unfinished(shake, err);

    /* A refusal may come from a modern server that was only slow to answer the first time. */
    int refusal = unfinished(shake, err);
    return greeting_discover(shake, 0) ? 0 : refusal;
}

static int detect_era(struct greeting *shake, struct error *err)
{
    if (greeting_discover(shake, DISCOVERY_PATIENCE_MS))
        return 0;
    if (shake->reply.outcome == OUTCOME_ANSWERED) {
        if (greeting_initialize(shake))
            return 0;
        if (shake->reply.outcome != OUTCOME_CLOSED)
            return unfinished(shake, err);
    } else if (shake->reply.outcome == OUTCOME_OVERSIZED || !shake->reply.delivered) {
        /* Our request was not the cause, so another would fare no better. */
        return unfinished(shake, err);
    }
    return initialize_afresh(shake, err);
}

int handshake_open(struct client *client, struct error *err)
{
    if (opening_is_over_http(client))
        return opening_run(client, err);

    struct greeting shake = { .client = client };
    int result = launch(&shake, err);

    if (result < 0)
        return result;
    if (client->era == ERA_UNKNOWN && !client->plan->legacy_era)
        result = detect_era(&shake, err);
    else if (!(client->era == ERA_MODERN ? greeting_discover(&shake, 0)
                                         : greeting_initialize(&shake)))
        result = unfinished(&shake, err);
    reply_free(&shake.reply);
    return result;
}
