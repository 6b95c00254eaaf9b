/* The page for a reviewer, which docs/reference/formats.md describes: one file that loads and runs
 * nothing. */
#pragma once

#include "proto/json.h"

/* `report` is an audit's or a batch's. `events` is the text of that audit's evidence log, or empty
 * if there is none; the page then says what it can't show. */
void html_write(struct buf *out, const cJSON *report, struct slice events);
