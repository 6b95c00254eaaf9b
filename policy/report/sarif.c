/* SARIF 2.1.0, with all that GitHub's code scanning needs to show a result. */
#include <ctype.h>

#include "policy/fingerprint.h"
#include "policy/report/catalogue.h"
#include "policy/report/ruling.h"
#include "policy/report/summary.h"
#include "policy/report/text.h"
#include "policy/report/writers.h"
#include "proto/base/alloc.h"
#include "proto/base/utf8.h"

#define SCHEMA                                                                                     \
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
#define LONGEST_DESCRIPTION 1024
#define MOST_RESULTS 25000 /* GitHub refuses a run with more */

static const struct rule incomplete_rule = {
    "audit/incomplete",
    SEVERITY_WARNING,
    "The audit could not be completed",
    "Part of the server was not seen, so the absence of other findings says nothing about it.",
    { [SEVERITY_WARNING] = "Mend the cause that the message names, and audit again." },
};

struct sarif {
    const struct report_view *view;
    cJSON *results, *notifications;
    struct strmap rules; /* by id */
    size_t count;
    bool complete;
};

struct rule_use {
    size_t index;
    enum severity gravest;
};

/* In a message, [a](b) is a link and {0} a placeholder. */
static void put_message(cJSON *parent, const char *key, const char *text)
{
    scoped_buf struct buf plain = { 0 };

    for (const char *at = text; *at; at++) {
        size_t digits = *at == '{' ? strspn(at + 1, "0123456789") : 0;
        if (digits > 0 && at[digits + 1] == '}') {
            buf_printf(&plain, "{%.*s}", (int)digits + 2, at);
            at += digits + 1;
            continue;
        }
        buf_add_char(&plain, *at);
        buf_add_str(&plain, at[0] == ']' && at[1] == '(' ? " " : "");
    }
    json_put_string(json_put_object(parent, key), "text", buf_str(&plain));
}

static void put_uri(cJSON *artifact, const char *path)
{
    scoped_buf struct buf uri = { 0 };

    for (const uint8_t *at = (const uint8_t *)path; *at; at++)
        buf_printf(&uri, isalnum(*at) || strchr("/-._~", *at) ? "%c" : "%%%02X", *at);
    json_put_string(artifact, "uri", buf_str(&uri));
    json_put_string(artifact, "uriBaseId", "%SRCROOT%");
}

static void put_location(cJSON *location, const struct sarif *sarif, struct audited audited)
{
    const char *file = json_get_string(audited.entry, "file");
    const char *path = file ? json_get_string(sarif->view->paths, file) : NULL;
    int64_t line = path ? json_get_int(audited.entry, "line", 1) : 1;
    cJSON *physical = json_put_object(location, "physicalLocation");

    put_uri(json_put_object(physical, "artifactLocation"),
            path ?: sarif->view->anchor ?: REPORT_LAST_ANCHOR);
    cJSON *region = json_put_object(physical, "region");
    json_put_int(region, "startLine", line > 0 ? line : 1);
    json_put_int(region, "startColumn", 1);
    json_put_int(region, "endLine", line > 0 ? line : 1);
    json_put_int(region, "endColumn", 2);
}

/* Two servers may have the very same finding, and GitHub would show it once. */
static void put_fingerprints(cJSON *result, struct audited audited, const char *fingerprint)
{
    const char *server = json_get_string(audited.entry, "name");
    scoped_free char *identity = xformat("%s\n%s", server ?: "", fingerprint);
    scoped_free char *digest = fingerprint_digest(identity);
    scoped_free char *hash = xformat("%.16s:1", digest);

    json_put_string(json_put_object(result, "partialFingerprints"), "primaryLocationLineHash",
                    hash);
}

/* NULL once the run is full. */
static cJSON *add_result(struct sarif *sarif, struct audited audited, const char *rule,
                         enum severity severity, const char *level, const char *text)
{
    scoped_buf struct buf message = { 0 };

