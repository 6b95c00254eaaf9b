#include "policy/report.h"

#include "policy/html/html.h"
#include "policy/report/inert.h"
#include "policy/report/text.h"
#include "policy/report/writers.h"

static void write_json(struct buf *out, const cJSON *report, const struct report_view *view)
{
    (void)view;
    json_print(out, report, JSON_INDENTED);
    buf_add_char(out, '\n');
}

static void write_html(struct buf *out, const cJSON *report, const struct report_view *view)
{
    html_write(out, report, slice_of(view->events.at, view->events.len));
}

static const struct {
    const char *name;
    report_writer *write;
} formats[REPORT_FORMAT_COUNT] = {
    [REPORT_TEXT] = { "text", text_write },
    [REPORT_JSON] = { "json", write_json },
    [REPORT_SARIF] = { "sarif", sarif_write },
    [REPORT_JUNIT] = { "junit", junit_write },
    [REPORT_MARKDOWN] = { "markdown", markdown_write },
    [REPORT_HTML] = { "html", write_html },
    [REPORT_APPROVALS] = { "approvals", approvals_write },
    [REPORT_CLAUDE_CODE] = { "claude-code", claude_code_write },
    [REPORT_CODEX] = { "codex", codex_write },
    [REPORT_GEMINI] = { "gemini", gemini_write },
};

const char *report_format_name(enum report_format format)
{
    return formats[format].name;
}

void report_show(struct buf *out, const cJSON *report, const struct report_view *view)
{
    scoped_buf struct buf text = { 0 };

    formats[view->format].write(&text, report, view);
    inert_defuse(&text, view->format);
    buf_add_slice(out, buf_slice(&text));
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
