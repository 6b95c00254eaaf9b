/* Terminal escape sequences in text. */
#pragma once

#include "proto/base/slice.h"

/* From the mildest. */
enum terminal_effect {
    TERMINAL_NONE,
    TERMINAL_COLOUR,
    TERMINAL_CONCEAL,
    TERMINAL_CONTROL, /* moves the cursor, erases, or sends the terminal a command */
};

/* The length of the sequence that `text` starts with, or 0. Of one that carries a string, such as a
 * link or a title, only the opening counts. */
size_t terminal_sequence(struct slice text);

/* The worst effect in the text; `ret` is the first sequence that has it. */
enum terminal_effect terminal_find(struct slice text, struct slice *ret);
