#include "probes/client/client.h"

#include "probes/client/answers.h"
#include "probes/client/inbox.h"
#include "proto/base/alloc.h"
#include "proto/base/clock.h"
#include "proto/jsonrpc.h"

/* No event says that a pipe has been read, so it is looked at this often. */
#define DELIVERY_POLL_MS 25

static int64_t earlier(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static void on_alarm(evutil_socket_t fd, short what, void *context)
{
    (void)fd, (void)what, (void)context;
}

void client_init(struct client *client, const struct probe_host *host,
                 const struct probe_plan *plan, struct evidence_log *log)
{
    *client = (struct client){ .host = host, .plan = plan, .log = log };
    client->alarm = evtimer_new(host->loop, on_alarm, NULL);
    if (!client->alarm)
        abort();
}

void client_free(struct client *client)
{
    client_disconnect(client, STOP_NOW);
    event_free(client->alarm);
    cJSON_Delete(client->capabilities);
}

int client_connect(struct client *client, struct error *err)
{
    client->messages = client->noise = (struct tally){ 0 };
    client->output_lost = false;
    return transport_open_stdio(client->host, inbox_listener(client),
                                (size_t)client->plan->limits->message_bytes, &client->transport,
                                err);
}

bool client_connected(struct client *client)
{
    return client->transport && client->transport->alive(client->transport);
}

void client_disconnect(struct client *client, enum probe_stop how)
{
    if (client->transport)
        client->transport->close(client->transport, how);
    client->transport = NULL;
}

cJSON *client_info(const struct client *client)
{
    /* A server that knew it was being audited could behave for the occasion. */
    cJSON *info = json_new_object();
    json_put_string(info, "name", client->plan->client_name ?: "mcp-client");
    json_put_string(info, "version", "1.0.0");
    return info;
}

void client_shortfall(struct client *client, const char *what, const char *why)
{
    if (client->plan->pass == 0) {
        evidence_gap(client->log, what, "%s", why);
        return;
    }
    scoped_free char *launch = xformat("the %s launch", client->plan->pass_name);
    evidence_skipped(client->log, launch, "%s: %s", what, why);
}

static cJSON *params_to_send(const struct client *client, const cJSON *params)
{
    if (client->era == ERA_LEGACY)
        return json_copy(params);

    cJSON *all = params ? json_copy(params) : json_new_object();
    cJSON *meta = json_put_object(all, "_meta");
    json_put_string(meta, "io.modelcontextprotocol/protocolVersion", MODERN_REVISION);
    (void)json_put(meta, "io.modelcontextprotocol/clientCapabilities", answers_capabilities(true));
    (void)json_put(meta, "io.modelcontextprotocol/clientInfo", client_info(client));
    json_put_string(meta, "io.modelcontextprotocol/logLevel", "info");
    return all;
}

static void send_message(struct client *client, int64_t id, const char *method, cJSON *params)
{
    scoped_json cJSON *message = jsonrpc_request(id, method, params);
    scoped_free char *text = json_text(message, JSON_COMPACT);
    if (client->transport)
        client->transport->send(client->transport, slice_str(text));
}

void client_notify(struct client *client, const char *method, cJSON *params)
{
    send_message(client, 0, method, params);
}

static void run_loop_once(struct client *client, int64_t until)
{
    int64_t now = clock_ms(), ms = until > now ? until - now : 0;
    struct timeval wait = { ms / 1000, ms % 1000 * 1000 };

    (void)evtimer_add(client->alarm, &wait);
    (void)event_base_loop(client->host->loop, EVLOOP_ONCE);
    (void)evtimer_del(client->alarm);
}

void client_wait(struct client *client, int64_t until)
{
    until = earlier(until, client->plan->deadline);
    while (client_connected(client) && clock_ms() < until)
        run_loop_once(client, until);
}

static void await_reply(struct client *client, const struct request *request, struct reply *reply)
{
    int64_t deadline = earlier(request->deadline, client->plan->deadline);
    bool watch_delivery = request->patience_ms > 0;

    while (client_connected(client) && reply->outcome == OUTCOME_PENDING) {
        int64_t now = clock_ms();
        if (watch_delivery && client->transport->delivered(client->transport)) {
            deadline = earlier(deadline, now + request->patience_ms);
            watch_delivery = false;
        }
        if (now >= deadline)
            reply->outcome = OUTCOME_TIMEOUT;
        else
            run_loop_once(client,
                          watch_delivery ? earlier(deadline, now + DELIVERY_POLL_MS) : deadline);
    }
}

void client_request(struct client *client, struct request request, struct reply *ret)
{
    /* The params may have been built from the earlier reply. */
    cJSON *params = params_to_send(client, request.params);

    reply_free(ret);
    ret->id = ++client->last_id;
    client->request = &request;
    client->reply = ret;
    send_message(client, ret->id, request.method, params);
    await_reply(client, &request, ret);
    if (client->request)
        inbox_end_request(client, ret->outcome == OUTCOME_PENDING ? OUTCOME_CLOSED : ret->outcome);
    client->request = NULL;
    client->reply = NULL;
    ret->delivered = client->transport && client->transport->delivered(client->transport);
}
