#include "probes/client/client.h"

#include "probes/client/answers.h"
#include "probes/client/http/link.h"
#include "probes/client/identity.h"
#include "probes/client/inbox.h"
#include "probes/timer.h"
#include "proto/base/alloc.h"
#include "proto/jsonrpc.h"

/* No event says that a pipe has been read, so it is looked at this often. */
#define DELIVERY_POLL_MS 25
#define NOTICE_WAIT_MS 2000

void client_init(struct client *client, const struct probe_host *host,
                 const struct probe_plan *plan, struct evidence_log *log)
{
    *client = (struct client){ .host = host, .plan = plan, .log = log };
}

void client_free(struct client *client)
{
    client_disconnect(client, STOP_NOW);
    cJSON_Delete(client->capabilities);
    link_free(client->link);
    free(client->revision);
    free(client->tool_problem);
}

void client_attach(struct client *client, struct transport *transport)
{
    client->messages = client->noise = (struct tally){ 0 };
    client->output_lost = false;
    client->transport = transport;
}

int client_connect(struct client *client, struct error *err)
{
    struct transport *transport;
    int result = transport_open_stdio(client->host, inbox_listener(client),
                                      (size_t)client->plan->limits->message_bytes, &transport, err);
    if (result == 0)
        client_attach(client, transport);
    return result;
}

bool client_connected(struct client *client)
{
    return client->transport && client->transport->alive(client->transport);
}

void client_hang_up(struct client *client, enum probe_stop how)
{
    if (client->transport)
        client->transport->close(client->transport, how);
    client->transport = NULL;
}

void client_disconnect(struct client *client, enum probe_stop how)
{
    client_hang_up(client, how);
    if (client->serving)
        client->host->stop(client->host->context, how);
    client->serving = false;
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
    cJSON *meta = identity_put_meta(all, client->plan->client_name, answers_capabilities(true));
    json_put_string(meta, "io.modelcontextprotocol/logLevel", "info");
    return all;
}

/* `request` is NULL for a message that gets no answer. */
static void send_message(struct client *client, const cJSON *message, const struct request *request)
{
    scoped_free char *text = json_text(message, JSON_COMPACT);
    bool modern = client->era == ERA_MODERN;
    bool opens = request && str_eq(request->method, "initialize");
    struct envelope envelope = {
        .modern = modern,
        .revision = modern  ? MODERN_REVISION
                    : opens ? NULL
                            : client->revision,
        .input_schema = request ? request->input_schema : NULL,
        .deadline =
            timer_earlier(request ? request->deadline : clock_ms() + client->plan->limits->call_ms,
                          client->plan->deadline),
    };

    if (client->transport)
        client->transport->send(client->transport, slice_str(text), &envelope);
}

void client_answer(struct client *client, const cJSON *response)
{
    send_message(client, response, NULL);
}

static void await_delivery(struct client *client, int64_t until)
{
    until = timer_earlier(until, client->plan->deadline);
    while (client_connected(client) && !client->transport->delivered(client->transport) &&
           clock_ms() < until)
        client_run_loop(client, until);
}

void client_notify(struct client *client, const char *method, cJSON *params)
{
    scoped_json cJSON *message = jsonrpc_request(0, method, params);

    send_message(client, message, NULL);
    /* Over HTTP the next request could overtake it. */
    if (client->link)
        await_delivery(client, clock_ms() + NOTICE_WAIT_MS);
}

void client_listen(struct client *client)
{
    if (client->transport && client->transport->listen &&
        (client->plan->mode != PROBE_NONE || client->serving))
        client->transport->listen(client->transport);
}

void client_await_opening(struct client *client, int64_t deadline, struct reply *ret)
{
    const struct request opening = { .aside = true };

    reply_free(ret);
    client->request = &opening;
    client->reply = ret;
    await_delivery(client, deadline);
    if (client->request) {
        ret->outcome = OUTCOME_FAILED;
        ret->problem = xstrdup("the server opened no event stream that names an endpoint");
    }
    client->request = NULL;
    client->reply = NULL;
}

void client_run_loop(struct client *client, int64_t until)
{
    timer_run_loop(client->host->loop, until);
}

void client_wait(struct client *client, int64_t until)
{
    until = timer_earlier(until, client->plan->deadline);
    while (client_connected(client) && clock_ms() < until)
        client_run_loop(client, until);
}

static void await_reply(struct client *client, const struct request *request, struct reply *reply)
{
    int64_t deadline = timer_earlier(request->deadline, client->plan->deadline);
    bool watch_delivery = request->patience_ms > 0;
    int64_t last_turn = 0;

    while (client_connected(client) && reply->outcome == OUTCOME_PENDING) {
        int64_t now = clock_ms();
        /* A starting server turns the loop with every file that it opens. */
        if (watch_delivery && now != last_turn && client->transport->delivered(client->transport)) {
            deadline = timer_earlier(deadline, now + request->patience_ms);
            watch_delivery = false;
        }
        last_turn = now;
        if (now >= deadline)
            reply->outcome = OUTCOME_TIMEOUT;
        else
            client_run_loop(client, watch_delivery ? timer_earlier(deadline, now + DELIVERY_POLL_MS)
                                                   : deadline);
    }
}

static void release(struct client *client, struct reply *reply)
{
    if (!client->transport || !client->transport->release)
        return;
    const char *progress =
        client->transport->release(client->transport, reply->outcome == OUTCOME_ANSWERED);
    if (progress && reply->outcome == OUTCOME_TIMEOUT)
        reply->problem = xstrdup(progress);
}

/* Takes `params` over. */
static void ask_once(struct client *client, const struct request *request, cJSON *params,
                     struct reply *ret)
{
    scoped_json cJSON *message = jsonrpc_request(++client->last_id, request->method, params);

    reply_free(ret);
    ret->id = client->last_id;
    client->request = request;
    client->reply = ret;
    send_message(client, message, request);
    await_reply(client, request, ret);
    if (client->request)
        inbox_end_request(client, ret->outcome == OUTCOME_PENDING ? OUTCOME_CLOSED : ret->outcome);
    client->request = NULL;
    client->reply = NULL;
    release(client, ret);
    if (!ret->mishap)
        ret->delivered =
            client->transport && (client->link || client->transport->delivered(client->transport));
}

/* A tool may have done its work before the response broke, so only what reads is asked again. */
static bool may_reissue(const struct request *request)
{
    return str_ends(request->method, "/list") || str_ends(request->method, "/get") ||
           str_eq(request->method, "resources/read");
}

void client_request(struct client *client, struct request request, struct reply *ret)
{
    /* The params may have been built from the earlier reply. */
    cJSON *params = params_to_send(client, request.params);
    scoped_json cJSON *spare = client->link && may_reissue(&request) ? json_copy(params) : NULL;

    ask_once(client, &request, params, ret);
    if (spare && ret->mishap == MISHAP_BROKEN && client_connected(client))
        ask_once(client, &request, ptr_move(spare), ret);
}
