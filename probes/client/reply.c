/* Reading how a request ended. */
#include "probes/client/client.h"

#include <inttypes.h>

#include "proto/base/alloc.h"
#include "proto/jsonrpc.h"

void reply_free(struct reply *reply)
{
    cJSON_Delete(reply->message);
    buf_free(&reply->source);
    free(reply->problem);
    *reply = (struct reply){ 0 };
}

const cJSON *reply_result(const struct reply *reply)
{
    return json_get_object(reply->message, "result");
}

struct slice reply_source(const struct reply *reply, const char *key)
{
    return jsonrpc_member(jsonrpc_member(buf_slice(&reply->source), "result"), key);
}

char *reply_problem(const struct reply *reply, const char *option)
{
    if (reply->outcome == OUTCOME_TIMEOUT)
        return xformat("%s (%s)", reply->problem ?: "the server did not answer in time", option);
    if (reply->problem)
        return xstrdup(reply->problem);
    if (reply->outcome == OUTCOME_CLOSED)
        return xstrdup("the server exited or closed its output");
    if (reply->outcome == OUTCOME_OVERSIZED)
        return xstrdup("the server's output passed a limit");

    /* The error's own words may hold a secret or a time. They are in the exchange. */
    if (json_get_object(reply->message, "error"))
        return xformat("the server answered with error %" PRId64,
                       jsonrpc_error_code(reply->message));
    return xstrdup("the server's answer is not what the protocol asks for");
}
