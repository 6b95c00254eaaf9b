#pragma once

#include <stdbool.h>

/* Whether two texts have the same words, whatever the space between them. */
bool word_diff_same(const char *before, const char *after);

/* The changes with a few words around each, as in "… the [-old-] {+new+} name …". */
char *word_diff(const char *before, const char *after);
