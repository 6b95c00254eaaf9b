/* A report as its reader gets it. Writers work from the JSON alone, so that a stored report can be
 * shown in any format, and they trust none of its text. */
#pragma once

#include "proto/json.h"

enum report_format {
    REPORT_TEXT,
    REPORT_JSON,
};

void report_write(struct buf *out, const cJSON *report, enum report_format format);

/* 0 for `pass`, 2 for `fail`, 1 for anything else. */
int report_exit_status(const cJSON *report);
