#include "policy/report/text.h"

#include "policy/report/inert.h"
#include "policy/report/summary.h"
#include "policy/report/tables.h"
#include "policy/report/terminal.h"
#include "policy/report/text_findings.h"
#include "proto/base/utf8.h"

#define NAMES_SHOWN 6

/* Every string of the report is written through here. */
void report_add_field(struct buf *out, const char *before, const cJSON *object, const char *key)
{
    const char *text = json_get_string(object, key);

    if (!text || !*text)
        return;
    buf_add_str(out, before);
    utf8_add_escaped(out, slice_str(text));
}

bool report_same_field(const cJSON *a, const cJSON *b, const char *key)
{
    return str_eq(json_get_string(a, key), json_get_string(b, key));
}

void report_add_title(struct buf *out, const char *title, const struct report_view *view)
{
    size_t start = out->len + 1;

    buf_printf(out, "\n%s", title);
    terminal_paint(out, start, PAINT_BOLD, view);
    buf_add_char(out, '\n');
}

static void write_header(struct buf *out, const cJSON *report)
{
    buf_add_str(out, "Audit of ");
    summary_add_server(out, report);
    buf_add_char(out, '\n');
    summary_add_isolation(out, report);
    report_add_field(out, "\nPackage integrity: ", json_get(json_get(report, "server"), "package"),
                     "integrity");
    json_each(item, json_get_array(json_get(report, "isolation"), "weakened")) {
        buf_add_str(out, "\n  weakened: ");
        summary_add_reason(out, item);
    }
    buf_add_char(out, '\n');
}

static void write_verdict(struct buf *out, const cJSON *report, const struct report_view *view)
{
    static const enum paint paints[] = { PAINT_GREEN, PAINT_YELLOW, PAINT_RED };
    size_t start = out->len + 1;

    buf_printf(out, "\nVerdict: %s", summary_verdict(report));
    terminal_paint(out, start, paints[report_exit_status(report)], view);
    buf_add_str(out, " (");
    summary_add_counts(out, report);
    buf_add_str(out, ")\n");
}

void text_write_incomplete(struct buf *out, const cJSON *reason)
{
    struct slice log = slice_str(json_get_string(reason, "stderr")), line;

    report_add_field(out, "  Not completed in phase ", reason, "phase");
    report_add_field(out, " · ", reason, "what");
    report_add_field(out, ": ", reason, "why");
    report_add_field(out, "\n    The process ", reason, "exit");
    buf_add_char(out, '\n');
    if (json_get(reason, "stderr"))
        buf_add_str(out, log.len ? "    Its stderr ends:\n" : "    Its stderr is empty\n");
    while (slice_split(&log, '\n', &line)) {
        buf_add_str(out, "    | ");
        utf8_add_escaped(out, line);
        buf_add_char(out, '\n');
    }
    if (json_get_string(reason, "next")) {
        report_add_field(out, "    Try next, with your other options:\n      ", reason, "next");
        buf_add_char(out, '\n');
    }
}

/* Things left out for the same reason share a line. */
static void write_not_checked(struct buf *out, const cJSON *notes, const struct report_view *view)
{
    size_t run = 0;

    if (json_first(notes))
        report_add_title(out, "Not checked", view);
    json_each(note, notes) {
        if (run++ < NAMES_SHOWN)
            report_add_field(out, run == 1 ? "  " : ", ", note, "what");
        if (report_same_field(note, note->next, "why"))
            continue;
        if (run > NAMES_SHOWN)
            buf_printf(out, " and %zu more", run - NAMES_SHOWN);
        report_add_field(out, ": ", note, "why");
        buf_add_char(out, '\n');
        run = 0;
    }
}

static void write_sections(struct buf *out, const cJSON *report, const struct report_view *view)
{
    write_header(out, report);
    write_verdict(out, report, view);
    json_each(reason, json_get_array(report, "incomplete"))
        text_write_incomplete(out, reason);
    text_write_findings(out, report, view);
    tables_write(out, report, view);
    text_write_waivers(out, report, view);
    write_not_checked(out, json_get_array(report, "notChecked"), view);
}

void text_write(struct buf *out, const cJSON *report, const struct report_view *view)
{
    scoped_buf struct buf text = { 0 };

    if (!view->columns) {
        write_sections(out, report, view);
        return;
    }
    write_sections(&text, report, view);
    /* The top of a long report has scrolled away by now. */
    write_verdict(&text, report, view);
    /* Escapes take room, so they come before the wrapping as well as after. */
    inert_defuse(&text, REPORT_TEXT);
    terminal_wrap(out, buf_slice(&text), view->columns);
}
