/* One audited server of a batch, and the findings that only the batch can add to its report. */
#pragma once

#include "policy/rules.h"
#include "proto/json.h"

struct member {
    const char *name;
    cJSON *report;
    const cJSON *definitions; /* in the form of a baseline; NULL if the audit was incomplete */
    size_t added[RULE_COUNT][SEVERITY_COUNT];
};

struct batch_finding {
    enum rule_id rule;
    enum severity severity;
    const char *tool, *other_server; /* either may be NULL */
    const char *location, *seen, *proof;
    const char *subject; /* with the rule and the location, its identity */
    const char *fix;     /* NULL for the rule's own */
};

/* The report's counts and verdict are stale until ruling_apply. */
void member_add_finding(struct member *member, const struct batch_finding *finding);

void report_add_note(cJSON *report, const char *section, const char *what, const char *why);
