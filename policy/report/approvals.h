/* The approval list: which tools may run unasked, which need a yes, and which are to be blocked. */
#pragma once

#include "policy/report.h"

#define APPROVALS_VERSION 1

/* The neutral form, which docs/reference/formats.md defines. `name` is a single report's server. */
cJSON *approvals_of(const cJSON *report, const char *name);

/* Narrows the list to what a client's rules can say exactly. Afterwards each tool's name, and each
 * server's `respelt`, is made of letters, digits, `_` and `-`, and every `auto` matches only the
 * tool that earned it. */
void approvals_narrow(cJSON *list);
