/* The user's policy file, which docs/reference/policy.md defines. */
#pragma once

#include <time.h>

#include "proto/json.h"

#define POLICY_FILE_VERSION 1
#define POLICY_FILE_MAX_BYTES ((size_t)4 << 20)
#define POLICY_DATE_SIZE sizeof "2000-01-01"

/* Checks every member of a text in UTF-8, and each rule's id with the caller's function: this layer
 * knows no rules. Errors name the line. */
typedef int policy_rule_check(const char *id, struct error *err);
int policy_file_parse_with(struct slice text, policy_rule_check *check_rule, cJSON **ret,
                           struct error *err);

/* The day in UTC, as a waiver's expiry is written. */
void policy_file_date(time_t when, char ret[POLICY_DATE_SIZE]);
