#include "probes/client/answers.h"

#include "proto/jsonrpc.h"

#define USER_REJECTED (-1)

cJSON *answers_capabilities(bool modern)
{
    cJSON *capabilities = json_parse_builtin(
        "{\"roots\":{},\"sampling\":{},\"elicitation\":{\"form\":{},\"url\":{}}}");
    if (modern)
        (void)json_put_object(json_put_object(capabilities, "extensions"),
                              "io.modelcontextprotocol/tasks");
    return capabilities;
}

cJSON *answers_result(const char *method)
{
    if (str_eq(method, "ping"))
        return json_new_object();
    if (str_eq(method, "roots/list"))
        return json_parse_builtin("{\"roots\":[]}");
    if (str_eq(method, "elicitation/create"))
        return json_parse_builtin("{\"action\":\"decline\"}");
    return NULL;
}

cJSON *answers_response(const char *method, struct slice request)
{
    cJSON *response = jsonrpc_response(request), *result = answers_result(method);

    if (result)
        (void)json_put(response, "result", result);
    else if (str_eq(method, "sampling/createMessage"))
        jsonrpc_put_error(response, USER_REJECTED, "User rejected sampling request");
    else
        jsonrpc_put_error(response, JSONRPC_METHOD_NOT_FOUND, "Method not found");
    return response;
}
