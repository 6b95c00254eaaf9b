/* As much of TOML as uv's settings need, for which Debian has no C library. No I/O. */
#pragma once

#include "proto/json.h"

/* Gives the tree as JSON. Numbers, dates and booleans become their text, a dotted key stays one
 * key, and escapes other than those of quotes and backslashes lose their meaning. */
int toml_parse(const char *text, cJSON **ret, struct error *err);
