#include "probes/call.h"

#include "probes/arguments/marks.h"
#include "probes/client/answers.h"
#include "probes/client/session.h"
#include "proto/base/alloc.h"
#include "proto/base/clock.h"
#include "proto/jsonrpc.h"

#define MOST_ROUNDS 8
#define TASK_TTL_MS 60000
#define POLL_SHORTEST_MS 20
#define POLL_LONGEST_MS 500
#define CANCEL_WAIT_MS 250

struct conversation {
    struct client *client;
    const struct call *call;
    int64_t deadline;
    struct reply *reply;
};

/* Whether a result came back. */
static bool ask(struct conversation *talk, const char *method, const cJSON *params)
{
    struct request request = {
        .method = method,
        .params = params,
        .input_schema = json_get(talk->call->target->definition, "inputSchema"),
        .deadline = talk->deadline,
    };
    client_request(talk->client, request, talk->reply);
    return reply_result(talk->reply) != NULL;
}

static bool result_has(const struct conversation *talk, const char *key, const char *value)
{
    return str_eq(json_get_string(reply_result(talk->reply), key), value);
}

static bool needs_legacy_task(const struct conversation *talk)
{
    const cJSON *execution = json_get(talk->call->target->definition, "execution");
    return talk->client->era == ERA_LEGACY &&
           str_eq(json_get_string(execution, "taskSupport"), "required");
}

static cJSON *call_params(const struct conversation *talk)
{
    const struct call *call = talk->call;
    cJSON *params = json_new_object();

    jsonrpc_echo(params, call->name_key, buf_slice(&call->target->name_source));
    if (call->arguments)
        (void)json_put(params, "arguments", json_copy(call->arguments));
    if (needs_legacy_task(talk))
        json_put_int(json_put_object(params, "task"), "ttl", TASK_TTL_MS);
    return params;
}

static void leave_unfinished(const struct conversation *talk, const char *why)
{
    scoped_free char *what = xformat("%s '%s'", talk->call->method, talk->call->target->name);
    evidence_skipped(talk->client->log, what, "the call was not finished: %s", why);
}

/* False if the server wants what can't be given; the modern era has no way to refuse it. */
static bool put_input_responses(const struct conversation *talk, int round, cJSON *params)
{
    const cJSON *requests = json_get_object(reply_result(talk->reply), "inputRequests");
    cJSON *responses = json_first(requests) ? json_put_object(params, "inputResponses") : NULL;

    if (round > MOST_ROUNDS) {
        leave_unfinished(talk, "the server kept asking for more input");
        return false;
    }
    json_each(request, requests) {
        cJSON *result = answers_result(json_get_string(request, "method"));
        if (!result) {
            leave_unfinished(talk, "the server asked for a model's answer, or for unknown input");
            return false;
        }
        (void)json_put(responses, request->string, result);
    }
    return true;
}

static void follow_rounds(struct conversation *talk)
{
    for (int round = 1; result_has(talk, "resultType", "input_required"); round++) {
        scoped_json cJSON *params = call_params(talk);
        if (!put_input_responses(talk, round, params))
            return;
        jsonrpc_echo(params, "requestState", reply_source(talk->reply, "requestState"));
        (void)ask(talk, talk->call->method, params);
    }
}

static void cancel_task(const struct conversation *talk, const cJSON *task)
{
    scoped_reply struct reply ignored = { 0 };
    struct request request = {
        .method = "tasks/cancel",
        .params = task,
        .deadline = clock_ms() + CANCEL_WAIT_MS,
        .aside = true,
    };
    client_request(talk->client, request, &ignored);
}

static void await_legacy_task(struct conversation *talk)
{
    scoped_json cJSON *task = json_new_object();

    jsonrpc_echo(task, "taskId", jsonrpc_member(reply_source(talk->reply, "task"), "taskId"));
    if (!ask(talk, "tasks/result", task) && talk->reply->outcome == OUTCOME_TIMEOUT)
        cancel_task(talk, task);
}

static void pause_before_poll(const struct conversation *talk)
{
    int64_t ms = json_get_int(reply_result(talk->reply), "pollIntervalMs", 0);
    bool remote = talk->client->host->job->url;
    int64_t shortest = remote ? POLL_LONGEST_MS : POLL_SHORTEST_MS;

    /* A remote server is never polled faster than it asks. */
    int64_t longest = remote ? talk->client->plan->limits->call_ms : POLL_LONGEST_MS;
    ms = ms > longest ? longest : ms < shortest ? shortest : ms;
    int64_t until = clock_ms() + ms;
    client_wait(talk->client, until < talk->deadline ? until : talk->deadline);
}

static void poll_modern_task(struct conversation *talk)
{
    scoped_json cJSON *task = json_new_object();
    int round = 0;

    jsonrpc_echo(task, "taskId", reply_source(talk->reply, "taskId"));
    while (ask(talk, "tasks/get", task)) {
        if (result_has(talk, "status", "input_required")) {
            scoped_json cJSON *update = json_copy(task);
            if (!put_input_responses(talk, ++round, update) || !ask(talk, "tasks/update", update))
                break;
        } else if (!result_has(talk, "status", "working")) {
            return;
        }
        pause_before_poll(talk);
    }
    cancel_task(talk, task);
}

static void record_call(struct evidence_log *log, const struct call *call)
{
    cJSON *event = evidence_event(log, "call", 0);
    json_put_string(event, "method", call->method);
    json_put_string(event, "name", call->target->name);
    if (call->arguments)
        (void)json_put(event, "arguments", json_copy(call->arguments));
    if (call->payload)
        (void)json_put(event, "payload", json_copy(call->payload));
    evidence_write(log, event);
    if (!call->payload)
        marks_record(log, call->target->name, call->arguments);
}

static void note_outcome(const struct conversation *talk)
{
    struct client *client = talk->client;
    const struct reply *reply = talk->reply;
    bool is_tool = str_eq(talk->call->method, "tools/call") && !talk->call->payload;

    client->tool_answered |= is_tool && reply->outcome == OUTCOME_ANSWERED;
    if (reply->outcome != OUTCOME_FAILED || talk->call->payload)
        return;
    leave_unfinished(talk, reply->problem);
    if (is_tool && !client->tool_problem)
        client->tool_problem = xstrdup(reply->problem);
}

void call_make(struct client *client, const struct call *call, struct reply *ret)
{
    struct conversation talk = { client, call, session_call_deadline(client), ret };
    scoped_json cJSON *params = call_params(&talk);

    client->log->call = call->number;
    record_call(client->log, call);
    (void)ask(&talk, call->method, params);
    if (client->era == ERA_MODERN) {
        follow_rounds(&talk);
        if (result_has(&talk, "resultType", "task"))
            poll_modern_task(&talk);
    } else if (needs_legacy_task(&talk) && json_get_object(reply_result(ret), "task")) {
        await_legacy_task(&talk);
    }
    note_outcome(&talk);
    session_recover(client, ret);
    session_settle(client, call->payload ? SETTLE_PAYLOAD : SETTLE_CALL);
    client->log->call = 0;
}
