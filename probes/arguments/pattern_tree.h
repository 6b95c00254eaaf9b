/* A regular expression as far as writing a match needs it. */
#pragma once

#include "probes/arguments/pattern.h"

#define PATTERN_GROUPS 10

enum pattern_kind {
    PATTERN_CHOICE,    /* one of its children, which are sequences */
    PATTERN_SEQUENCE,  /* all of its children */
    PATTERN_CHARACTER, /* one of `characters` */
    PATTERN_LOOKAHEAD, /* a choice that takes up no text of its own */
    PATTERN_BACKREFERENCE,
};

struct pattern {
    enum pattern_kind kind;
    size_t least, most; /* repeats */
    size_t group;       /* captured or referred to; 0 for none */
    struct pattern **children;
    size_t child_count;
    int32_t *characters; /* the plainest first */
    size_t character_count;
};
