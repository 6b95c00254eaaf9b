/* A shard's record, merged and reported with the rules across servers; and a batch's baseline. */
#include "policy/batch/pins.h"
#include "policy/batch/record.h"
#include "tests/fuzz/formats.h"

static cJSON *stand_in(const char *why __attribute__((unused)))
{
    return json_parse_builtin(
        "{\"verdict\": \"incomplete\", \"findings\": [], \"incomplete\": [{}]}");
}

static void check_record(cJSON *record, enum report_format format)
{
    scoped_json cJSON *records = json_new_array();
    scoped_json cJSON *merged = NULL;
    scoped_strlist struct strlist unpinned = { 0 };
    struct error err = { 0 };

    json_remove(record, "source");
    json_put_string(record, "source", "shard.json");
    (void)json_put(records, NULL, record);
    if (!accepted(record_merge(records, stand_in, &merged, &err), &err))
        return;
    scoped_json cJSON *report = record_report(merged);
    scoped_json cJSON *baseline = batch_pins_renew(NULL, merged, &unpinned);

    /* The other shards are missing. */
    REQUIRE(json_get_int(record, "shards", 0) == 1 || report_exit_status(report) != 0);
    REQUIRE(cJSON_IsObject(baseline));
    check_format(report, &(struct report_view){ .format = format });
}

FUZZ_TARGET(shards, FUZZ_JSON)
{
    scoped_json cJSON *baseline = NULL;
    struct error record_err = { 0 }, baseline_err = { 0 };
    cJSON *record = NULL;

    if (accepted(record_parse(input, &record, &record_err), &record_err))
        check_record(record, input.len % REPORT_FORMAT_COUNT);
    if (accepted(batch_pins_parse(input, &baseline, &baseline_err), &baseline_err)) {
        scoped_json cJSON *plan = json_parse_builtin("{\"servers\": [{\"name\": \"notes\"}]}");
        scoped_json cJSON *changes = batch_pins_compare(baseline, plan);
        REQUIRE(json_count(json_get(changes, "added")) <= 1);
    }
}
