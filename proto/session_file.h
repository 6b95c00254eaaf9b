/* The file of --sandbox-session and --sandbox-replay. docs/reference/live.md defines it. */
#pragma once

#include "proto/base/alloc.h"
#include "proto/json.h"

#define SESSION_FILE_VERSION 1
#define SESSION_FILE_MAX_BYTES (64 * MIB)

/* Checks every member. Errors name the line, or the exchange and its key. */
int session_file_parse(struct slice text, cJSON **ret, struct error *err);

/* The body of a request or response. Putting chooses the most readable form that loses nothing but
 * a JSON text's spacing. Getting is false if there is no body. */
void session_file_put_body(cJSON *message, struct slice body);
bool session_file_get_body(const cJSON *message, struct buf *out);
