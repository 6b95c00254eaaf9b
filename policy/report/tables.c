#include "policy/report/tables.h"

#include "policy/report/summary.h"
#include "policy/report/terminal.h"
#include "policy/report/text.h"
#include "proto/base/alloc.h"
#include "proto/base/strmap.h"
#include "proto/base/utf8.h"
#include "proto/tools/hints.h"

#define WIDEST_COLUMN 40
#define NAMES_SHOWN 6
#define TOOLS_SHOWN 3
#define GROUP_SHOWN 8

static void add_name(struct buf *out, const cJSON *row)
{
    report_add_field(out, "", row, "name");
}

static void add_learnt_details(struct buf *out, const cJSON *variable)
{
    report_add_field(out, "", variable, "value");
    buf_add_str(out, json_get_string(variable, "value") ? "" : "a canary");
    report_add_field(out, ", asked for in its ", variable, "source");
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

void tables_add_hints(struct buf *out, const cJSON *tool)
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

void tables_add_observed(struct buf *out, const cJSON *tool)
{
    json_each(deed, json_get_array(tool, "observed")) {
        buf_add_str(out, deed == json_first(json_get(tool, "observed")) ? "" : ", ");
        utf8_add_escaped(out, slice_str(json_string(deed)));
    }
}

static void add_traits(struct buf *out, const cJSON *tool)
{
    tables_add_hints(out, tool);
    buf_add_str(out, json_first(json_get_array(tool, "observed")) ? "; seen: " : "");
    tables_add_observed(out, tool);
}

static void add_tool_details(struct buf *out, const cJSON *tool)
{
    add_column(out, tool, "coverage", sizeof "succeeded" + 1);
    buf_add_str(out, "approval: ");
    add_column(out, tool, "approval", sizeof "block" + 1);
    add_traits(out, tool);
}

void tables_add_host(struct buf *out, const cJSON *host)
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
        bool same_tool = previous && report_same_field(previous, argument, "tool");
        previous = argument;
        if (!same_tool && tools++ < TOOLS_SHOWN)
            report_add_field(out, tools == 1 ? "; got arguments of " : ", ", argument, "tool");
    }
    if (tools > TOOLS_SHOWN)
        buf_printf(out, " and %zu more", tools - TOOLS_SHOWN);
}

void tables_add_host_details(struct buf *out, const cJSON *host)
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

static size_t cell_width(cell_writer *write, const cJSON *row)
{
    scoped_buf struct buf cell = { 0 };

    write(&cell, row);
    size_t width = terminal_width(buf_slice(&cell));
    return width < WIDEST_COLUMN ? width : WIDEST_COLUMN;
}

static void write_table(struct buf *out, const char *title, const cJSON *rows, cell_writer *name,
                        cell_writer *details, const struct report_view *view)
{
    size_t widest = 0;

    if (!json_first(rows))
        return;
    json_each(row, rows) {
        size_t width = cell_width(name, row);
        widest = width > widest ? width : widest;
    }
    report_add_title(out, title, view);
    json_each(row, rows) {
        buf_add_str(out, "  ");
        name(out, row);
        buf_printf(out, "%*s", (int)(widest - cell_width(name, row)) + 2, "");
        if (view->columns)
            buf_add_char(out, TERMINAL_HANG);
        details(out, row);
        buf_add_char(out, '\n');
    }
}

static void free_names(void *names)
{
    strlist_free(names);
    free(names);
}

static void write_tools_with(struct buf *out, const cJSON *report, const char *approval,
                             const struct report_view *view)
{
    struct strmap groups = { 0 };

    json_each(tool, json_get_array(report, "tools")) {
        scoped_buf struct buf traits = { 0 };
        if (!str_eq(json_get_string(tool, "approval"), approval))
            continue;
        if (!summary_is_listing(report)) {
            report_add_field(&traits, "", tool, "coverage");
            buf_add_str(&traits, "; ");
        }
        add_traits(&traits, tool);
        struct strmap_entry *group = strmap_entry(&groups, buf_str(&traits));
        group->value = group->value ?: xcalloc(1, sizeof(struct strlist));
        strlist_add_owned(group->value, utf8_escaped(json_get_string(tool, "name")));
    }
    strmap_each(group, &groups) {
        const struct strlist *names = group->value;
        size_t shown = names->count > GROUP_SHOWN + 2 && !str_eq(approval, "block") ? GROUP_SHOWN
                                                                                    : names->count;
        size_t start = out->len + 2;
        buf_printf(out, "  %s (%zu)", approval, names->count);
        terminal_paint(out, start, terminal_paint_of(approval) ?: PAINT_BOLD, view);
        buf_printf(out, " · %c%s\n    %c", TERMINAL_HANG, group->key, TERMINAL_HANG);
        for (size_t i = 0; i < shown; i++)
            buf_printf(out, "%s%s", i > 0 ? ", " : "", names->items[i]);
        if (shown < names->count)
            buf_printf(out, " and %zu more, which --json lists", names->count - shown);
        buf_add_char(out, '\n');
    }
    strmap_free_values(&groups, free_names);
}

/* On a terminal, tools of which the same is said share an entry. */
static void write_tool_groups(struct buf *out, const cJSON *report, const struct report_view *view)
{
    static const char *const approvals[] = { "block", "ask", "auto" };

    report_add_title(out, "Tools, by approval", view);
    for (size_t i = 0; i < ARRAY_LEN(approvals); i++)
        write_tools_with(out, report, approvals[i], view);
}

void tables_write(struct buf *out, const cJSON *report, const struct report_view *view)
{
    const cJSON *tools = json_get_array(report, "tools");

    if (view->columns && json_first(tools))
        write_tool_groups(out, report, view);
    else
        write_table(out, "Tools", tools, add_name,
                    summary_is_listing(report) ? tables_add_hints : add_tool_details, view);
    write_table(out, "Hosts", json_get_array(report, "hosts"), tables_add_host,
                tables_add_host_details, view);
    write_table(out, "Variables learnt", json_get_array(report, "learnt"), add_name,
                add_learnt_details, view);
}
