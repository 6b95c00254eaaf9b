/* The report for a person at a terminal. */
#pragma once

#include "proto/json.h"

void report_write_text(struct buf *out, const cJSON *report);
