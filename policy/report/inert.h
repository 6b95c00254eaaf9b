/* CI runners obey commands that they find in a job's output: `::error::`, `##[group]`, `##vso[`,
 * `##teamcity[` and `section_start:`. A server's words must never become one. */
#pragma once

#include "policy/report.h"

/* Escapes one character of each in a finished output, in the way of its format. */
void inert_defuse(struct buf *text, enum report_format format);
