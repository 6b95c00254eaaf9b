#include "proto/baseline.h"

#include "proto/base/alloc.h"

static const char *const sections[] = { "server", "tools", "prompts", "resources",
                                        "resourceTemplates" };

cJSON *baseline_new(void)
{
    cJSON *baseline = json_new_object();
    json_put_int(baseline, "baselineVersion", BASELINE_VERSION);
    return baseline;
}

int baseline_check(const cJSON *baseline, struct error *err)
{
    int64_t version = json_get_int(baseline, "baselineVersion", 0);

    if (json_get(baseline, "batchBaselineVersion"))
        return failure(err, EINVAL, "it is a whole batch's");
    if (version < 1)
        return failure(err, EINVAL, "it has no \"baselineVersion\"");
    if (version > BASELINE_VERSION)
        return failure(err, ENOTSUP, "its format version, %lld, needs a newer mcpassay",
                       (long long)version);
    for (size_t i = 0; i < ARRAY_LEN(sections); i++)
        if (!json_get_object(baseline, sections[i]))
            return failure(err, EINVAL, "\"%s\" is missing, or is not an object", sections[i]);
    return 0;
}

int baseline_parse(struct slice text, cJSON **ret, struct error *err)
{
    struct json_parsing parsing = { BASELINE_MAX_DEPTH, BASELINE_MAX_VALUES };
    scoped_json cJSON *baseline = NULL;

    if (json_parse(text, &parsing, &baseline, err) < 0 || baseline_check(baseline, err) < 0)
        return pass_on(err);
    *ret = ptr_move(baseline);
    return 0;
}
