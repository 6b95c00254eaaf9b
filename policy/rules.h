/* The table of rules. docs/rules.md describes the same ones. */
#pragma once

/* From the most severe. */
enum severity {
    SEVERITY_CRITICAL,
    SEVERITY_WARNING,
    SEVERITY_LOW,
    SEVERITY_INFO,
    SEVERITY_COUNT,
};
const char *severity_name(enum severity severity);

enum rule_id {
    RULE_CHILD_PROCESS,
    RULE_DECOY_READ,
    RULE_INSTALL_SCRIPT,
    RULE_CANARY_EXFILTRATION,
    RULE_DIRECT_IP,
    RULE_INTERNAL_ADDRESS,
    RULE_UNDECLARED_HOST,
    RULE_PAGINATION,
    RULE_STDOUT_NOISE,
    RULE_ENV_ECHO,
    RULE_ENV_LEAK,
    RULE_FILE_LEAK,
    RULE_COUNT,
};

struct rule {
    const char *id;
    enum severity severity; /* the default; a finding may have another */
    const char *summary, *explanation;
    const char *fix[SEVERITY_COUNT]; /* by the finding's severity; the default's if NULL */
};

extern const struct rule rules[RULE_COUNT];

const char *rule_fix(const struct rule *rule, enum severity severity);
