/* The headers in which the modern era repeats parts of a request. No I/O. */
#pragma once

#include "proto/json.h"

/* Adds Mcp-Method, Mcp-Name and each Mcp-Param. `input_schema` is the called tool's, or NULL. */
void headers_mirror(struct strlist *out, const cJSON *message, const cJSON *input_schema);

/* Why the schema's x-mcp-header marks forbid a client to call its tool, or NULL. */
const char *headers_fault(const cJSON *input_schema);
