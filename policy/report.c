#include "policy/report.h"

#include "policy/report/text.h"
#if __has_include("policy/html/html.h")
#include "policy/html/html.h"
#endif

const char *report_format_name(enum report_format format)
{
    static const char *const names[REPORT_FORMAT_COUNT] = {
        [REPORT_TEXT] = "text",   [REPORT_JSON] = "json",         [REPORT_SARIF] = "sarif",
        [REPORT_JUNIT] = "junit", [REPORT_MARKDOWN] = "markdown", [REPORT_HTML] = "html",
    };
    return names[format];
}

void report_show(struct buf *out, const cJSON *report, const struct report_view *view)
{
    switch (view->format) {
    case REPORT_TEXT:
        report_write_text(out, report);
        break;
#if __has_include("policy/html/html.h")
    case REPORT_HTML:
        html_write(out, report, view->events);
        break;
#endif
    default:
        json_print(out, report, JSON_INDENTED);
        buf_add_char(out, '\n');
    }
}

void report_write(struct buf *out, const cJSON *report, enum report_format format)
{
    report_show(out, report, &(struct report_view){ .format = format });
}

int report_exit_status(const cJSON *report)
{
    const char *verdict = json_get_string(report, "verdict");
    return str_eq(verdict, "pass") ? 0 : str_eq(verdict, "fail") ? 2 : 1;
}
