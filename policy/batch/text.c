#include "policy/batch/text.h"

#include "policy/report/inert.h"
#include "policy/report/summary.h"
#include "policy/report/terminal.h"
#include "policy/report/text.h"
#include "policy/report/text_findings.h"
#include "proto/base/alloc.h"
#include "proto/base/utf8.h"

#define WIDEST_NAME 40

static long long count_in(const cJSON *object, const char *section, const char *key)
{
    return json_get_int(json_get(object, section), key, 0);
}

static const char *plural(long long count)
{
    return count == 1 ? "" : "s";
}

static void add_strings(struct buf *out, const cJSON *array, const char *separator)
{
    json_each(item, array) {
        buf_add_str(out, item == json_first(array) ? "" : separator);
        utf8_add_escaped(out, slice_str(json_string(item)));
    }
}

static void add_place(struct buf *out, const cJSON *server)
{
    report_add_field(out, " (", server, "file");
    buf_printf(out, ":%lld)", (long long)json_get_int(server, "line", 1));
}

static void add_verdict_word(struct buf *out, const cJSON *report, const struct report_view *view)
{
    size_t start = out->len;

    buf_add_str(out, summary_verdict(report));
    terminal_paint(out, start, terminal_paint_of(json_get_string(report, "verdict")), view);
}

static void write_gaps(struct buf *out, const cJSON *batch)
{
    json_each(gap, json_get_array(batch, "incomplete")) {
        report_add_field(out, "  Not completed · ", gap, "what");
        report_add_field(out, ": ", gap, "why");
        buf_add_char(out, '\n');
    }
}

static void write_verdict(struct buf *out, const cJSON *batch, const struct report_view *view)
{
    buf_add_str(out, "\nVerdict: ");
    add_verdict_word(out, batch, view);
    buf_printf(out, " (%lld passed, %lld failed, %lld incomplete)\n",
               count_in(batch, "verdicts", "pass"), count_in(batch, "verdicts", "fail"),
               count_in(batch, "verdicts", "incomplete"));
    write_gaps(out, batch);
}

static void write_header(struct buf *out, const cJSON *batch)
{
    long long count = (long long)json_count(json_get_array(batch, "servers"));

    buf_printf(out, "Batch of %lld server%s", count, plural(count));
    if (json_get(batch, "shard"))
        buf_printf(out, ": only shard %lld/%lld, which merge joins to the others",
                   count_in(batch, "shard", "index"), count_in(batch, "shard", "count"));
    buf_add_char(out, '\n');
    json_each(server, json_get_array(batch, "servers")) {
        if (json_get(server, "command")) {
            summary_add_isolation(out, json_get(server, "report"));
            buf_add_char(out, '\n');
            break;
        }
    }
}

static size_t name_width(const cJSON *server)
{
    scoped_free char *name = utf8_escaped(json_get_string(server, "name") ?: "");
    return terminal_width(slice_str(name));
}

static void add_findings_cell(struct buf *out, const cJSON *server)
{
    summary_add_severities(out, json_get(server, "report"), "-");
    if (cJSON_IsFalse(json_get(json_get(server, "repeat"), "same")))
        buf_add_str(out, "; runs differ");
}

/* The verdict comes first, so that no name can push it aside or stand in for it. */
static void write_row(struct buf *out, const cJSON *server, size_t widest,
                      const struct report_view *view)
{
    const cJSON *report = json_get(server, "report");
    size_t width = name_width(server);
    long long succeeded = 0;

    json_each(tool, json_get_array(report, "tools"))
        succeeded += str_eq(json_get_string(tool, "coverage"), "succeeded");
    buf_add_str(out, "  ");
    add_verdict_word(out, report, view);
    buf_printf(out, "%*s", (int)(sizeof "INCOMPLETE " - strlen(summary_verdict(report))), "");
    report_add_field(out, "", server, "name");
    buf_printf(out, "%*s  %5lld  %6lld  %6lld  ", width < widest ? (int)(widest - width) : 0, "",
               count_in(server, "census", "tools"), succeeded,
               count_in(server, "census", "annotated"));
    add_findings_cell(out, server);
    buf_add_char(out, '\n');
}

static void write_table(struct buf *out, const cJSON *servers, const struct report_view *view)
{
    size_t widest = strlen("Server");

    if (!json_first(servers))
        return;
    json_each(server, servers)
        if (name_width(server) > widest)
            widest = name_width(server) < WIDEST_NAME ? name_width(server) : WIDEST_NAME;
    buf_printf(out, "\n  Verdict     %-*s  Tools  Worked  Hinted  Findings\n", (int)widest,
               "Server");
    json_each(server, servers)
        write_row(out, server, widest, view);
}

static void write_agreement(struct buf *out, const cJSON *servers)
{
    long long runs = count_in(json_first(servers), "repeat", "runs"), differing = 0;

    json_each(server, servers)
        differing += !json_get_bool(json_get(server, "repeat"), "same");
    if (runs > 1 && differing == 0)
        buf_printf(out, "Repeats: each server gave the same result in all %lld runs\n", runs);
    else if (runs > 1)
        buf_printf(out, "Repeats: the %lld runs differ for %lld server%s\n", runs, differing,
                   plural(differing));
}

