#pragma once

#include <stdbool.h>

/* Whether the .gitignore files from `top` down would keep git from adding `path`. */
bool gitignore_matches(int root, const char *top, const char *path);
