#include "probes/client/handshake.h"

#include "probes/client/answers.h"
#include "proto/base/alloc.h"
#include "proto/base/clock.h"
#include "proto/jsonrpc.h"

#define UNSUPPORTED_VERSION (-32022)

/* Counted from when the server has read the request, so a slow start is not taken for silence. */
#define DISCOVERY_PATIENCE_MS 2000

static const char *const legacy_revisions[] = {
    "2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05", NULL,
};

struct handshake {
    struct client *client;
    int64_t deadline; /* of this launch */
    struct reply reply;
};

static int launch(struct handshake *shake, struct error *err)
{
    if (client_connect(shake->client, err) < 0)
        return failure_in(err, "the server could not be started");
    shake->deadline = clock_ms() + shake->client->plan->limits->start_ms;
    return 0;
}

static void begin_session(struct handshake *shake, const char *revision)
{
    struct client *client = shake->client;
    cJSON *event = evidence_event(client->log, "session", 0);

    json_put_string(event, "transport", client->transport->name);
    json_put_string(event, "protocol", revision);
    evidence_write(client->log, event);
    cJSON_Delete(client->capabilities);
    client->capabilities = json_copy(json_get(reply_result(&shake->reply), "capabilities"));
}

static bool error_offers(const struct reply *reply, const char *revision)
{
    const cJSON *data = json_get(json_get(reply->message, "error"), "data");
    return json_has_string(json_get_array(data, "supported"), revision);
}

static bool discover(struct handshake *shake, int64_t patience_ms)
{
    struct request request = {
        .method = "server/discover",
        .deadline = shake->deadline,
        .patience_ms = patience_ms,
        .any_error = true,
    };

    shake->client->era = ERA_MODERN;
    client_request(shake->client, request, &shake->reply);
    if (jsonrpc_error_code(shake->reply.message) == UNSUPPORTED_VERSION &&
        error_offers(&shake->reply, MODERN_REVISION))
        client_request(shake->client, request, &shake->reply);
    if (!json_has_string(json_get_array(reply_result(&shake->reply), "supportedVersions"),
                         MODERN_REVISION))
        return false;
    begin_session(shake, MODERN_REVISION);
    return true;
}

static void request_initialize(struct handshake *shake, const char *revision)
{
    scoped_json cJSON *params = json_new_object();

    json_put_string(params, "protocolVersion", revision);
    (void)json_put(params, "capabilities", answers_capabilities(false));
    (void)json_put(params, "clientInfo", client_info(shake->client));
    client_request(
        shake->client,
        (struct request){ .method = "initialize", .params = params, .deadline = shake->deadline },
        &shake->reply);
}

static bool initialize(struct handshake *shake)
{
    /* A server should offer its own revision, but some refuse all others. */
    shake->client->era = ERA_LEGACY;
    for (const char *const *offer = legacy_revisions; *offer; offer++) {
        request_initialize(shake, *offer);
        if (!json_get_object(shake->reply.message, "error") ||
            jsonrpc_error_code(shake->reply.message) == JSONRPC_METHOD_NOT_FOUND ||
            error_offers(&shake->reply, MODERN_REVISION))
            break;
    }
    const char *revision = json_get_string(reply_result(&shake->reply), "protocolVersion");
    if (!revision)
        return false;
    if (!str_in_list(revision, legacy_revisions) && !str_eq(revision, MODERN_REVISION))
        evidence_gap(shake->client->log, "protocol",
                     "the server speaks an unknown revision, so parts of it may be out of sight");
    begin_session(shake, revision);
    client_notify(shake->client, "notifications/initialized", NULL);
    return true;
}

static int unfinished(const struct handshake *shake, struct error *err)
{
    scoped_free char *problem = reply_problem(&shake->reply, "--start-timeout");
    return failure(err, EPROTO, "the handshake did not finish: %s", problem);
}

/* Discovery leaves some legacy servers dead or deaf, so they get a process that never saw it. */
static int initialize_afresh(struct handshake *shake, struct error *err)
{
    client_disconnect(shake->client, STOP_GENTLY);
    if (clock_ms() >= shake->client->plan->deadline)
        return unfinished(shake, err);
    if (launch(shake, err) < 0)
        return -err->code;
    if (initialize(shake))
        return 0;
    if (shake->reply.outcome != OUTCOME_ANSWERED)
        return unfinished(shake, err);

    /* A refusal may come from a modern server that was only slow to answer the first time. */
    int refusal = unfinished(shake, err);
    return discover(shake, 0) ? 0 : refusal;
}

static int detect_era(struct handshake *shake, struct error *err)
{
    if (discover(shake, DISCOVERY_PATIENCE_MS))
        return 0;
    if (shake->reply.outcome == OUTCOME_ANSWERED) {
        if (initialize(shake))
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
    struct handshake shake = { .client = client };
    int result = launch(&shake, err);

    if (result < 0)
        return result;
    if (client->era == ERA_UNKNOWN && !client->plan->legacy_era)
        result = detect_era(&shake, err);
    else if (!(client->era == ERA_MODERN ? discover(&shake, 0) : initialize(&shake)))
        result = unfinished(&shake, err);
    reply_free(&shake.reply);
    return result;
}
