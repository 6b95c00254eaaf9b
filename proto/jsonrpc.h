/* JSON-RPC 2.0 messages: telling them apart, building them, and quoting from them exactly. */
#pragma once

#include "proto/json.h"

#define JSONRPC_METHOD_NOT_FOUND (-32601)

enum jsonrpc_kind {
    JSONRPC_NONE,
    JSONRPC_REQUEST,
    JSONRPC_NOTIFICATION,
    JSONRPC_RESPONSE,
};
enum jsonrpc_kind jsonrpc_kind(const cJSON *message);

/* Whether this is the response to our request `id`. As lenient as common clients are: the id may
 * come back as a string, and "jsonrpc" may be missing. */
bool jsonrpc_answers(const cJSON *message, int64_t id);

/* The code of an error response, else 0. */
int64_t jsonrpc_error_code(const cJSON *response);

/* These take `params` over, which may be NULL. An `id` of 0 makes a notification. */
cJSON *jsonrpc_request(int64_t id, const char *method, cJSON *params);

/* A response to the request with this source text, for the caller to complete. */
cJSON *jsonrpc_response(struct slice request);
void jsonrpc_put_error(cJSON *response, int code, const char *message);

/* The source text of a member; empty if there is none. `object` is as for json_source. */
struct slice jsonrpc_member(struct slice object, const char *key);

/* Puts a value back exactly as it came, since parsing repairs strings and rounds numbers. */
void jsonrpc_echo(cJSON *object, const char *key, struct slice source);
