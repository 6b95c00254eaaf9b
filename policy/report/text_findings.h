/* The findings and waivers of a text report. The lines are not yet wrapped. */
#pragma once

#include "policy/report.h"

void text_write_findings(struct buf *out, const cJSON *report, const struct report_view *view);

/* The unused waivers, and how to waive what fails. It takes a single or a batch report. */
void text_write_waivers(struct buf *out, const cJSON *report, const struct report_view *view);
