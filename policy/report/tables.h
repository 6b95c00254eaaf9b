/* The tools, hosts and variables of a report: their cells for any format, and the tables as text.
 */
#pragma once

#include "policy/report.h"

typedef void cell_writer(struct buf *out, const cJSON *row);
cell_writer tables_add_hints, tables_add_observed, tables_add_host, tables_add_host_details;

void tables_write(struct buf *out, const cJSON *report, const struct report_view *view);
