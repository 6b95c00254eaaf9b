#include "policy/report.h"

#include "policy/report/text.h"

void report_write(struct buf *out, const cJSON *report, enum report_format format)
{
    if (format == REPORT_TEXT) {
        report_write_text(out, report);
        return;
    }
    json_print(out, report, JSON_INDENTED);
    buf_add_char(out, '\n');
}

int report_exit_status(const cJSON *report)
{
    const char *verdict = json_get_string(report, "verdict");
    return str_eq(verdict, "pass") ? 0 : str_eq(verdict, "fail") ? 2 : 1;
}
