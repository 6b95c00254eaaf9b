/* JSON written with single quotes, so that tables of it stay readable. */
#pragma once

#include "proto/json.h"

char *quoted_text(const char *quoted);
cJSON *quoted_parse(const char *quoted);
