#include "policy/report/summary.h"

#include "policy/report/text.h"
#include "policy/rules.h"
#include "proto/base/alloc.h"

bool summary_is_batch(const cJSON *report)
{
    return json_get_array(report, "servers") != NULL;
}

static struct audited audited_in(const cJSON *entry)
{
    return (struct audited){ json_get(entry, "report"), entry };
}

struct audited summary_first(const cJSON *report)
{
    return summary_is_batch(report) ? audited_in(json_first(json_get(report, "servers")))
                                    : (struct audited){ report, NULL };
}

struct audited summary_next(struct audited audited)
{
    return audited_in(audited.entry ? audited.entry->next : NULL);
}

bool summary_is_listing(const cJSON *report)
{
    return str_eq(json_get_string(report, "target"), "listing");
}

const char *summary_verdict(const cJSON *report)
{
    static const char *const verdicts[] = { "PASS", "INCOMPLETE", "FAIL" };
    return verdicts[report_exit_status(report)];
}

bool summary_is_incomplete(const cJSON *report)
{
    return report_exit_status(report) == 1 || json_first(json_get_array(report, "incomplete"));
}

void summary_add_name(struct buf *out, struct audited audited)
{
    size_t start = out->len;

    report_add_field(out, "", audited.entry ?: json_get(audited.report, "server"), "name");
    buf_add_str(out, out->len > start ? "" : "a server that gave no name");
}

void summary_add_server(struct buf *out, const cJSON *report)
{
    const cJSON *server = json_get(report, "server"), *package = json_get(server, "package");

    summary_add_name(out, (struct audited){ report, NULL });
    report_add_field(out, " ", server, "version");
    report_add_field(out, ", from ", package, "name");
    report_add_field(out, "@", package, "version");
    report_add_field(out, ", MCP ", server, "protocol");
}

static const char *network_words(const char *network)
{
    return str_eq(network, "live")     ? "a LIVE network to the hosts that you named"
           : str_eq(network, "replay") ? "a network replayed from a session file"
                                       : "a simulated network";
}

void summary_add_isolation(struct buf *out, const cJSON *report)
{
    const cJSON *isolation = json_get(report, "isolation");

    if (summary_is_listing(report)) {
        buf_add_str(out, "A saved listing: nothing was started");
    } else if (str_eq(json_get_string(report, "target"), "url")) {
        buf_add_str(out, "A remote server");
        report_add_field(out, " at ", json_get(report, "remote"), "url");
        buf_add_str(out, ": its behaviour cannot be watched");
    } else if (json_get_bool(isolation, "sandboxed")) {
        buf_printf(out, "Sandboxed, with decoy secrets and %s",
                   network_words(json_get_string(isolation, "network")));
    } else {
        buf_add_str(out, "NOT SANDBOXED (--no-sandbox): the server ran on this machine, unwatched");
    }
}

static void add_coverage(struct buf *out, const cJSON *report)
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
    if (summary_is_listing(report)) {
        buf_printf(out, "; %zu tool%s listed", total, total == 1 ? "" : "s");
        return;
    }
    buf_printf(out, "; %zu of %zu tool%s succeeded", succeeded, total, total == 1 ? "" : "s");
    for (size_t i = 0; i < ARRAY_LEN(outcomes); i++)
        if (counts[i] > 0)
            buf_printf(out, ", %zu %s", counts[i], outcomes[i][1]);
}

static void add_verdicts(struct buf *out, const cJSON *batch)
{
    size_t by_status[3] = { 0 }, total = json_count(json_get(batch, "servers"));

    audited_each(audited, batch)
        by_status[report_exit_status(audited.report)]++;
    buf_printf(out, "%zu server%s: %zu failed, %zu incomplete, %zu passed", total,
               total == 1 ? "" : "s", by_status[2], by_status[1], by_status[0]);
}

void summary_add_severities(struct buf *out, const cJSON *report, const char *none)
{
    long long waived = json_get_int(report, "waived", 0);
    const char *separator = "";

    for (enum severity severity = 0; severity < SEVERITY_COUNT; severity++) {
        long long count = json_get_int(json_get(report, "counts"), severity_name(severity), 0);
        if (count > 0) {
            buf_printf(out, "%s%lld %s%s", separator, count, severity_name(severity),
                       severity == SEVERITY_WARNING && count > 1 ? "s" : "");
            separator = ", ";
        }
    }
    if (waived > 0)
        buf_printf(out, "%s%lld waived", separator, waived);
    else if (!*separator)
        buf_add_str(out, none);
}

void summary_add_counts(struct buf *out, const cJSON *report)
{
    const char *fail_on = json_get_string(report, "failOn");
    size_t unread = 0;

    if (summary_is_batch(report)) {
        add_verdicts(out, report);
        return;
    }
    summary_add_severities(out, report, "no findings");
    if (str_in(fail_on, "critical", "low"))
        buf_printf(out, "; fails on %s", fail_on);
    add_coverage(out, report);
    json_each(host, json_get_array(report, "hosts"))
        unread += json_get_bool(host, "unread");
    if (unread > 0)
        buf_printf(out, "; traffic to %zu host%s couldn't be read", unread, unread == 1 ? "" : "s");
}

void summary_add_reason(struct buf *out, const cJSON *reason)
{
    report_add_field(out, "", reason, "what");
    report_add_field(out, ": ", reason, "why");
}

void summary_add_reasons(struct buf *out, const cJSON *report)
{
    const char *separator = ": ";

    buf_add_str(out, "The audit is incomplete");
    json_each(reason, json_get_array(report, "incomplete")) {
        buf_add_str(out, separator);
        summary_add_reason(out, reason);
        separator = "; ";
    }
}

void summary_add_unlisted(struct buf *out, const cJSON *unlisted)
{
    report_add_field(out, "There are more ", unlisted, "severity");
    report_add_field(out, " findings of ", unlisted, "rule");
    buf_add_str(out, " than a report lists, and those can't be waived");
}

void summary_add_unused_waiver(struct buf *out, const cJSON *waiver)
{
    report_add_field(out, "The waiver ", waiver, "fingerprint");
    report_add_field(out, " of ", waiver, "rule");
    report_add_field(out, " for the batch's server ", waiver, "server");
    if (str_eq(json_get_string(waiver, "why"), "expired"))
        report_add_field(out, " expired after ", waiver, "expires");
    else
        buf_add_str(out, " matches no finding");
    report_add_field(out, ". Its reason: ", waiver, "reason");
}

void summary_add_advice(struct buf *out, const cJSON *finding)
{
    if (json_get_bool(finding, "waived")) {
        buf_add_str(out, "Waived");
        report_add_field(out, " until ", json_get(finding, "waiver"), "expires");
        report_add_field(out, ": ", json_get(finding, "waiver"), "reason");
        return;
    }
    report_add_field(out, "", finding, "fix");
    if (json_get(finding, "expiredWaiver")) {
        report_add_field(out, " Its waiver expired after ", json_get(finding, "expiredWaiver"),
                         "expires");
        buf_add_char(out, '.');
    }
    if (json_get(finding, "originalSeverity")) {
        report_add_field(out, " Without the policy, its severity is ", finding, "originalSeverity");
        buf_add_char(out, '.');
    }
}
