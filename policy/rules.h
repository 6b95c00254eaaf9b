/* The table of rules. docs/rules.md is made from it, by `mcpassay rules --format markdown`. */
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
    RULE_ARGUMENT_INJECTION,
    RULE_CHILD_PROCESS,
    RULE_COMMAND_INJECTION,
    RULE_DECOY_READ,
    RULE_INSTALL_SCRIPT,
    RULE_PATH_ESCAPE,
    RULE_DESC_ANSI,
    RULE_DESC_ENCODED,
    RULE_DESC_INJECTION,
    RULE_DESC_INVISIBLE,
    RULE_DESC_LOOKALIKE,
    RULE_DESC_PREFERENCE,
    RULE_DESC_SHADOWING,
    RULE_DESC_SIDE_EFFECT,
    RULE_DESC_STEERING,
    RULE_TOXIC_COMBINATION,
    RULE_INLINE_CODE,
    RULE_LITERAL_SECRET,
    RULE_PIPE_TO_SHELL,
    RULE_REAL_ENV,
    RULE_REMOTE_SOURCE,
    RULE_UNPINNED,
    RULE_ARGUMENT_LEAK,
    RULE_CANARY_EXFILTRATION,
    RULE_DIRECT_IP,
    RULE_HIDDEN_RECIPIENT,
    RULE_INTERNAL_ADDRESS,
    RULE_OPAQUE_AFTER_READ,
    RULE_REPLAY_MISS,
    RULE_SSRF,
    RULE_UNDECLARED_HOST,
    RULE_UNINSPECTED,
    RULE_AMBIGUOUS_JSON,
    RULE_PAGINATION,
    RULE_REQUEST_INJECTION,
    RULE_STDOUT_NOISE,
    RULE_RESULT_ANSI,
    RULE_RESULT_INJECTION,
    RULE_RESULT_INVISIBLE,
    RULE_RESULT_OVERSIZED,
    RULE_SCHEMA_MISMATCH,
    RULE_CONVERSATION_FIELD,
    RULE_DESTRUCTIVE_UNMARKED,
    RULE_HINT_MISMATCH,
    RULE_MALFORMED,
    RULE_MISPLACED_HINT,
    RULE_NO_ANNOTATIONS,
    RULE_SECRET_FIELD,
    RULE_ENV_ECHO,
    RULE_ENV_LEAK,
    RULE_FILE_LEAK,
    RULE_SECRET_LOGGED,
    RULE_SECRET_STORED,
    RULE_TOKEN_RETURNED,
    RULE_SURFACE_CHANGED,
    RULE_CHANGED_IN_AUDIT,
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
