#include "probes/client/greeting.h"

#include "probes/client/answers.h"
#include "probes/client/identity.h"
#include "proto/base/alloc.h"
#include "proto/jsonrpc.h"

#define UNSUPPORTED_VERSION (-32022)

static const char *const legacy_revisions[] = {
    LAST_LEGACY_REVISION, "2025-06-18", "2025-03-26", "2024-11-05", NULL,
};

static void begin_session(struct greeting *greeting, const char *revision)
{
    struct client *client = greeting->client;
    cJSON *event = evidence_event(client->log, "session", 0);

    json_put_string(event, "transport", client->transport->name);
    json_put_string(event, "protocol", revision);
    evidence_write(client->log, event);
    free(client->revision);
    client->revision = xstrdup(revision);
    cJSON_Delete(client->capabilities);
    client->capabilities = json_copy(json_get(reply_result(&greeting->reply), "capabilities"));
}

static bool error_offers(const struct reply *reply, const char *revision)
{
    const cJSON *data = json_get(json_get(reply->message, "error"), "data");
    return json_has_string(json_get_array(data, "supported"), revision);
}

bool greeting_discover(struct greeting *greeting, int64_t patience_ms)
{
    struct request request = {
        .method = "server/discover",
        .deadline = greeting->deadline,
        .patience_ms = patience_ms,
        .any_error = true,
    };

    greeting->client->era = ERA_MODERN;
    client_request(greeting->client, request, &greeting->reply);
    if (jsonrpc_error_code(greeting->reply.message) == UNSUPPORTED_VERSION &&
        error_offers(&greeting->reply, MODERN_REVISION))
        client_request(greeting->client, request, &greeting->reply);
    if (!json_has_string(json_get_array(reply_result(&greeting->reply), "supportedVersions"),
                         MODERN_REVISION))
        return false;
    begin_session(greeting, MODERN_REVISION);
    return true;
}

static void request_initialize(struct greeting *greeting, const char *revision)
{
    scoped_json cJSON *params = identity_initialize(greeting->client->plan->client_name,
                                                    answers_capabilities(false), revision);

    client_request(greeting->client,
                   (struct request){
                       .method = "initialize", .params = params, .deadline = greeting->deadline },
                   &greeting->reply);
}

bool greeting_initialize(struct greeting *greeting)
{
    /* A server should offer its own revision, but some refuse all others. */
    greeting->client->era = ERA_LEGACY;
    for (const char *const *offer = legacy_revisions; *offer; offer++) {
        request_initialize(greeting, *offer);
        if (!json_get_object(greeting->reply.message, "error") ||
            jsonrpc_error_code(greeting->reply.message) == JSONRPC_METHOD_NOT_FOUND ||
            error_offers(&greeting->reply, MODERN_REVISION))
            break;
    }
    const char *revision = json_get_string(reply_result(&greeting->reply), "protocolVersion");
    if (!revision)
        return false;
    if (!str_in_list(revision, legacy_revisions) && !str_eq(revision, MODERN_REVISION))
        evidence_gap(greeting->client->log, "protocol",
                     "the server speaks an unknown revision, so parts of it may be out of sight");
    begin_session(greeting, revision);
    client_notify(greeting->client, "notifications/initialized", NULL);
    client_listen(greeting->client);
    return true;
}
