/* From a record to the batch report that docs/reference/batch.md defines. */
#include "policy/batch/record.h"

#include "policy/batch/census.h"
#include "policy/batch/cross.h"
#include "policy/batch/waivers.h"
#include "policy/report/ruling.h"
#include "proto/base/alloc.h"
#include "proto/base/strmap.h"

#define SCHEMA_VERSION 1

/* Gives the number of members. */
static size_t put_servers(cJSON *servers, const cJSON *record, struct member *members)
{
    const cJSON *result = json_first(json_get_array(record, "results"));
    int64_t position = 0;
    size_t count = 0;

    json_each(planned, json_get_array(json_get(record, "plan"), "servers")) {
        if (!result || !record_covers(record, position++))
            continue;
        cJSON *server = json_put(servers, NULL, json_copy(planned));
        (void)json_put(server, "census", census_of(json_get(result, "report")));
        if (json_get(result, "repeat"))
            (void)json_put(server, "repeat", json_copy(json_get(result, "repeat")));
        members[count++] = (struct member){
            json_get_string(planned, "name"),
            json_put(server, "report", json_copy(json_get(result, "report"))),
            json_get_object(result, "definitions"),
        };
        result = result->next;
    }
    return count;
}

/* Nobody approved a server that the baseline lacks, so it must not pass as unchanged. */
static void check_unpinned(struct member *members, size_t count, const cJSON *names)
{
    scoped_strmap struct strmap added = { 0 };

    json_each(name, names)
        (void)strmap_add(&added, json_string(name) ?: "");
    for (size_t i = 0; i < count; i++) {
        if (!strmap_has(&added, members[i].name) ||
            (!members[i].definitions && !json_first(json_get(members[i].report, "tools"))))
            continue;
        scoped_free char *pins = json_text(json_get(members[i].definitions, "tools"), JSON_SORTED);
        member_add_finding(&members[i],
                           &(struct batch_finding){
                               RULE_SURFACE_CHANGED, SEVERITY_WARNING, .location = "server",
                               .seen = "the baseline has no server of this name", .subject = pins,
                               .fix = "Review it, then pin it with --update-baseline." });
    }
}

static void judge_members(const cJSON *record, struct member *members, size_t count)
{
    const cJSON *plan = json_get(record, "plan");

    cross_check_names(members, count);
    cross_check_shadowing(members, count);
    check_unpinned(members, count, json_get(json_get(plan, "baseline"), "added"));
    for (size_t i = 0; i < count; i++)
        ruling_apply(members[i].report,
                     &(struct ruling){ json_get_object(plan, "policy"),
                                       json_get_string(json_get(plan, "options"), "failOn"),
                                       json_get_string(record, "today"), members[i].name });
}

static const char *verdict_of(const cJSON *batch)
{
    const cJSON *verdicts = json_get(batch, "verdicts");

    if (json_get_int(verdicts, "fail", 0) > 0)
        return "fail";
    return json_get_int(verdicts, "incomplete", 0) > 0 || json_first(json_get(batch, "incomplete"))
               ? "incomplete"
               : "pass";
}

cJSON *record_report(const cJSON *record)
{
    const cJSON *plan = json_get(record, "plan");
    scoped_free struct member *members =
        xcalloc(json_count(json_get(record, "results")) + 1, sizeof *members);
    cJSON *batch = json_new_object(), *servers = json_new_array();
    bool is_part = json_get_int(record, "shards", 1) > 1;

    judge_members(record, members, put_servers(servers, record, members));
    json_put_int(batch, "schemaVersion", SCHEMA_VERSION);
    json_put_string(batch, "verdict", "incomplete");
    cJSON *incomplete = json_put(batch, "incomplete", json_copy(json_get(plan, "incomplete")));
    json_each(gap, json_get_array(record, "gaps"))
        (void)json_put(incomplete, NULL, json_copy(gap));
    if (is_part) {
        cJSON *shard = json_put_object(batch, "shard");
        json_put_int(shard, "index", json_get_int(record, "shard", 0));
        json_put_int(shard, "count", json_get_int(record, "shards", 1));
    }
    census_put_totals(batch, servers);
    (void)json_set(batch, "verdict", cJSON_CreateString(verdict_of(batch)));
    (void)json_put(batch, "servers", servers);
    (void)json_put(batch, "skipped", json_copy(json_get_array(plan, "skipped")));
    if (json_get_object(plan, "baseline"))
        (void)json_put(batch, "goneSinceBaseline",
                       json_copy(json_get(json_get(plan, "baseline"), "gone")));
    batch_gather_unused_waivers(batch);
    /* Another shard's server may use them. */
    if (is_part)
        (void)json_set(batch, "unusedWaivers", json_new_array());
    return batch;
}
