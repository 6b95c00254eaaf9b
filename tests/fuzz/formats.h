/* What must hold of a report in each of its formats. */
#pragma once

#include "policy/report.h"
#include "tests/fuzz/fuzz.h"

/* A text that no format may let through as markup or as a command to a CI runner. */
#define HOSTILE_TEXT "<hostile a=\"\">\n::hostile::\x1b[8m"

void check_format(const cJSON *report, const struct report_view *view);
