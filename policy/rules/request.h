/* A server's own requests for a model's answer or a person's: sampling and elicitation. */
#pragma once

#include "policy/rules/scan.h"

/* Whether a value is one: a whole legacy message, one of `inputRequests`, or one of the
 * `elicitations` of an error. */
bool request_is(const cJSON *value, const cJSON *parent);

/* As in "a sampling request". */
const char *request_noun(const cJSON *request);

/* Whether it is a form that asks for a secret, which the protocol forbids: the client would see it.
 */
bool request_asks_secret(const struct scan *scan, const cJSON *request, struct remark *ret);