    if (sarif->count++ >= MOST_RESULTS)
        return NULL;
    struct strmap_entry *entry = strmap_entry(&sarif->rules, rule);
    struct rule_use *use = entry->value;
    if (!use) {
        use = entry->value = xmalloc(sizeof *use);
        *use = (struct rule_use){ sarif->rules.count - 1, severity };
    }
    use->gravest = severity < use->gravest ? severity : use->gravest;
    if (audited.entry || json_get_string(json_get(audited.report, "server"), "name")) {
        summary_add_name(&message, audited);
        buf_add_str(&message, ": ");
    }
    buf_add_str(&message, text);
    cJSON *result = json_put_object(sarif->results, NULL);
    json_put_string(result, "ruleId", rule);
    json_put_int(result, "ruleIndex", (int64_t)use->index);
    json_put_string(result, "level", level);
    put_message(result, "message", buf_str(&message));
    put_location(json_put_object(json_put_array(result, "locations"), NULL), sarif, audited);
    return result;
}

static const char *level_of(const cJSON *report, const cJSON *finding)
{
    bool grave = ruling_severity(finding, "severity") <= SEVERITY_WARNING;

    return ruling_fails(report, finding)                ? "error"
           : grave && !json_get_bool(finding, "waived") ? "warning"
                                                        : "note";
}

static void put_suppression(cJSON *result, const cJSON *finding)
{
    cJSON *suppressions = json_put_array(result, "suppressions");

    if (!json_get_bool(finding, "waived"))
        return;
    cJSON *item = json_put_object(suppressions, NULL);
    json_put_string(item, "kind", "external");
    json_put_string(item, "status", "accepted");
    json_put_string(item, "justification",
                    json_get_string(json_get(finding, "waiver"), "reason") ?: "waived");
}

/* An item of `unlisted` has only a rule and a severity. */
static void add_finding(struct sarif *sarif, struct audited audited, const cJSON *finding)
{
    const char *rule = json_get_string(finding, "rule") ?: "unknown";
    const char *fingerprint = json_get_string(finding, "fingerprint");
    enum severity severity = ruling_severity(finding, "severity");
    scoped_buf struct buf text = { 0 };

    if (fingerprint) {
        report_add_field(&text, "", finding, "location");
        report_add_field(&text, ": ", finding, "seen");
        buf_add_str(&text, ". ");
        summary_add_advice(&text, finding);
    } else {
        summary_add_unlisted(&text, finding);
    }
    cJSON *result = add_result(sarif, audited, rule, severity, level_of(audited.report, finding),
                               buf_str(&text));
    if (!result)
        return;
    put_fingerprints(result, audited, fingerprint ?: buf_str(&text));
    put_suppression(result, finding);
    cJSON *properties = json_put_object(result, "properties");
    json_put_string(properties, "severity", severity_name(severity));
    json_put_string(properties, "fingerprint", fingerprint);
    json_put_string(properties, "tool", json_get_string(finding, "tool"));
}

static void notify(struct sarif *sarif, const char *level, const char *text)
{
    cJSON *notification = json_put_object(sarif->notifications, NULL);

    json_put_string(notification, "level", level);
    put_message(notification, "message", text);
}

/* GitHub shows notifications only on a page of its own, so this is a result as well. */
static void add_incomplete(struct sarif *sarif, struct audited audited)
{
    scoped_buf struct buf text = { 0 };

    sarif->complete = false;
    summary_add_reasons(&text, audited.report);
    cJSON *result = add_result(sarif, audited, incomplete_rule.id, incomplete_rule.severity,
                               "error", buf_str(&text));
    if (result) {
        put_fingerprints(result, audited, incomplete_rule.id);
        put_suppression(result, NULL);
    }
    report_add_field(&text, "; server ", audited.entry, "name");
    notify(sarif, "error", buf_str(&text));
}

static void add_findings(struct sarif *sarif, const cJSON *report, bool failing)
{
    static const char *const lists[] = { "findings", "unlisted" };

    audited_each(audited, report)
        for (size_t i = 0; i < ARRAY_LEN(lists); i++)
            json_each(finding, json_get_array(audited.report, lists[i]))
                if (ruling_fails(audited.report, finding) == failing)
                    add_finding(sarif, audited, finding);
}

