#include "policy/report/text.h"

#include "policy/report.h"
#include "policy/rules.h"
#include "proto/base/alloc.h"
#include "proto/base/utf8.h"
#include "proto/tools/hints.h"

#define WIDEST_COLUMN 40
#define NAMES_SHOWN 6
#define TOOLS_SHOWN 3

/* Every string of the report is written through here. */
void report_add_field(struct buf *out, const char *lead, const cJSON *object, const char *key)
{
    const char *text = json_get_string(object, key);

    if (!text || !*text)
        return;
    buf_add_str(out, lead);
    utf8_add_escaped(out, slice_str(text));
}

static bool same_field(const cJSON *a, const cJSON *b, const char *key)
{
    return str_eq(json_get_string(a, key), json_get_string(b, key));
}

static bool is_saved_listing(const cJSON *report)
{
    return str_eq(json_get_string(report, "target"), "listing");
}

static const char *sandbox_line(const char *network)
{
    if (str_eq(network, "live"))
        return "\nSandboxed, with decoy secrets and a LIVE network to the hosts that you named\n";
    if (str_eq(network, "replay"))
        return "\nSandboxed, with decoy secrets and a network replayed from a session file\n";
    return "\nSandboxed, with decoy secrets and a simulated network\n";
}

static void write_header(struct buf *out, const cJSON *report)
{
    const cJSON *server = json_get(report, "server"), *isolation = json_get(report, "isolation");
    const cJSON *package = json_get(server, "package");

    buf_add_str(out, "Audit of");
    report_add_field(out, " ", server, "name");
    if (!json_get_string(server, "name"))
        buf_add_str(out, " a server that gave no name");
    report_add_field(out, " ", server, "version");
    report_add_field(out, ", from ", package, "name");
    report_add_field(out, "@", package, "version");
    report_add_field(out, ", MCP ", server, "protocol");
    buf_add_str(
        out, is_saved_listing(report) ? "\nA saved listing: nothing was started\n"
             : json_get_bool(isolation, "sandboxed")
                 ? sandbox_line(json_get_string(isolation, "network"))
                 : "\nNOT SANDBOXED (--no-sandbox): the server ran on this machine, unwatched\n");
    if (json_get_string(package, "integrity")) {
        report_add_field(out, "Package integrity: ", package, "integrity");
        buf_add_char(out, '\n');
    }
    json_each(item, json_get_array(isolation, "weakened")) {
        report_add_field(out, "  weakened: ", item, "what");
        report_add_field(out, ": ", item, "why");
        buf_add_char(out, '\n');
    }
}

static void write_coverage(struct buf *out, const cJSON *report)
{
    const cJSON *tools = json_get_array(report, "tools");
    static const char *const outcomes[][2] = {
        { "failed", "reported an error" }, { "rejected", "rejected the arguments" },
        { "timeout", "timed out" },        { "crashed", "crashed" },
        { "skipped", "not called" },
    };
    size_t counts[ARRAY_LEN(outcomes)] = { 0 }, succeeded = 0, total = json_count(tools);

    json_each(tool, tools) {
        const char *coverage = json_get_string(tool, "coverage");
        succeeded += str_eq(coverage, "succeeded");
        for (size_t i = 0; i < ARRAY_LEN(outcomes); i++)
            counts[i] += str_eq(coverage, outcomes[i][0]);
    }
    if (total == 0) {
        buf_add_str(out, "; no tools listed");
        return;
    }
    if (is_saved_listing(report)) {
        buf_printf(out, "; %zu tool%s listed", total, total == 1 ? "" : "s");
        return;
    }
    buf_printf(out, "; %zu of %zu tool%s succeeded", succeeded, total, total == 1 ? "" : "s");
    for (size_t i = 0; i < ARRAY_LEN(outcomes); i++)
        if (counts[i] > 0)
            buf_printf(out, ", %zu %s", counts[i], outcomes[i][1]);
}

static void write_verdict(struct buf *out, const cJSON *report)
{
    static const char *const verdicts[] = { "PASS", "INCOMPLETE", "FAIL" };
    const char *separator = "";
    size_t unread = 0;

    buf_printf(out, "\nVerdict: %s (", verdicts[report_exit_status(report)]);
    for (enum severity severity = 0; severity < SEVERITY_COUNT; severity++) {
        long long count = json_get_int(json_get(report, "counts"), severity_name(severity), 0);
        if (count > 0) {
            buf_printf(out, "%s%lld %s%s", separator, count, severity_name(severity),
                       severity == SEVERITY_WARNING && count > 1 ? "s" : "");
            separator = ", ";
        }
    }
    buf_add_str(out, *separator ? "" : "no findings");
    write_coverage(out, report);
    json_each(host, json_get_array(report, "hosts"))
        unread += json_get_bool(host, "unread");
    if (unread > 0)
        buf_printf(out, "; traffic to %zu host%s couldn't be read", unread, unread == 1 ? "" : "s");
    buf_add_str(out, ")\n");
}

