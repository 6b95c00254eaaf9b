#include "policy/html/topics.h"

#include "proto/base/alloc.h"
#include "proto/base/str.h"

/* In both tables a rule takes the first row that it starts with. */
static const struct {
    const char *prefix;
    enum question question;
} questions[] = {
    { "desc/", QUESTION_ABILITIES },
    { "schema/", QUESTION_ABILITIES },
    { "flow/", QUESTION_ABILITIES },
    { "behavior/hint-violation", QUESTION_ABILITIES },
    { "behavior/decoy-read", QUESTION_DESTINATIONS },
    { "network/ssrf", QUESTION_BOUNDS },
    { "network/", QUESTION_DESTINATIONS },
    { "secret/", QUESTION_DESTINATIONS },
    { "protocol/plaintext", QUESTION_DESTINATIONS },
    { "result/", QUESTION_OUTPUTS },
    { "surface/", QUESTION_OUTPUTS },
    { "protocol/ambiguous-json", QUESTION_OUTPUTS },
    { "protocol/pagination", QUESTION_OUTPUTS },
    { "protocol/request-injection", QUESTION_OUTPUTS },
    { "protocol/stdout-noise", QUESTION_OUTPUTS },
};

#define SECRETS "MCP01:2025 Token Mismanagement and Secret Exposure"
#define POISONING "MCP03:2025 Tool Poisoning"
#define SUPPLY "MCP04:2025 Software Supply Chain Attacks & Dependency Tampering"
#define COMMANDS "MCP05:2025 Command Injection & Execution"
#define INTENT "MCP06:2025 Intent Flow Subversion"
#define ACCESS "MCP07:2025 Insufficient Authentication & Authorization"

static const struct {
    const char *prefix, *entry;
} entries[] = {
    { "secret/", SECRETS },
    { "launch/literal-secret", SECRETS },
    { "network/canary-exfiltration", SECRETS },
    { "desc/injection", POISONING },
    { "desc/shadowing", POISONING },
    { "schema/hint-mismatch", POISONING },
    { "behavior/hint-violation", POISONING },
    { "surface/changed", POISONING },
    { "launch/unpinned", SUPPLY },
    { "launch/remote-source", SUPPLY },
    { "launch/pipe-to-shell", SUPPLY },
    { "surface/behavior-changed", SUPPLY },
    { "behavior/command-injection", COMMANDS },
    { "behavior/argument-injection", COMMANDS },
    { "behavior/path-escape", COMMANDS },
    { "result/injection", INTENT },
    { "protocol/open-tool-list", ACCESS },
    { "protocol/bad-token-accepted", ACCESS },
};

enum question topic_question(const char *rule)
{
    for (size_t i = 0; i < ARRAY_LEN(questions); i++)
        if (str_starts(rule, questions[i].prefix))
            return questions[i].question;
    return QUESTION_BOUNDS;
}

const char *topic_owasp(const char *rule)
{
    for (size_t i = 0; i < ARRAY_LEN(entries); i++)
        if (str_starts(rule, entries[i].prefix))
            return entries[i].entry;
    return NULL;
}