/* What decides the verdict comes first, in case there is no room for all. */
static void add_results(struct sarif *sarif, const cJSON *report)
{
    audited_each(audited, report)
        if (summary_is_incomplete(audited.report))
            add_incomplete(sarif, audited);
    if (summary_is_batch(report) && (json_first(json_get_array(report, "incomplete")) ||
                                     (sarif->complete && summary_is_incomplete(report))))
        add_incomplete(sarif, (struct audited){ report, NULL });
    add_findings(sarif, report, true);
    add_findings(sarif, report, false);
    if (sarif->count > MOST_RESULTS)
        notify(sarif, "warning", "There are more findings than a run may hold; --json has all");
    json_each(waiver, json_get_array(report, "unusedWaivers")) {
        scoped_buf struct buf text = { 0 };
        summary_add_unused_waiver(&text, waiver);
        notify(sarif, "warning", buf_str(&text));
    }
}

static void put_rule(cJSON *item, const char *id, enum severity severity)
{
    /* Critical, high, low and none for GitHub, whose checks fail from "high" as an audit does. */
    static const char *const scores[SEVERITY_COUNT] = { "9.5", "7.0", "3.0", NULL };
    const struct rule *rule = &incomplete_rule;
    struct rule unknown = { id, severity, id, id, { 0 } };
    struct error ignored;

    unknown.fix[severity] = "This release doesn't know the rule.";
    if (!str_eq(id, rule->id) && catalogue_find(id, &rule, &ignored) < 0)
        rule = &unknown;
    struct slice start = utf8_head(slice_str(rule->explanation), LONGEST_DESCRIPTION);
    scoped_free char *description = xstrndup((const char *)start.at, start.len);
    scoped_free char *help = xformat("%s\n\n%s", rule->explanation, rule_fix(rule, severity));
    scoped_free char *family = xstrndup(id, strcspn(id, "/"));
    json_put_string(item, "id", id);
    put_message(item, "shortDescription", rule->summary);
    put_message(item, "fullDescription", description);
    put_message(item, "help", help);
    json_put_string(json_put_object(item, "defaultConfiguration"), "level",
                    rule->severity <= SEVERITY_WARNING ? "error" : "note");
    cJSON *properties = json_put_object(item, "properties");
    cJSON *tags = json_put_array(properties, "tags");
    json_put_string(tags, NULL, "security");
    json_put_string(tags, NULL, family);
    if (scores[severity])
        json_put_string(properties, "security-severity", scores[severity]);
}

void sarif_write(struct buf *out, const cJSON *report, const struct report_view *view)
{
    scoped_json cJSON *log = json_new_object();

    json_put_string(log, "$schema", SCHEMA);
    json_put_string(log, "version", "2.1.0");
    cJSON *run = json_put_object(json_put_array(log, "runs"), NULL);
    cJSON *driver = json_put_object(json_put_object(run, "tool"), "driver");
    cJSON *invocation = json_put_object(json_put_array(run, "invocations"), NULL);
    struct sarif sarif = { view, json_put_array(run, "results"),
                           json_put_array(invocation, "toolExecutionNotifications"),
                           .complete = true };

    add_results(&sarif, report);
    json_put_bool(invocation, "executionSuccessful", sarif.complete);
    json_put_int(invocation, "exitCode", report_exit_status(report));
    json_put_string(json_put_object(run, "properties"), "verdict",
                    json_get_string(report, "verdict"));
    json_put_string(driver, "name", "mcpassay");
    json_put_string(driver, "version", MCPASSAY_VERSION);
    cJSON *described = json_put_array(driver, "rules");
    strmap_each(entry, &sarif.rules)
        put_rule(json_put_object(described, NULL), entry->key,
                 ((struct rule_use *)entry->value)->gravest);
    strmap_free_values(&sarif.rules, free);
    json_print(out, log, JSON_INDENTED);
    buf_add_char(out, '\n');
}
