/* A command line as a shell would split it. Nothing is expanded. */
#pragma once

#include "proto/base/str.h"

enum words_outcome {
    WORDS_SPLIT,
    WORDS_OPEN_QUOTE,
    WORDS_NEED_SHELL, /* a pipe, a redirection, a second command or a command's output */
};

enum words_outcome words_split(const char *line, struct strlist *out);
