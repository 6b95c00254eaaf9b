/* The user's policy, laid over a finished report: severities, waivers and the threshold, and all
 * that follows from them. It is a pure function, and applying it twice changes nothing more. */
#pragma once

#include "policy/rules.h"
#include "proto/json.h"

struct ruling {
    const cJSON *policy; /* with NULL, what the report says of each finding stays */
    const char *fail_on; /* NULL for the report's own */
    const char *today;   /* YYYY-MM-DD; without it, every waiver with an expiry has expired */
    const char *server;  /* its name in a batch, or NULL */
};

/* Sets the findings' severity, waiver and order, then counts, approvals and the verdict. */
void ruling_apply(cJSON *report, const struct ruling *ruling);

/* A name that is no severity's gives the gravest. */
enum severity ruling_severity(const cJSON *object, const char *key);

/* Whether this finding makes the report's verdict `fail`. */
bool ruling_fails(const cJSON *report, const cJSON *finding);

/* Reads a policy file, whose rules must be in the catalogue. */
int ruling_parse_policy(struct slice text, cJSON **ret, struct error *err);
