/* The user's policy file, which docs/policy.md defines. */
#pragma once

#include "proto/json.h"

#define POLICY_FILE_VERSION 1
#define POLICY_FILE_MAX_BYTES ((size_t)4 << 20)

/* Checks every member of a text in UTF-8. Errors name the line. */
int policy_file_parse(struct slice text, cJSON **ret, struct error *err);
