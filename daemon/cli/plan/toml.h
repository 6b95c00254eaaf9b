/* As much of TOML as settings files need, for which Debian has no C library. No I/O. */
#pragma once

#include "proto/json.h"

/* Gives the tree as JSON. Numbers, dates and booleans become their text. Each table's `valueint`
 * is the line where it begins. */
int toml_parse(const char *text, cJSON **ret, struct error *err);
