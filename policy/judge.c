#include "policy/judge.h"

#include "policy/drift/baseline.h"
#include "policy/quote.h"
#include "policy/report/ruling.h"
#include "policy/rules/families.h"
#include "policy/sections/sections.h"
#include "policy/withhold.h"
#include "proto/base/alloc.h"

#define SCHEMA_VERSION 1

static void (*const checks[])(struct findings *) = {
    check_decoy_reads,    check_programs,    check_network,        check_secrets,
    check_replay,         check_protocol,    check_surface,        check_descriptions,
    check_names,          check_results,     check_ambiguous_json, check_hints,
    check_malformed,      check_arguments,   check_flows,          check_output_schemas,
    check_launch,         check_credentials, check_recipients,     check_secret_traces,
    check_unread_traffic, check_footholds,   check_bounds,         check_hint_violations,
    check_habits,         check_payloads,
};

static void put_name(cJSON *object, const char *key, const struct model *model, const char *name)
{
    scoped_free char *quoted = name ? quote_name(model, name) : NULL;
    json_put_string(object, key, quoted);
}

static void put_server(cJSON *server, const struct model *model)
{
    const cJSON *identity = model->conversation.identity;
    const struct evidence_record *package = evidence_next(model->evidence, NULL, "package");

    put_name(server, "name", model, json_get_string(identity, "name"));
    put_name(server, "version", model, json_get_string(identity, "version"));
    put_name(server, "protocol", model, model->conversation.protocol);
    if (package) {
        cJSON *item = json_put_object(server, "package");
        put_name(item, "name", model, json_get_string(package->fields, "name"));
        put_name(item, "version", model, json_get_string(package->fields, "version"));
        put_name(item, "integrity", model, json_get_string(package->fields, "integrity"));
    }
}

/* The verdict, the counts and the last word on approvals come from here, with a policy or without.
 */
static void apply_policy(cJSON *report, const struct model *model)
{
    const struct evidence_record *record = evidence_next(model->evidence, NULL, "policy");
    const cJSON *policy = record ? record->fields : NULL;

    ruling_apply(report, &(struct ruling){ policy, .today = json_get_string(policy, "today") });
}

static cJSON *report_on(const struct model *model, struct findings *findings)
{
    cJSON *report = json_new_object(), *incomplete = json_new_array(), *found = json_new_array();

    section_incomplete(incomplete, findings);
    findings_write(findings, found);
    bool complete = !json_first(incomplete);

    json_put_int(report, "schemaVersion", SCHEMA_VERSION);
    json_put_string(report, "verdict", "incomplete");
    json_put_string(report, "failOn", json_get_string(model->audit, "failOn"));
    (void)json_put(report, "incomplete", incomplete);
    json_put_string(report, "target",
                    model->saved           ? "listing"
                    : model->remote.is_url ? "url"
                                           : "command");
    put_server(json_put_object(report, "server"), model);
    cJSON *isolation = json_put_object(report, "isolation");
    json_put_bool(isolation, "sandboxed", model->sandboxed);
    if (model->sandboxed && !model->saved)
        json_put_string(isolation, "network", json_get_string(model->audit, "network") ?: "sink");
    section_notes(json_put_array(isolation, "weakened"), model, "weakened");
    section_remote(report, model);
    section_learnt(json_put_array(report, "learnt"), model);
    (void)json_put_object(report, "counts");
    json_put_int(report, "waived", 0);
    (void)json_put(report, "findings", found);
    findings_write_unlisted(findings, json_put_array(report, "unlisted"));
    (void)json_put_array(report, "unusedWaivers");
    section_tools(json_put_array(report, "tools"), findings, complete);
    bool all_hosts_listed = section_hosts(json_put_array(report, "hosts"), model);
    section_not_checked(json_put_array(report, "notChecked"), findings, all_hosts_listed);
    quote_scrub_report(model, report);
    apply_policy(report, model);
    return report;
}

cJSON *judge_and_keep(const struct evidence *evidence, cJSON **ret_baseline, struct buf *withheld)
{
    /* No events at all are judged as a log that was cut after its first. */
    struct evidence_record blank = { .type = "audit" };
    struct evidence cut = { &blank, 1 };
    struct model *model = model_build(evidence->count > 0 ? evidence : &cut);
    struct findings findings;

    findings_init(&findings, model);
    for (size_t i = 0; i < ARRAY_LEN(checks); i++)
        checks[i](&findings);
    cJSON *report = report_on(model, &findings);
    if (ret_baseline)
        *ret_baseline = json_first(json_get(report, "incomplete")) ? NULL : baseline_of(model);
    if (withheld && withhold_is_needed(model))
        withhold_payloads(model, withheld);
    findings_free(&findings);
    model_free(model);
    return report;
}

cJSON *judge(const struct evidence *evidence)
{
    return judge_and_keep(evidence, NULL, NULL);
}
