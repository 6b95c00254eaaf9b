/* GitHub's Markdown, for a job summary or a comment. */
#include <ctype.h>

#include "policy/report/summary.h"
#include "policy/report/tables.h"
#include "policy/report/text.h"
#include "policy/report/writers.h"
#include "proto/base/alloc.h"

/* A job summary of more than 1 MiB is dropped whole. */
#define MOST_BYTES (1000 * KIB)
#define WORD_JOINER "&#8288;"

/* Links, mentions, references to issues and emoji are found after escapes have been undone, so an
 * invisible joiner has to part them. */
static bool needs_joiner(const char *at)
{
    return strchr("@#:", *at) ? at[1] && at[1] != ' '
                              : strncasecmp(at, "www.", 4) == 0 || strncasecmp(at, "gh-", 3) == 0;
}

static void add_inert(struct buf *out, const char *text)
{
    for (const char *at = text; *at; at++) {
        bool within_word =
            *at == '_' && at > text && isalnum((uint8_t)at[-1]) && isalnum((uint8_t)at[1]);
        if (strchr("<>&", *at))
            buf_add_str(out, *at == '<' ? "&lt;" : *at == '>' ? "&gt;" : "&amp;");
        else if (*at == '|')
            buf_add_str(out, "&#124;");
        else
            buf_printf(out, strchr("\\`*_[]~$#", *at) && !within_word ? "\\%c" : "%c", *at);
        buf_add_str(out, needs_joiner(at) ? WORD_JOINER : "");
    }
}

/* All of a report's text passes through these two, and `lead` keeps it from starting a line. */
static void add_written(struct buf *out, const char *lead, cell_writer *write, const cJSON *item)
{
    scoped_buf struct buf text = { 0 };

    write(&text, item);
    buf_add_str(out, lead);
    add_inert(out, buf_str(&text));
}

static void add_member(struct buf *out, const char *lead, const cJSON *item, const char *key)
{
    scoped_buf struct buf text = { 0 };

    report_add_field(&text, "", item, key);
    buf_add_str(out, lead);
    add_inert(out, buf_str(&text));
}

static void write_notes(struct buf *out, const char *lead, cell_writer *write, const cJSON *notes)
{
    json_each(note, notes) {
        add_written(out, lead, write, note);
        buf_add_char(out, '\n');
    }
    buf_add_str(out, json_first(notes) ? "\n" : "");
}

static void write_verdict(struct buf *out, const cJSON *report)
{
    buf_printf(out, "**Verdict: %s**", summary_verdict(report));
    add_written(out, " (", summary_add_counts, report);
    buf_add_str(out, ")\n\n");
    write_notes(out, "- **Not completed:** ", summary_add_reason,
                json_get_array(report, "incomplete"));
}

static void write_findings(struct buf *out, const cJSON *report, bool waived)
{
    const char *head =
        waived ? "| Waived | Rule | Where | What was seen | Why | Fingerprint |\n"
               : "| Severity | Rule | Where | What was seen | What to do | Fingerprint |\n";

    json_each(finding, json_get_array(report, "findings")) {
        if (json_get_bool(finding, "waived") != waived)
            continue;
        if (head)
            buf_printf(out, "%s|---|---|---|---|---|---|\n", ptr_move(head));
        add_member(out, "| ", finding, "severity");
        add_member(out, " | ", finding, "rule");
        add_member(out, " | ", finding, "location");
        add_member(out, " | ", finding, "seen");
        add_written(out, " | ", summary_add_advice, finding);
        add_member(out, " | ", finding, "fingerprint");
        buf_add_str(out, " |\n");
    }
    buf_add_str(out, head ? "" : "\n");
}

static void add_tool_row(struct buf *out, const cJSON *tool)
{
    add_member(out, "| ", tool, "name");
    add_member(out, " | ", tool, "approval");
    add_member(out, " | ", tool, "coverage");
    add_written(out, " | ", tables_add_hints, tool);
    add_written(out, " | ", tables_add_observed, tool);
}

