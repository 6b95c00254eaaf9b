#include "sandbox/net/respond.h"

#include "proto/base/alloc.h"
#include "sandbox/net/forward.h"

struct response {
    struct flow *flow;
    struct question question;
    respond_callback *done;
    void *context;
    struct forward *forward;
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
    evidence_write(log, event);
}

static void conclude(void *context, struct answer *answer)
{
    scoped_free struct response *response = context;

    record_request(response, answer);
    response->done(response->context, answer);
}

struct response *respond(struct flow *flow, struct question question, respond_callback *done,
                         void *context)
{
    struct response *response = xmalloc(sizeof *response);

    *response = (struct response){ flow, question, done, context, NULL };
    if (flow->sink->gateway && !question.spilled)
        response->forward = forward_start(flow->sink->gateway, question.request, flow->tls,
                                          flow->to.port, conclude, response);
    if (response->forward) {
        flow->from_gateway = true;
        return response;
    }

    scoped_answer struct answer answer = answer_locally(flow, question.request);
    conclude(response, &answer);
    return NULL;
}

void respond_cancel(struct response *response)
{
    scoped_answer struct answer answer = forward_cancel(response->forward);

    record_request(response, &answer);
    free(response);
}
