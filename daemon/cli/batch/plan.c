#include "daemon/cli/batch/plan.h"

#include "policy/batch/pins.h"
#include "policy/fingerprint.h"
#include "proto/base/alloc.h"

static void put_digest(cJSON *object, const char *key, const cJSON *value)
{
    scoped_free char *text = json_text(value, JSON_SORTED);
    scoped_free char *digest = fingerprint_digest(text);

    json_put_string(object, key, digest);
}

static void put_names(cJSON *array, const struct strlist *assignments)
{
    strlist_each(assignment, assignments) {
        scoped_free char *name = xstrndup(assignment, strcspn(assignment, "=:"));
        json_put_string(array, NULL, name);
    }
}

static void put_variables(cJSON *plan, const struct job *job, const struct roster *roster)
{
    scoped_json cJSON *all = json_new_array();

    put_names(all, &job->settings);
    put_names(all, &job->real_env);
    put_names(all, &job->headers);
    put_names(all, &job->canaries);
    for (size_t i = 0; i < roster->count; i++) {
        json_put_strings(all, NULL, &roster->entries[i].settings);
        json_put_strings(all, NULL, &roster->entries[i].canaries);
        json_put_strings(all, NULL, &roster->entries[i].literal_places);
    }
    put_digest(plan, "variables", all);
}

void batch_plan_complete(cJSON *plan, const struct options *options, const struct roster *roster,
                         const cJSON *baseline)
{
    struct job_limits limits = options->job.limits;
    cJSON *chosen = json_put_object(plan, "options");

    json_put_string(plan, "version", MCPASSAY_VERSION);
    job_describe(&options->job, chosen);
    json_put_bool(chosen, "probeGiven", options->probe_given);
    json_put_int(chosen, "repeat", options->batch.repeat ?: 1);
    cJSON *values = json_put_object(chosen, "limits");
    for (const struct job_limit *limit = job_limit_table; limit->name; limit++)
        json_put_int(values, limit->name, *job_limit_in(&limits, limit));
    put_variables(plan, &options->job, roster);
    (void)json_put(plan, "policy", json_copy(options->report.policy));
    cJSON *changes =
        json_put(plan, "baseline", baseline ? batch_pins_compare(baseline, plan) : NULL);
    if (baseline)
        put_digest(changes, "digest", baseline);
}

bool batch_plan_compared_with(const cJSON *plan, const cJSON *baseline)
{
    scoped_json cJSON *expected = json_new_object();

    put_digest(expected, "digest", baseline);
    return str_eq(json_get_string(json_get(plan, "baseline"), "digest"),
                  json_get_string(expected, "digest"));
}
