/* A saved listing: an object with a server's definitions, a JSON-RPC response that holds one, or a
 * bare array of tools. */
#pragma once

#include "proto/json.h"

/* Gives the object, whichever form it came in. `parsing` is as for json_parse. */
int listing_parse(struct slice text, struct json_parsing *parsing, size_t max_items, cJSON **ret,
                  struct error *err);
