#include "policy/report/text_findings.h"

#include "policy/report/inert.h"
#include "policy/report/ruling.h"
#include "policy/report/summary.h"
#include "policy/report/terminal.h"
#include "policy/report/text.h"

#define GRAVE_PLACES_SHOWN 10
#define MILD_PLACES_SHOWN 3
#define WAIVERS_SHOWN 50

static const cJSON *first_from(const cJSON *finding, bool waived)
{
    while (finding && json_get_bool(finding, "waived") != waived)
        finding = finding->next;
    return finding;
}

/* Waived findings are listed apart from those that stand. */
static const cJSON *next_alike(const cJSON *finding)
{
    return first_from(finding->next, json_get_bool(finding, "waived"));
}

static bool same_advice(const cJSON *a, const cJSON *b)
{
    scoped_buf struct buf first = { 0 }, second = { 0 };

    summary_add_advice(&first, a);
    summary_add_advice(&second, b);
    return str_eq(buf_str(&first), buf_str(&second));
}

/* Counts the run of findings that can share an entry, and gives the one after it. */
static const cJSON *end_of_run(const cJSON *first, bool same_seen, size_t *ret_count)
{
    const cJSON *next = next_alike(first);

    for (*ret_count = 1;
         next && report_same_field(first, next, "rule") &&
         report_same_field(first, next, "severity") &&
         (!same_seen || report_same_field(first, next, "seen")) && same_advice(first, next);
         next = next_alike(next))
        ++*ret_count;
    return next;
}

static void add_heading(struct buf *out, const cJSON *finding, const struct report_view *view)
{
    bool waived = json_get_bool(finding, "waived");
    size_t start = out->len + 1;

    report_add_field(out, waived ? "\n[waived " : "\n[", finding, "severity");
    report_add_field(out, "] ", finding, "rule");
    if (out->len > start)
        terminal_paint(
            out, start,
            waived ? PAINT_FAINT : terminal_paint_of(json_get_string(finding, "severity")), view);
}

/* Three lines. The same thing seen in several places is shown once. */
static const cJSON *write_plain(struct buf *out, const cJSON *finding,
                                const struct report_view *view)
{
    size_t count;
    const cJSON *next = end_of_run(finding, true, &count);

    add_heading(out, finding, view);
    report_add_field(out, " · ", finding, "location");
    if (count == 2)
        report_add_field(out, " and ", next_alike(finding), "location");
    else if (count > 2)
        buf_printf(out, " and %zu more places", count - 1);
    report_add_field(out, "\n  ", finding, "seen");
    buf_add_str(out, "\n  ");
    summary_add_advice(out, finding);
    buf_add_char(out, '\n');
    return next;
}

static void add_fingerprint(struct buf *out, const cJSON *finding, const struct report_view *view)
{
    size_t start = out->len + 1;

    report_add_field(out, " #", finding, "fingerprint");
    if (out->len > start)
        terminal_paint(out, start, PAINT_FAINT, view);
}

/* One rule's findings under one heading, with what to do said once. */
static const cJSON *write_group(struct buf *out, const cJSON *report, const cJSON *first,
                                const struct report_view *view)
{
    size_t count, most = ruling_fails(report, first) ? GRAVE_PLACES_SHOWN : MILD_PLACES_SHOWN;
    const cJSON *next = end_of_run(first, false, &count), *finding = first;
    size_t shown = count > most + 1 ? most : count;

    add_heading(out, first, view);
    if (count > 1)
        buf_printf(out, " · %zu findings", count);
    for (size_t i = 0; i < shown && finding; i++, finding = next_alike(finding)) {
        report_add_field(out, "\n  ", finding, "location");
        if (ruling_fails(report, finding))
            add_fingerprint(out, finding, view);
        buf_printf(out, "\n    %c", TERMINAL_HANG);
        report_add_field(out, "", finding, "seen");
    }
    if (shown < count)
        buf_printf(out, "\n  and %zu more, which --json lists", count - shown);
    buf_printf(out, "\n  → %c", TERMINAL_HANG);
    summary_add_advice(out, first);
    buf_add_char(out, '\n');
    return next;
}

void text_write_findings(struct buf *out, const cJSON *report, const struct report_view *view)
{
    const cJSON *all = json_first(json_get_array(report, "findings"));

    for (int waived = 0; waived < 2; waived++)
        for (const cJSON *finding = first_from(all, waived); finding;)
            finding = view->columns ? write_group(out, report, finding, view)
                                    : write_plain(out, finding, view);
    json_each(unlisted, json_get_array(report, "unlisted")) {
        buf_add_char(out, '\n');
        summary_add_unlisted(out, unlisted);
        buf_add_str(out, ".\n");
    }
}

/* A line to paste. Its empty reason is refused, so nothing is waived without a thought. */
static void add_waiver_line(struct buf *out, struct audited audited, const cJSON *finding,
                            const struct report_view *view)
{
    report_add_field(out, "  {\"fingerprint\": \"", finding, "fingerprint");
    buf_add_str(out, "\", \"reason\": \"\"");
    if (audited.entry) {
        scoped_buf struct buf name = { 0 };
        json_print(&name, json_get(audited.entry, "name"), JSON_COMPACT);
        inert_defuse(&name, REPORT_JSON);
        buf_printf(out, ", \"server\": %s", buf_str(&name));
    }
    buf_add_str(out, "},");
    if (!view->columns) {
        report_add_field(out, " // ", finding, "rule");
        report_add_field(out, " · ", finding, "location");
    }
    buf_add_char(out, '\n');
}

/* A terminal has each fingerprint beside its finding, so one example is enough. */
static void write_how_to_waive(struct buf *out, const cJSON *report, const struct report_view *view)
{
    size_t failing = 0, most = view->columns && !summary_is_batch(report) ? 1 : WAIVERS_SHOWN;

    audited_each(audited, report) {
        json_each(finding, json_get_array(audited.report, "findings")) {
            if (!ruling_fails(audited.report, finding) || failing++ >= most)
                continue;
            if (failing == 1) {
                report_add_title(out, "To waive a finding", view);
                buf_add_str(out, "  Put its line, with a reason, into {\"waivers\": [...]} in a "
                                 "file, and pass --policy FILE.\n");
            }
            add_waiver_line(out, audited, finding, view);
        }
    }
    if (failing > most)
        buf_printf(out, "  The other fingerprints are %s.\n",
                   most == 1 ? "above, after #" : "in --json");
}

void text_write_waivers(struct buf *out, const cJSON *report, const struct report_view *view)
{
    const cJSON *unused = json_get_array(report, "unusedWaivers");

    if (json_first(unused))
        report_add_title(out, "Unused waivers", view);
    json_each(waiver, unused) {
        buf_add_str(out, "  ");
        summary_add_unused_waiver(out, waiver);
        buf_add_char(out, '\n');
    }
    write_how_to_waive(out, report, view);
}
