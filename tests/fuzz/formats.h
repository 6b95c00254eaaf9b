/* What must hold of a report in each of its formats. */
#pragma once

#include "tests/fuzz/fuzz.h"

void check_formats(const cJSON *report);
