#include "proto/jsonrpc.h"

#include <inttypes.h>

#include "proto/base/alloc.h"

static bool has_outcome(const cJSON *message)
{
    return json_get(message, "result") || json_get(message, "error");
}

enum jsonrpc_kind jsonrpc_kind(const cJSON *message)
{
    const cJSON *id = json_get(message, "id");

    if (!str_eq(json_get_string(message, "jsonrpc"), "2.0"))
        return JSONRPC_NONE;
    if (json_get_string(message, "method"))
        return id && !cJSON_IsNull(id) ? JSONRPC_REQUEST : JSONRPC_NOTIFICATION;
    return id || has_outcome(message) ? JSONRPC_RESPONSE : JSONRPC_NONE;
}

bool jsonrpc_answers(const cJSON *message, int64_t id)
{
    scoped_free char *digits = xformat("%" PRId64, id);

    if (json_get_int(message, "id", ~id) != id && !str_eq(json_get_string(message, "id"), digits))
        return false;
    return has_outcome(message) || jsonrpc_kind(message) == JSONRPC_RESPONSE;
}

int64_t jsonrpc_error_code(const cJSON *response)
{
    return json_get_int(json_get(response, "error"), "code", 0);
}

static cJSON *new_message(void)
{
    cJSON *message = json_new_object();
    json_put_string(message, "jsonrpc", "2.0");
    return message;
}

cJSON *jsonrpc_request(int64_t id, const char *method, cJSON *params)
{
    cJSON *request = new_message();
    if (id != 0)
        json_put_int(request, "id", id);
    json_put_string(request, "method", method);
    if (params)
        (void)json_put(request, "params", params);
    return request;
}

cJSON *jsonrpc_response(struct slice request)
{
    cJSON *response = new_message();
    jsonrpc_echo(response, "id", jsonrpc_member(request, "id"));
    return response;
}

void jsonrpc_put_error(cJSON *response, int code, const char *message)
{
    cJSON *error = json_put_object(response, "error");
    json_put_int(error, "code", code);
    json_put_string(error, "message", message);
}

struct slice jsonrpc_member(struct slice object, const char *key)
{
    struct slice source = slice_str("");
    (void)json_source(object, key, &source);
    return source;
}

void jsonrpc_echo(cJSON *object, const char *key, struct slice source)
{
    scoped_buf struct buf text = { 0 };

    /* A raw NUL can only be inside a string, and would end the text. */
    for (uint8_t c; slice_u8(&source, &c);) {
        if (c)
            buf_add_char(&text, (char)c);
        else
            buf_add_str(&text, "\\u0000");
    }
    if (text.len > 0)
        json_put_source(object, key, buf_slice(&text));
}