static void add_host_row(struct buf *out, const cJSON *host)
{
    add_written(out, "| ", tables_add_host, host);
    add_written(out, " | ", tables_add_host_details, host);
}

static void add_note_row(struct buf *out, const cJSON *note)
{
    add_member(out, "| ", note, "what");
    add_member(out, " | ", note, "why");
}

static void add_skipped_row(struct buf *out, const cJSON *entry)
{
    add_member(out, "| ", entry, "name");
    add_member(out, " | ", entry, "why");
}

static void write_folded(struct buf *out, const char *title, const char *head, cell_writer *add_row,
                         const cJSON *rows)
{
    if (!json_first(rows))
        return;
    buf_printf(out, "<details><summary>%s (%zu)</summary>\n\n%s\n", title, json_count(rows), head);
    json_each(row, rows) {
        add_row(out, row);
        buf_add_str(out, " |\n");
    }
    buf_add_str(out, "\n</details>\n\n");
}

static void write_audit(struct buf *out, const cJSON *report)
{
    write_verdict(out, report);
    if (json_get(report, "isolation")) {
        add_written(out, "", summary_add_isolation, report);
        buf_add_str(out, ".\n\n");
    }
    write_notes(out, "- **Weakened:** ", summary_add_reason,
                json_get_array(json_get(report, "isolation"), "weakened"));
    write_findings(out, report, false);
    write_notes(out, "- ", summary_add_unlisted, json_get_array(report, "unlisted"));
    write_findings(out, report, true);
    write_notes(out, "- ", summary_add_unused_waiver, json_get_array(report, "unusedWaivers"));
    write_folded(out, "Tools",
                 "| Tool | Approval | Coverage | Hints | Seen |\n|---|---|---|---|---|",
                 add_tool_row, json_get_array(report, "tools"));
    write_folded(out, "Hosts", "| Host | What is known |\n|---|---|", add_host_row,
                 json_get_array(report, "hosts"));
    write_folded(out, "Not checked", "| What | Why |\n|---|---|", add_note_row,
                 json_get_array(report, "notChecked"));
}

static void write_batch(struct buf *out, const cJSON *batch)
{
    buf_add_str(out, "## MCP audit of a batch\n\n");
    write_verdict(out, batch);
    buf_add_str(out, "| Server | Verdict | Findings and coverage |\n|---|---|---|\n");
    audited_each(audited, batch) {
        add_member(out, "| ", audited.entry, "name");
        buf_printf(out, " | %s", summary_verdict(audited.report));
        add_written(out, " | ", summary_add_counts, audited.report);
        buf_add_str(out, " |\n");
    }
    buf_add_char(out, '\n');
    write_notes(out, "- ", summary_add_unused_waiver, json_get_array(batch, "unusedWaivers"));
    write_folded(out, "Skipped", "| Server | Why |\n|---|---|", add_skipped_row,
                 json_get_array(batch, "skipped"));
    /* Failed servers first, in case the end is cut. */
    for (int status = 2; status >= 0; status--) {
        audited_each(audited, batch) {
            if (report_exit_status(audited.report) != status || out->len > MOST_BYTES)
                continue;
            add_member(out, "### Server ", audited.entry, "name");
            buf_add_str(out, "\n\n");
            write_audit(out, audited.report);
        }
    }
}

void markdown_write(struct buf *out, const cJSON *report, const struct report_view *view)
{
    (void)view;
    if (summary_is_batch(report)) {
        write_batch(out, report);
    } else {
        add_written(out, "## MCP audit of ", summary_add_server, report);
        buf_add_str(out, "\n\n");
        write_audit(out, report);
    }
    if (out->len <= MOST_BYTES)
        return;
    const char *end = memrchr(out->data, '\n', MOST_BYTES);
    buf_truncate(out, end ? (size_t)(end - out->data) : 0);
    buf_printf(out, "\n\n**The rest is left out, to fit a job summary. The verdict is %s.**\n",
               summary_verdict(report));
}
