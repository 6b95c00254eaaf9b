#include "policy/report/ruling.h"

#include "policy/report/catalogue.h"
#include "proto/base/alloc.h"
#include "proto/base/strmap.h"
#include "proto/policy_file.h"

#define each_to_change(item, report, key)                                                          \
    for (cJSON * (item) = (cJSON *)json_first(json_get_array(report, key)); (item);                \
         (item) = (item)->next)

static int check_rule(const char *id, struct error *err)
{
    const struct rule *rule;
    return catalogue_find(id, &rule, err);
}

int ruling_parse_policy(struct slice text, cJSON **ret, struct error *err)
{
    return policy_file_parse_with(text, check_rule, ret, err);
}

enum severity ruling_severity(const cJSON *object, const char *key)
{
    for (enum severity severity = 0; severity < SEVERITY_COUNT; severity++)
        if (str_eq(json_get_string(object, key), severity_name(severity)))
            return severity;
    return SEVERITY_CRITICAL;
}

bool ruling_fails(const cJSON *report, const cJSON *finding)
{
    const char *fail_on = json_get_string(report, "failOn");
    enum severity mildest = str_eq(fail_on, "critical") ? SEVERITY_CRITICAL
                            : str_eq(fail_on, "low")    ? SEVERITY_LOW
                                                        : SEVERITY_WARNING;

    return !json_get_bool(finding, "waived") && ruling_severity(finding, "severity") <= mildest;
}

static enum severity original_severity(const cJSON *finding)
{
    return ruling_severity(finding,
                           json_get(finding, "originalSeverity") ? "originalSeverity" : "severity");
}

static void set_severity(cJSON *finding, const cJSON *policy)
{
    const char *original = severity_name(original_severity(finding));
    const char *chosen =
        json_get_string(json_get(policy, "severities"), json_get_string(finding, "rule") ?: "");

    json_remove(finding, "originalSeverity");
    json_set_string(finding, "severity", chosen ?: original);
    if (chosen && !str_eq(chosen, original))
        json_put_string(finding, "originalSeverity", original);
}

static bool has_expired(const cJSON *waiver, const struct ruling *ruling)
{
    const char *last_day = json_get_string(waiver, "expires");
    return last_day && (!ruling->today || strcmp(ruling->today, last_day) > 0);
}

/* A key that the waiver leaves out asks for nothing. */
static bool agrees(const cJSON *waiver, const char *key, const char *value)
{
    return !json_get_string(waiver, key) || str_eq(json_get_string(waiver, key), value);
}

static void put_members(cJSON *item, const cJSON *waiver, const char *const *keys)
{
    for (; *keys; keys++)
        json_put_string(item, *keys, json_get_string(waiver, *keys));
}

static void attach_waiver(cJSON *finding, const cJSON *waiver, bool expired)
{
    if (json_get_bool(finding, "waived"))
        return;
    json_remove(finding, "expiredWaiver");
    (void)json_set(finding, "waived", cJSON_CreateBool(!expired));
    put_members(json_put_object(finding, expired ? "expiredWaiver" : "waiver"), waiver,
                (const char *[]){ "reason", "expires", NULL });
}

static void apply_policy(cJSON *report, const struct ruling *ruling)
{
    scoped_strmap struct strmap by_fingerprint = { 0 };
    cJSON *unused = json_set(report, "unusedWaivers", json_new_array());

    each_to_change(finding, report, "unlisted")
        set_severity(finding, ruling->policy);
    each_to_change(finding, report, "findings") {
        json_remove(finding, "waiver");
        json_remove(finding, "expiredWaiver");
        (void)json_set(finding, "waived", cJSON_CreateFalse());
        set_severity(finding, ruling->policy);
        strmap_entry(&by_fingerprint, json_get_string(finding, "fingerprint") ?: "?")->value =
            finding;
    }
    json_each(waiver, json_get_array(ruling->policy, "waivers")) {
        cJSON *finding = strmap_get(&by_fingerprint, json_get_string(waiver, "fingerprint") ?: "");
        bool expired = has_expired(waiver, ruling);
        bool matches = finding && agrees(waiver, "server", ruling->server) &&
                       agrees(waiver, "rule", json_get_string(finding, "rule"));
        if (matches)
            attach_waiver(finding, waiver, expired);
        if (matches && !expired)
            continue;
        cJSON *item = json_put_object(unused, NULL);
        put_members(item, waiver,
                    (const char *[]){ "fingerprint", "rule", "server", "reason", "expires", NULL });
        json_put_string(item, "why", expired ? "expired" : "unmatched");
    }
}

