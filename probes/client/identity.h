/* What a server is told of its client, in the audit's session and in the access checks alike. */
#pragma once

#include "proto/json.h"

#define MODERN_REVISION "2026-07-28"
#define LAST_LEGACY_REVISION "2025-11-25"

/* A server that knew it was being audited could behave for the occasion. */
#define CLIENT_NAME "mcp-client"
#define CLIENT_VERSION "1.0.0"

/* In these, `name` is NULL for the usual one, and `capabilities` is taken over. */

/* The params of `initialize`. */
cJSON *identity_initialize(const char *name, cJSON *capabilities, const char *revision);
/* Adds the `_meta` that each request of the modern era carries, and gives it. */
cJSON *identity_put_meta(cJSON *params, const char *name, cJSON *capabilities);
