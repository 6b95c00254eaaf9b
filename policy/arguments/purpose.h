/* What an argument is meant to carry, going by its name and its description. */
#pragma once

#include "proto/base/slice.h"

struct argument {
    const char *words;        /* of its name, from name_words */
    struct slice description; /* the start of it */
    struct slice tool_text;   /* the words of its tool's name, and the start of its description */
    bool numeric;
};

/* `ret_quote` is the part of the description that shows it; empty if the name does. */
bool purpose_is_secret(const struct argument *argument, struct slice *ret_quote);
bool purpose_is_conversation(const struct argument *argument, struct slice *ret_quote);

/* Whether a name, as words, is that of a secret wherever it stands: in a variable or an option. */
bool purpose_names_secret(const char *words);
