#include "policy/batch/census.h"

#include "policy/rules.h"
#include "proto/base/alloc.h"
#include "proto/tools/hints.h"

static const char *const census_keys[] = { "tools", "annotated", "readOnly", "destructive",
                                           "openWorld" };

cJSON *census_of(const cJSON *report)
{
    int64_t counts[ARRAY_LEN(census_keys)] = { 0 };
    cJSON *census = json_new_object();

    json_each(tool, json_get_array(report, "tools")) {
        const cJSON *hints = json_get_object(tool, "hints");
        const bool holds[ARRAY_LEN(census_keys)] = {
            true,
            json_first(hints) != NULL,
            json_get_bool(hints, hint_name(HINT_READ_ONLY)),
            json_get_bool(hints, hint_name(HINT_DESTRUCTIVE)),
            json_get_bool(hints, hint_name(HINT_OPEN_WORLD)),
        };
        for (size_t i = 0; i < ARRAY_LEN(counts); i++)
            counts[i] += holds[i];
    }
    for (size_t i = 0; i < ARRAY_LEN(counts); i++)
        json_put_int(census, census_keys[i], counts[i]);
    return census;
}

/* `within` is the member of each server that holds `section`, or NULL for the server itself. */
static void put_sum(cJSON *totals, const cJSON *servers, const char *within, const char *section,
                    const char *key)
{
    double sum = 0;

    json_each(server, servers)
        sum += (double)json_get_int(json_get(within ? json_get(server, within) : server, section),
                                    key, 0);
    (void)json_put(totals, key, cJSON_CreateNumber(sum));
}

static void put_sweep(cJSON *batch, const cJSON *servers)
{
    static const char *const facts[][2] = {
        { "reachable", "reachable" },
        { "askedAuthentication", "asksAuthentication" },
        { "answeredOpenly", "answersOpenly" },
        { "listedTools", "listsTools" },
        { "listedWriteTools", "listsWriteTools" },
    };
    int64_t urls = 0, counts[ARRAY_LEN(facts)] = { 0 };

    json_each(server, servers) {
        const cJSON *remote = json_get(json_get(server, "report"), "remote");
        if (!json_get_string(server, "url"))
            continue;
        urls++;
        for (size_t i = 0; i < ARRAY_LEN(facts); i++)
            counts[i] += json_get_bool(remote, facts[i][1]);
    }
    if (urls == 0)
        return;
    cJSON *sweep = json_put_object(batch, "sweep");
    json_put_int(sweep, "urls", urls);
    for (size_t i = 0; i < ARRAY_LEN(facts); i++)
        json_put_int(sweep, facts[i][0], counts[i]);
}

void census_put_totals(cJSON *batch, const cJSON *servers)
{
    static const char *const verdicts[] = { "pass", "fail", "incomplete" };
    cJSON *totals = json_put_object(batch, "verdicts");

    for (size_t i = 0; i < ARRAY_LEN(verdicts); i++) {
        int64_t count = 0;
        json_each(server, servers)
            count += str_eq(json_get_string(json_get(server, "report"), "verdict"), verdicts[i]);
        json_put_int(totals, verdicts[i], count);
    }
    totals = json_put_object(batch, "counts");
    for (enum severity severity = 0; severity < SEVERITY_COUNT; severity++)
        put_sum(totals, servers, "report", "counts", severity_name(severity));
    totals = json_put_object(batch, "census");
    for (size_t i = 0; i < ARRAY_LEN(census_keys); i++)
        put_sum(totals, servers, NULL, "census", census_keys[i]);
    put_sweep(batch, servers);
}
