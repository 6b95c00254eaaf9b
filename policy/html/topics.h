/* Where a rule belongs: under which of the reviewer's questions, and near which OWASP entry. */
#pragma once

enum question {
    QUESTION_ABILITIES,
    QUESTION_BOUNDS,
    QUESTION_DESTINATIONS,
    QUESTION_OUTPUTS,
    QUESTION_RECORD,
    QUESTION_COUNT,
};

enum question topic_question(const char *rule);

/* An entry of the OWASP MCP Top 10, or NULL. */
const char *topic_owasp(const char *rule);
