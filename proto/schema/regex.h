/* JSON Schema's regular expressions, run by PCRE2 within a budget. */
#pragma once

#include "proto/base/slice.h"
#include "proto/schema/work.h"

#define REGEX_MOST_BYTES 4096

struct regex;

/* NULL if the pattern is too long, too costly or broken. */
struct regex *regex_compile(struct slice pattern, struct work *work);
void regex_free(struct regex *regex);

/* A search that runs over its limits finds nothing. */
bool regex_finds(struct regex *regex, struct slice text, struct work *work);
