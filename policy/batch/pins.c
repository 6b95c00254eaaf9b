#include "policy/batch/pins.h"

#include "proto/base/alloc.h"
#include "proto/base/strmap.h"
#include "proto/baseline.h"

int batch_pins_parse(struct slice text, cJSON **ret, struct error *err)
{
    struct json_parsing parsing = { BASELINE_MAX_DEPTH, BASELINE_MAX_VALUES };
    scoped_json cJSON *baseline = NULL;

    if (json_parse(text, &parsing, &baseline, err) < 0)
        return pass_on(err);
    int64_t version = json_get_int(baseline, "batchBaselineVersion", 0);
    if (json_get(baseline, "baselineVersion"))
        return failure(err, EINVAL, "it is one server's, made by audit");
    if (version > BATCH_BASELINE_VERSION)
        return failure(err, ENOTSUP, "its format version, %lld, needs a newer mcpassay",
                       (long long)version);
    if (version < 1 || !json_get_object(baseline, "servers"))
        return failure(err, EINVAL, "it has no \"batchBaselineVersion\" or no \"servers\"");
    json_each(server, json_get(baseline, "servers"))
        if (baseline_check(server, err) < 0)
            return failure_in(err, "the server '%.200s'", server->string);
    *ret = ptr_move(baseline);
    return 0;
}

static void add_names(struct strmap *names, const cJSON *servers)
{
    json_each(server, servers)
        (void)strmap_add(names, server->string ?: json_get_string(server, "name") ?: "");
}

cJSON *batch_pins_compare(const cJSON *baseline, const cJSON *plan)
{
    scoped_strmap struct strmap pinned = { 0 }, planned = { 0 };
    cJSON *changes = json_new_object();
    cJSON *added = json_put_array(changes, "added"), *gone = json_put_array(changes, "gone");

    add_names(&pinned, json_get(baseline, "servers"));
    add_names(&planned, json_get(plan, "servers"));
    strmap_each(name, &planned)
        if (!strmap_has(&pinned, name->key))
            json_put_string(added, NULL, name->key);
    add_names(&planned, json_get(plan, "skipped"));
    strmap_each(name, &pinned)
        if (!strmap_has(&planned, name->key))
            json_put_string(gone, NULL, name->key);
    return changes;
}

cJSON *batch_pins_renew(const cJSON *old, const cJSON *record, struct strlist *unpinned)
{
    const cJSON *plan = json_get(record, "plan");
    const cJSON *result = json_first(json_get(record, "results"));
    scoped_strmap struct strmap renewed = { 0 }, kept = { 0 };
    cJSON *baseline = json_new_object();

    json_put_int(baseline, "batchBaselineVersion", BATCH_BASELINE_VERSION);
    cJSON *servers = json_put_object(baseline, "servers");
    add_names(&kept, json_get(plan, "skipped"));
    json_each(server, json_get(plan, "servers")) {
        const char *name = json_get_string(server, "name");
        const cJSON *pins = json_get_object(result, "definitions");
        (void)strmap_add(pins ? &renewed : &kept, name);
        if (pins)
            (void)json_put(servers, name, json_copy(pins));
        else
            strlist_add(unpinned, name);
        result = result ? result->next : NULL;
    }
    /* A file that couldn't be read may hold the servers that seem to be gone. */
    bool keeps_all = json_first(json_get(plan, "incomplete"));
    json_each(server, json_get(old, "servers"))
        if ((keeps_all || strmap_has(&kept, server->string)) &&
            strmap_add(&renewed, server->string))
            (void)json_put(servers, server->string, json_copy(server));
    return baseline;
}
