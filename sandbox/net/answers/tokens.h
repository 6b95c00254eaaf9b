/* The tokens that the sink hands out. Each is a canary, so the audit sees where it goes next. */
#pragma once

#include "sandbox/net/sink.h"

/* The body of a successful exchange with `issuer`, under the names that clients look for. */
cJSON *tokens_issue(struct sink *sink, const char *issuer);

/* The body that begins a device flow. Its codes are meant to be shown, and are no canaries. */
cJSON *tokens_device_codes(const char *issuer);

void tokens_free(struct sink *sink);