static void write_totals(struct buf *out, const cJSON *batch)
{
    long long tools = count_in(batch, "census", "tools"), urls = count_in(batch, "sweep", "urls");

    buf_add_str(out, json_first(json_get(batch, "servers")) ? "\n" : "");
    if (tools > 0)
        buf_printf(out,
                   "Hints: %lld of %lld tool%s annotated; %lld read-only, %lld destructive, %lld "
                   "open-world\n",
                   count_in(batch, "census", "annotated"), tools, plural(tools),
                   count_in(batch, "census", "readOnly"), count_in(batch, "census", "destructive"),
                   count_in(batch, "census", "openWorld"));
    if (urls > 0)
        buf_printf(out,
                   "URLs: %lld of %lld reachable; %lld asked for authentication, %lld answered "
                   "openly, %lld listed their tools, %lld listed write tools\n",
                   count_in(batch, "sweep", "reachable"), urls,
                   count_in(batch, "sweep", "askedAuthentication"),
                   count_in(batch, "sweep", "answeredOpenly"),
                   count_in(batch, "sweep", "listedTools"),
                   count_in(batch, "sweep", "listedWriteTools"));
    write_agreement(out, json_get(batch, "servers"));
    if (json_first(json_get_array(batch, "goneSinceBaseline"))) {
        buf_add_str(out, "Only in the baseline: ");
        add_strings(out, json_get(batch, "goneSinceBaseline"), ", ");
        buf_add_char(out, '\n');
    }
}

static void write_notes(struct buf *out, const char *lead, const cJSON *notes)
{
    json_each(note, notes) {
        buf_add_str(out, lead);
        summary_add_reason(out, note);
        buf_add_char(out, '\n');
    }
}

static void write_details(struct buf *out, const cJSON *server, const struct report_view *view)
{
    const cJSON *report = json_get(server, "report");
    const cJSON *differences = json_get(json_get(server, "repeat"), "differences");
    scoped_buf struct buf title = { 0 };

    if (!json_first(json_get(report, "findings")) && !json_first(json_get(report, "incomplete")) &&
        !json_first(differences) && !json_get(server, "goesWithout"))
        return;
    report_add_field(&title, "── ", server, "name");
    add_place(&title, server);
    report_add_title(out, buf_str(&title), view);
    json_each(reason, json_get_array(report, "incomplete"))
        text_write_incomplete(out, reason);
    if (json_first(differences)) {
        buf_add_str(out, "  Its runs differ in: ");
        add_strings(out, differences, ", ");
        buf_add_char(out, '\n');
    }
    write_notes(out, "  Goes without ", json_get(server, "goesWithout"));
    text_write_findings(out, report, view);
}

static void write_skipped(struct buf *out, const cJSON *batch)
{
    buf_add_str(out, json_first(json_get_array(batch, "skipped")) ? "\nSkipped\n" : "");
    json_each(server, json_get_array(batch, "skipped")) {
        report_add_field(out, "  ", server, "name");
        add_place(out, server);
        report_add_field(out, ": ", server, "why");
        buf_add_char(out, '\n');
    }
}

void batch_write_text(struct buf *out, const cJSON *batch, const struct report_view *view)
{
    scoped_buf struct buf text = { 0 };

    write_header(&text, batch);
    write_verdict(&text, batch, view);
    write_table(&text, json_get_array(batch, "servers"), view);
    write_totals(&text, batch);
    json_each(server, json_get_array(batch, "servers"))
        write_details(&text, server, view);
    write_skipped(&text, batch);
    text_write_waivers(&text, batch, view);
    if (!view->columns) {
        buf_add_slice(out, buf_slice(&text));
        return;
    }
    write_verdict(&text, batch, view);
    inert_defuse(&text, REPORT_TEXT);
    terminal_wrap(out, buf_slice(&text), view->columns);
}

static void add_command(struct buf *out, const cJSON *command)
{
    json_each(item, command) {
        const char *word = json_string(item) ?: "";
        const char *quote = !*word || strchr(word, ' ') ? strchr(word, '\'') ? "\"" : "'" : "";
        buf_printf(out, " %s", quote);
        utf8_add_escaped(out, slice_str(word));
        buf_add_str(out, quote);
    }
}

void batch_write_listing(struct buf *out, const cJSON *listing)
{
    long long count = (long long)json_count(json_get_array(listing, "servers"));

    buf_printf(out, "%lld server%s; nothing was started\n", count, plural(count));
    write_gaps(out, listing);
    json_each(server, json_get_array(listing, "servers")) {
        report_add_field(out, "\n  ", server, "name");
        add_place(out, server);
        buf_add_str(out, "\n   ");
        add_command(out, json_get_array(server, "command"));
        report_add_field(out, " ", server, "url");
        report_add_field(out, " error: ", server, "error");
        buf_add_char(out, '\n');
        write_notes(out, "    goes without ", json_get(server, "goesWithout"));
    }
    write_skipped(out, listing);
}