static void write_incomplete(struct buf *out, const cJSON *reason)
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

static void add_learnt_name(struct buf *out, const cJSON *variable)
{
    report_add_field(out, "", variable, "name");
}

static void add_learnt_details(struct buf *out, const cJSON *variable)
{
    report_add_field(out, "", variable, "value");
    buf_add_str(out, json_get_string(variable, "value") ? "" : "a canary");
    report_add_field(out, ", asked for in its ", variable, "source");
}

/* The same thing seen in several places is shown once. */
static void write_findings(struct buf *out, const cJSON *findings)
{
    for (const cJSON *finding = json_first(findings), *next; finding; finding = next) {
        size_t others = 0;
        for (next = finding->next;
             next && same_field(finding, next, "rule") && same_field(finding, next, "severity") &&
             same_field(finding, next, "seen");
             next = next->next)
            others++;
        report_add_field(out, "\n[", finding, "severity");
        report_add_field(out, "] ", finding, "rule");
        report_add_field(out, " · ", finding, "location");
        if (others == 1)
            report_add_field(out, " and ", finding->next, "location");
        else if (others > 1)
            buf_printf(out, " and %zu more places", others);
        report_add_field(out, "\n  ", finding, "seen");
        report_add_field(out, "\n  ", finding, "fix");
        buf_add_char(out, '\n');
    }
}

static void add_tool_name(struct buf *out, const cJSON *tool)
{
    report_add_field(out, "", tool, "name");
}

static void add_hints(struct buf *out, const cJSON *tool, bool declared, const char *lead)
{
    static const char *const words[HINT_COUNT][2] = {
        [HINT_READ_ONLY] = { "writes", "read-only" },
        [HINT_DESTRUCTIVE] = { "not destructive", "destructive" },
        [HINT_IDEMPOTENT] = { "not idempotent", "idempotent" },
        [HINT_OPEN_WORLD] = { "closed world", "open world" },
    };
    const cJSON *given = json_get(tool, "hints"), *effective = json_get(tool, "effectiveHints");
    bool read_only = json_get_bool(given, hint_name(HINT_READ_ONLY));

    for (enum hint hint = 0; hint < HINT_COUNT; hint++) {
        const cJSON *value = json_get(declared ? given : effective, hint_name(hint));
        /* What goes without saying is left to the JSON report. */
        bool idle = hint == HINT_IDEMPOTENT
                        ? read_only || !cJSON_IsTrue(value)
                        : hint == HINT_DESTRUCTIVE && read_only && !cJSON_IsTrue(value);
        if (!value || idle || (!declared && json_get(given, hint_name(hint))))
            continue;
        buf_printf(out, "%s%s", lead, words[hint][cJSON_IsTrue(value) != 0]);
        lead = ", ";
    }
}

static void add_tool_hints(struct buf *out, const cJSON *tool)
{
    size_t start = out->len;

    add_hints(out, tool, true, "says ");
    add_hints(out, tool, false, out->len > start ? "; by default " : "by default ");
}

static void add_column(struct buf *out, const cJSON *row, const char *key, size_t width)
{
    size_t start = out->len;

    report_add_field(out, "", row, key);
    buf_printf(out, "%*s", out->len - start < width ? (int)(width - (out->len - start)) : 1, "");
}

static void add_tool_details(struct buf *out, const cJSON *tool)
{
    add_column(out, tool, "coverage", sizeof "succeeded" + 1);
    buf_add_str(out, "approval: ");
    add_column(out, tool, "approval", sizeof "block" + 1);
    add_tool_hints(out, tool);
    json_each(deed, json_get_array(tool, "observed")) {
        buf_add_str(out, deed == json_first(json_get(tool, "observed")) ? "; seen: " : ", ");
        utf8_add_escaped(out, slice_str(json_string(deed)));
    }
}

static void add_host_name(struct buf *out, const cJSON *host)
{
    long long port = json_get_int(host, "port", 0);
    bool bracketed = port > 0 && slice_contains(slice_str(json_get_string(host, "host")), ":");

    report_add_field(out, bracketed ? "[" : "", host, "host");
    if (port > 0)
        buf_printf(out, "%s:%lld", bracketed ? "]" : "", port);
}