struct ranked {
    cJSON *finding;
    size_t position;
};

static int compare_ranked(const void *a, const void *b)
{
    const struct ranked *first = a, *second = b;

    return (int)ruling_severity(first->finding, "severity") -
                   (int)ruling_severity(second->finding, "severity")
               ?: strcmp(json_get_string(first->finding, "rule") ?: "",
                         json_get_string(second->finding, "rule") ?: "")
                  ?: (first->position > second->position) - (first->position < second->position);
}

static void sort_findings(cJSON *findings)
{
    size_t count = json_count(findings);
    scoped_free struct ranked *ranked = xcalloc(count + 1, sizeof *ranked);

    for (size_t i = 0; i < count; i++)
        ranked[i] = (struct ranked){ cJSON_DetachItemFromArray(findings, 0), i };
    qsort(ranked, count, sizeof *ranked, compare_ranked);
    for (size_t i = 0; i < count; i++)
        (void)json_put(findings, NULL, ranked[i].finding);
}

/* What the findings mean for the tools' approvals. */
struct doubts {
    struct strmap blocked, doubted; /* by a tool's name */
    bool all_blocked, all_doubted, blocks_stay;
};

/* A waiver or a milder severity lifts a block, but a finding never lets a tool run unasked. */
static void note_doubt(struct doubts *doubts, const cJSON *finding)
{
    const char *tool = json_get_string(finding, "tool");
    enum severity severity = ruling_severity(finding, "severity");
    bool blocks = severity == SEVERITY_CRITICAL && !json_get_bool(finding, "waived");

    if (tool) {
        (void)strmap_add(&doubts->doubted, tool);
        if (blocks)
            (void)strmap_add(&doubts->blocked, tool);
        return;
    }
    doubts->all_blocked |= blocks;
    doubts->all_doubted |= severity <= SEVERITY_WARNING;
}

static void set_approvals(cJSON *report)
{
    struct doubts doubts = { .all_doubted = json_first(json_get(report, "incomplete")) != NULL };

    json_each(finding, json_get_array(report, "findings"))
        note_doubt(&doubts, finding);
    /* The judge weighed these for their own tools. Made graver, they may concern any. */
    json_each(finding, json_get_array(report, "unlisted")) {
        if (ruling_severity(finding, "severity") < original_severity(finding))
            note_doubt(&doubts, finding);
        doubts.blocks_stay |= ruling_severity(finding, "severity") == SEVERITY_CRITICAL;
    }
    each_to_change(tool, report, "tools") {
        const char *name = json_get_string(tool, "name") ?: "";
        const char *before = json_get_string(tool, "approval");
        if (doubts.all_blocked || strmap_has(&doubts.blocked, name) ||
            (doubts.blocks_stay && str_eq(before, "block")))
            json_set_string(tool, "approval", "block");
        else if (doubts.all_doubted || strmap_has(&doubts.doubted, name) || !str_eq(before, "auto"))
            json_set_string(tool, "approval", "ask");
    }
    strmap_free(&doubts.blocked);
    strmap_free(&doubts.doubted);
}

static void set_verdict(cJSON *report)
{
    const cJSON *reasons = json_get_array(report, "incomplete");
    int64_t standing[SEVERITY_COUNT] = { 0 }, waived = 0;
    bool failed = false;

    json_each(finding, json_get_array(report, "findings")) {
        if (json_get_bool(finding, "waived"))
            waived++;
        else
            standing[ruling_severity(finding, "severity")]++;
        failed |= ruling_fails(report, finding);
    }
    json_each(finding, json_get_array(report, "unlisted"))
        failed |= ruling_fails(report, finding);
    cJSON *counts = json_set(report, "counts", json_new_object());
    for (enum severity severity = 0; severity < SEVERITY_COUNT; severity++)
        json_put_int(counts, severity_name(severity), standing[severity]);
    (void)json_set(report, "waived", cJSON_CreateNumber((double)waived));
    json_set_string(report, "verdict",
                    failed                            ? "fail"
                    : reasons && !json_first(reasons) ? "pass"
                                                      : "incomplete");
}

void ruling_apply(cJSON *report, const struct ruling *ruling)
{
    json_set_string(report, "failOn", ruling->fail_on ?: json_get_string(report, "failOn") ?: "warning");
    if (ruling->policy)
        apply_policy(report, ruling);
    sort_findings((cJSON *)json_get_array(report, "findings"));
    set_approvals(report);
    set_verdict(report);
}
