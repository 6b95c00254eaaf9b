#include "policy/batch/record.h"

#include "policy/batch/member.h"
#include "proto/base/alloc.h"

#define MOST_DEPTH 900
#define MOST_VALUES 200000000
#define MOST_PLAN_PARTS 64 /* merging compares them pairwise */

cJSON *record_new(cJSON *plan, int64_t shard, int64_t shards, const char *today)
{
    cJSON *record = json_new_object();

    json_put_int(record, "shardVersion", RECORD_VERSION);
    json_put_int(record, "shard", shard);
    json_put_int(record, "shards", shards);
    json_put_string(record, "today", today);
    (void)json_put(record, "plan", plan);
    (void)json_put_array(record, "gaps");
    (void)json_put_array(record, "results");
    return record;
}

bool record_covers(const cJSON *record, int64_t position)
{
    return position % json_get_int(record, "shards", 1) == json_get_int(record, "shard", 0);
}

void record_add_result(cJSON *record, int64_t position, cJSON *result)
{
    json_remove(result, "position");
    json_put_int(result, "position", position);
    (void)json_put((cJSON *)json_get_array(record, "results"), NULL, result);
}

void record_add_gap(cJSON *record, const char *what, const char *why)
{
    report_add_note(record, "gaps", what, why);
}

static int check_results(const cJSON *record, struct error *err)
{
    const cJSON *result = json_first(json_get_array(record, "results"));
    int64_t position = 0;

    json_each(server, json_get_array(json_get(record, "plan"), "servers")) {
        const cJSON *report = json_get_object(result, "report");
        if (!json_get_string(server, "name"))
            return failure(err, EINVAL, "a server in its plan has no name");
        if (!record_covers(record, position++))
            continue;
        if (!result || json_get_int(result, "position", -1) != position - 1 ||
            !json_get_array(report, "findings") || !json_get_array(report, "incomplete"))
            return failure(err, EINVAL, "it has no whole result for '%s'",
                           json_get_string(server, "name"));
        json_each(finding, json_get_array(report, "findings"))
            if (!cJSON_IsObject(finding))
                return failure(err, EINVAL, "one of its findings is damaged");
        result = result->next;
    }
    return result ? failure(err, EINVAL, "it has a result that is not this shard's") : 0;
}

int record_parse(struct slice text, cJSON **ret, struct error *err)
{
    struct json_parsing parsing = { MOST_DEPTH, MOST_VALUES };
    scoped_json cJSON *record = NULL;

    if (json_parse(text, &parsing, &record, err) < 0)
        return pass_on(err);
    int64_t version = json_get_int(record, "shardVersion", 0);
    int64_t shard = json_get_int(record, "shard", -1), shards = json_get_int(record, "shards", 0);
    if (version > RECORD_VERSION)
        return failure(err, ENOTSUP, "its format version, %lld, needs a newer mcpassay",
                       (long long)version);
    if (version < 1 || shard < 0 || shard >= shards || shards > RECORD_MAX_SHARDS ||
        json_count(json_get(record, "plan")) > MOST_PLAN_PARTS ||
        !json_get_array(json_get(record, "plan"), "servers") ||
        !json_get_array(json_get(record, "plan"), "incomplete") || !json_get_array(record, "gaps"))
        return failure(err, EINVAL, "it is not a shard's record");
    if (check_results(record, err) < 0)
        return pass_on(err);
    *ret = ptr_move(record);
    return 0;
}

static int check_kinship(const cJSON *first, const cJSON *record, struct error *err)
{
    const cJSON *plan = json_get(first, "plan"), *other = json_get(record, "plan");
    const char *difference = json_count(plan) == json_count(other) ? NULL : "plan";

    json_each(part, plan)
        if (!json_get(other, part->string) || !json_equal(part, json_get(other, part->string)))
            difference = difference ?: part->string;
    if (json_get_int(first, "shards", 0) != json_get_int(record, "shards", 0))
        difference = "number of shards";
    return difference ? failure(err, EINVAL, "%s is of another batch than %s: they differ in %s",
                                json_get_string(record, "source"), json_get_string(first, "source"),
                                difference)
                      : 0;
}

struct shard {
    const cJSON *record, *next_result;
};

static void merge_results(cJSON *merged, struct shard *shards, int64_t count,
                          record_stand_in *stand_in)
{
    int64_t servers = (int64_t)json_count(json_get(json_get(merged, "plan"), "servers"));

    for (int64_t position = 0; position < servers; position++) {
        struct shard *shard = &shards[position % count];
        cJSON *result = shard->next_result ? json_copy(shard->next_result) : json_new_object();
        if (shard->next_result)
            shard->next_result = shard->next_result->next;
        else
            (void)json_put(result, "report", stand_in("its shard is missing"));
        record_add_result(merged, position, result);
    }
    for (int64_t i = 0; i < count; i++) {
        scoped_free char *what = xformat("shard %lld/%lld", (long long)i, (long long)count);
        if (!shards[i].record)
            record_add_gap(merged, what, "none of the folders holds its record");
        json_each(gap, json_get(shards[i].record, "gaps"))
            record_add_gap(merged, count > 1 ? what : json_get_string(gap, "what"),
                           json_get_string(gap, "why"));
    }
}

int record_merge(const cJSON *records, record_stand_in *stand_in, cJSON **ret, struct error *err)
{
    const cJSON *first = json_first(records);
    int64_t count = json_get_int(first, "shards", 1);
    scoped_free struct shard *shards = xcalloc((size_t)count, sizeof *shards);
    const char *today = NULL;

    json_each(record, records) {
        if (check_kinship(first, record, err) < 0)
            return pass_on(err);
        struct shard *shard = &shards[json_get_int(record, "shard", 0)];
        if (shard->record)
            return failure(err, EEXIST, "%s and %s are the same shard",
                           json_get_string(shard->record, "source"),
                           json_get_string(record, "source"));
        *shard = (struct shard){ record, json_first(json_get_array(record, "results")) };
        /* Shards may run on either side of midnight, and a waiver must not outlast its day. */
        const char *day = json_get_string(record, "today");
        today = day && (!today || strcmp(day, today) > 0) ? day : today;
    }
    *ret = record_new(json_copy(json_get(first, "plan")), 0, 1, today);
    merge_results(*ret, shards, count, stand_in);
    return 0;
}
