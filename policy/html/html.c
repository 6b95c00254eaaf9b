#include "policy/html/html.h"

#include "policy/report/text.h"

void html_write(struct buf *out, const cJSON *report, struct slice events __attribute__((unused)))
{
    scoped_buf struct buf text = { 0 };

    report_write_text(&text, report);
    buf_add_str(out, "<!doctype html>\n<meta charset=\"utf-8\"><title>mcpassay</title><pre>");
    for (const char *at = buf_str(&text); *at; at++)
        buf_printf(out, strchr("<>&", *at) ? "&#%d;" : "%c", *at);
    buf_add_str(out, "</pre>\n");
}