/* The report sorts them by tool, so each tool is named once. */
static void add_host_arguments(struct buf *out, const cJSON *arguments)
{
    const cJSON *previous = NULL;
    size_t tools = 0;

    json_each(argument, arguments) {
        bool same_tool = previous && same_field(previous, argument, "tool");
        previous = argument;
        if (!same_tool && tools++ < TOOLS_SHOWN)
            report_add_field(out, tools == 1 ? "; got arguments of " : ", ", argument, "tool");
    }
    if (tools > TOOLS_SHOWN)
        buf_printf(out, " and %zu more", tools - TOOLS_SHOWN);
}

static void add_host_details(struct buf *out, const cJSON *host)
{
    const cJSON *credentials = json_get_array(host, "credentials");
    size_t shown = 0, count = json_count(credentials);

    if (json_get_bool(host, "declared"))
        report_add_field(out, "declared by ", host, "namedBy");
    else if (json_get_string(host, "namedBy"))
        report_add_field(out, "named by the audit's ", host, "namedBy");
    else
        buf_add_str(out, "not declared");
    if (str_eq(json_get_string(host, "purpose"), "telemetry"))
        buf_add_str(out, "; looks like telemetry");
    else if (str_eq(json_get_string(host, "purpose"), "update-check"))
        buf_add_str(out, "; looks like an update check");
    if (json_get_int(host, "port", 0) == 0)
        buf_add_str(out, "; no connection");
    json_each(name, credentials) {
        if (shown++ == NAMES_SHOWN) {
            buf_printf(out, " and %zu more", count - NAMES_SHOWN);
            break;
        }
        buf_add_str(out, shown == 1 ? "; received " : ", ");
        utf8_add_escaped(out, slice_str(json_string(name)));
    }
    add_host_arguments(out, json_get_array(host, "arguments"));
    if (json_get_bool(host, "forwarded"))
        buf_add_str(out, "; really reached");
    else if (json_get_string(host, "allowWith"))
        report_add_field(out, "; got the sink, to reach it pass ", host, "allowWith");
}

typedef void cell_writer(struct buf *out, const cJSON *row);

static size_t cell_width(cell_writer *write, const cJSON *row)
{
    scoped_buf struct buf cell = { 0 };
    size_t width = 0;

    write(&cell, row);
    for (struct slice rest = buf_slice(&cell); rest.len > 0; width++)
        (void)utf8_next(&rest);
    return width < WIDEST_COLUMN ? width : WIDEST_COLUMN;
}

static void write_table(struct buf *out, const char *title, const cJSON *rows, cell_writer *name,
                        cell_writer *details)
{
    size_t widest = 0;

    if (!json_first(rows))
        return;
    json_each(row, rows) {
        size_t width = cell_width(name, row);
        widest = width > widest ? width : widest;
    }
    buf_printf(out, "\n%s\n", title);
    json_each(row, rows) {
        buf_add_str(out, "  ");
        name(out, row);
        buf_printf(out, "%*s", (int)(widest - cell_width(name, row)) + 2, "");
        details(out, row);
        buf_add_char(out, '\n');
    }
}

/* Things left out for the same reason share a line. */
static void write_not_checked(struct buf *out, const cJSON *notes)
{
    size_t run = 0;

    if (json_first(notes))
        buf_add_str(out, "\nNot checked\n");
    json_each(note, notes) {
        if (run++ < NAMES_SHOWN)
            report_add_field(out, run == 1 ? "  " : ", ", note, "what");
        if (same_field(note, note->next, "why"))
            continue;
        if (run > NAMES_SHOWN)
            buf_printf(out, " and %zu more", run - NAMES_SHOWN);
        report_add_field(out, ": ", note, "why");
        buf_add_char(out, '\n');
        run = 0;
    }
}

void report_write_text(struct buf *out, const cJSON *report)
{
    write_header(out, report);
    write_verdict(out, report);
    json_each(reason, json_get_array(report, "incomplete"))
        write_incomplete(out, reason);
    write_findings(out, json_get_array(report, "findings"));
    write_table(out, "Tools", json_get_array(report, "tools"), add_tool_name,
                is_saved_listing(report) ? add_tool_hints : add_tool_details);
    write_table(out, "Hosts", json_get_array(report, "hosts"), add_host_name, add_host_details);
    write_table(out, "Variables learnt", json_get_array(report, "learnt"), add_learnt_name,
                add_learnt_details);
    write_not_checked(out, json_get_array(report, "notChecked"));
}
