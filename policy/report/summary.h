/* What every format says of a report, as single lines of text that are safe on a terminal. */
#pragma once

#include "policy/report.h"

/* One server of a report: a single report has one, and a batch has any number. */
struct audited {
    const cJSON *report;
    const cJSON *entry; /* the batch's, with `name`, `file` and `line`; NULL for a single report */
};
bool summary_is_batch(const cJSON *report);
struct audited summary_first(const cJSON *report);
struct audited summary_next(struct audited audited);
#define audited_each(audited, whole)                                                               \
    for (struct audited(audited) = summary_first(whole); (audited).report || (audited).entry;      \
         (audited) = summary_next(audited))

bool summary_is_listing(const cJSON *report);
const char *summary_verdict(const cJSON *report); /* in capitals */

/* True also for a damaged report whose verdict is neither `pass` nor `fail`. */
bool summary_is_incomplete(const cJSON *report);

void summary_add_name(struct buf *out, struct audited audited);
void summary_add_server(struct buf *out, const cJSON *report);
void summary_add_isolation(struct buf *out, const cJSON *report);
void summary_add_counts(struct buf *out, const cJSON *report);

/* As in "1 critical, 2 warnings, 1 waived"; `none` if there are no findings. */
void summary_add_severities(struct buf *out, const cJSON *report, const char *none);

/* These take an item of the report's array of that name; summary_add_reason one of `incomplete`,
 * `weakened` or `notChecked`. */
void summary_add_reason(struct buf *out, const cJSON *reason);
void summary_add_unlisted(struct buf *out, const cJSON *unlisted);
void summary_add_unused_waiver(struct buf *out, const cJSON *waiver);

/* What to do about a finding, or why it is waived. */
void summary_add_advice(struct buf *out, const cJSON *finding);

/* All reasons why it is incomplete, on one line. */
void summary_add_reasons(struct buf *out, const cJSON *report);
