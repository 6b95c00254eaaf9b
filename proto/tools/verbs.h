/* What a tool's name says that it does, by its first verb. The words are in verbs.json. */
#pragma once

enum verb_effect {
    VERB_UNKNOWN,
    VERB_READS,
    VERB_WRITES,
    VERB_DESTROYS,
};

struct verb {
    enum verb_effect effect;
    const char *word; /* static; NULL if the effect is unknown */
};

/* The verb may follow a short prefix, as in "slack_post_message" or "pods_delete". */
struct verb verb_of(const char *tool_name);
