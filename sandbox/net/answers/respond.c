#include "sandbox/net/answers/respond.h"

#include "proto/base/alloc.h"
#include "sandbox/net/live/relay.h"

struct response {
    struct flow *flow;
    struct question question;
    respond_callback *done;
    void *context;
    struct forward *forward;
    struct passage passage;
};

static void record_request(const struct response *response, const struct answer *answer)
{
    const struct http_request *request = response->question.request;
    struct evidence_log *log = response->flow->sink->log;

    if (log->cut)
        return;
    scoped_free char *host = http_host(request);
    cJSON *event = flow_event(response->flow, "request");
    if (host)
        json_put_string(event, "host", host);
    json_put_string(event, "version", response->question.version);
    json_put_string(event, "method", request->method);
    json_put_bytes(event, "target", buf_slice(&request->target));
    cJSON *headers = json_put_array(event, "headers");
    for (size_t i = 0; i < request->header_count; i++) {
        cJSON *pair = json_put_array(headers, NULL);
        json_put_bytes(pair, NULL, buf_slice(&request->headers[i].name));
        json_put_bytes(pair, NULL, buf_slice(&request->headers[i].value));
    }
    json_put_bytes(event, "body", buf_slice(&request->body));
    json_put_int(event, "status", answer->status);
    if (response->question.spilled)
        json_put_bool(event, "spilled", true);
    if (answer->forwarded)
        json_put_bool(event, "forwarded", true);
    if (answer->problem)
        json_put_string(event, "gateway", answer->problem);
    relay_note(response->flow->sink, request, &response->passage, answer, event);
    evidence_write(log, event);
}

static void conclude(void *context, struct answer *answer)
{
    scoped_free struct response *response = context;

    record_request(response, answer);
    passage_free(&response->passage);
    response->done(response->context, answer);
}

static struct forward *download(struct response *response)
{
    struct flow *flow = response->flow;

    if (!flow->sink->gateway || response->question.spilled)
        return NULL;
    struct forward *forward = forward_start(flow->sink->gateway, response->question.request,
                                            flow->tls, flow->to.port, conclude, response);
    flow->from_gateway |= forward != NULL;
    return forward;
}

struct response *respond(struct flow *flow, struct question question, respond_callback *done,
                         void *context)
{
    struct response *response = xmalloc(sizeof *response);
    scoped_answer struct answer answer = { .file = -1 };

    *response = (struct response){ flow, question, done, context };
    if (fault_answer(flow, &answer)) {
        conclude(response, &answer);
        return NULL;
    }
    if (flow->sink->relay) {
        response->forward = relay_ask(flow, question.request, !question.spilled, &response->passage,
                                      conclude, response, &answer);
    } else {
        response->forward = download(response);
        if (!response->forward)
            answer = answer_locally(flow, question.request);
    }
    if (response->forward)
        return response;
    conclude(response, &answer);
    return NULL;
}

void respond_cancel(struct response *response)
{
    scoped_answer struct answer answer = forward_cancel(response->forward);

    record_request(response, &answer);
    passage_free(&response->passage);
    free(response);
}
