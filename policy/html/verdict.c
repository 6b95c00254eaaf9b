/* The verdict of an audit or a batch, and why it is incomplete. */
#include "policy/html/review.h"
#include "policy/rules.h"

#define REASONS_SHOWN 50
#define LOG_LINES_SHOWN 20

struct verdict {
    const char *word, *tone, *meaning;
};

/* Whatever isn't plainly a pass or a fail is incomplete. */
static struct verdict verdict_of(const cJSON *report)
{
    const char *verdict = json_get_string(report, "verdict");

    if (str_eq(verdict, "pass"))
        return (struct verdict){ "PASS", "good", "Nothing that was seen counts as a failure." };
    if (str_eq(verdict, "fail"))
        return (struct verdict){ "FAIL", "bad", "There are findings to deal with before use." };
    return (struct verdict){ "INCOMPLETE", "warn",
                             "The audit did not finish. This is not a pass." };
}

void verdict_write_badge(struct buf *out, const cJSON *report)
{
    markup_badge(out, verdict_of(report).tone, verdict_of(report).word);
}

void verdict_write_counts(struct buf *out, const cJSON *report)
{
    size_t start = out->len;
    long long waived = json_get_int(report, "waived", 0);

    for (enum severity severity = 0; severity < SEVERITY_COUNT; severity++) {
        long long count = json_get_int(json_get(report, "counts"), severity_name(severity), 0);
        if (count > 0)
            markup(out, "%s%lld %s%s", out->len > start ? ", " : "", count, severity_name(severity),
                   severity == SEVERITY_WARNING && count > 1 ? "s" : "");
    }
    if (waived > 0)
        markup(out, "%s%lld waived", out->len > start ? "; " : "", waived);
    markup(out, "%s", out->len > start ? "" : "none");
}

static void write_reason(struct buf *out, const cJSON *reason)
{
    struct slice log = slice_str(json_get_string(reason, "stderr")), line;

    markup(out, "<li><b>Not completed: %s</b>", json_get_string(reason, "what"));
    if (json_get_string(reason, "phase"))
        markup(out, " (phase %s)", json_get_string(reason, "phase"));
    markup(out, ": %s.", json_get_string(reason, "why"));
    if (json_get_string(reason, "exit"))
        markup(out, " The process %s.", json_get_string(reason, "exit"));
    if (log.len > 0) {
        markup(out, " Its stderr ends:<pre>");
        for (int i = 0; i < LOG_LINES_SHOWN && slice_split(&log, '\n', &line); i++) {
            scoped_buf struct buf text = { 0 };
            buf_add_slice(&text, line);
            markup(out, "%s<br>", buf_str(&text));
        }
        markup(out, "</pre>");
    }
    if (json_get_string(reason, "next"))
        markup(out, " Try next: <code>%s</code>", json_get_string(reason, "next"));
    markup(out, "</li>\n");
}

void verdict_write_banner(struct buf *out, const cJSON *report)
{
    struct verdict verdict = verdict_of(report);
    size_t reasons = 0;

    markup(out, "<div class=\"verdict %s\"><strong>%s</strong><div><b>%s</b><br>Findings: ",
           verdict.tone, verdict.word, verdict.meaning);
    verdict_write_counts(out, report);
    markup(out, ".");
    if (str_in(json_get_string(report, "failOn"), "critical", "low"))
        markup(out, " The threshold for failing is <b>%s</b>.", json_get_string(report, "failOn"));
    markup(out, "<ul>");
    json_each(reason, json_get_array(report, "incomplete"))
        if (reasons++ < REASONS_SHOWN)
            write_reason(out, reason);
    markup(out, "</ul>");
    markup_left_out(out, REASONS_SHOWN, reasons, "reasons", "The JSON report");
    markup(out, "</div></div>\n");
}
