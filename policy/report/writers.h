/* The formats for machines, which docs/reference/formats.md defines. Each takes a single or a batch
 * report.
 */
#pragma once

#include "policy/report.h"

typedef void report_writer(struct buf *out, const cJSON *report, const struct report_view *view);

report_writer sarif_write, junit_write, markdown_write;
report_writer approvals_write, claude_code_write, codex_write, gemini_write;
