#include "policy/batch/repeat.h"

#include "proto/base/alloc.h"
#include "proto/base/strmap.h"

/* What one run saw stands, though the others didn't see it. */
static void unite(cJSON *report, const cJSON *other, const char *section, const char *identity)
{
    scoped_strmap struct strmap known = { 0 };
    cJSON *list = (cJSON *)json_get_array(report, section);
    const cJSON *sources[] = { list, json_get_array(other, section) };

    for (size_t i = 0; i < ARRAY_LEN(sources); i++) {
        json_each(item, sources[i]) {
            scoped_free char *key =
                json_text(identity ? json_get(item, identity) ?: item : item, JSON_SORTED);
            if (strmap_add(&known, key) && i > 0)
                (void)json_put(list ?: (list = json_put_array(report, section)), NULL,
                               json_copy(item));
        }
    }
}

static void add_doubts(cJSON *tool, const cJSON *again)
{
    const char *approval = json_get_string(again, "approval");

    unite(tool, again, "observed", NULL);
    if (str_eq(approval, "block") || str_eq(json_get_string(tool, "approval"), "auto"))
        json_set_string(tool, "approval", approval);
}

/* A tool may run unasked only if every run that listed it says so. */
static void unite_tools(cJSON *report, const cJSON *other)
{
    scoped_strmap struct strmap by_name = { 0 };

    json_each(tool, json_get_array(other, "tools"))
        strmap_entry(&by_name, json_get_string(tool, "name") ?: "")->value = (void *)tool;
    json_each(tool, json_get_array(report, "tools")) {
        const cJSON *again = strmap_get(&by_name, json_get_string(tool, "name"));
        if (again)
            add_doubts((cJSON *)tool, again);
    }
    unite(report, other, "tools", "name");
}

static bool differ(const cJSON *first, const cJSON *second)
{
    return first && second ? !json_equal(first, second) : first != second;
}

static void note_differences(struct strlist *out, const cJSON *first, const cJSON *run)
{
    const cJSON *before = json_get(first, "report"), *now = json_get(run, "report");
    const cJSON *sides[] = { before, now };

    for (size_t i = 0; i < ARRAY_LEN(sides); i++)
        json_each(section, sides[i])
            if (!str_in(section->string, "counts", "waived", "unusedWaivers") &&
                differ(json_get(before, section->string), json_get(now, section->string)))
                strlist_add_once(out, section->string);
    if (differ(json_get(first, "definitions"), json_get(run, "definitions")))
        strlist_add_once(out, "definitions");
}

cJSON *repeat_fold(cJSON *const *runs, size_t count)
{
    scoped_strlist struct strlist differences = { 0 };
    cJSON *result = json_copy(runs[0]), *report = (cJSON *)json_get(result, "report");

    if (count == 1)
        return result;
    for (size_t i = 1; i < count; i++) {
        const cJSON *other = json_get(runs[i], "report");
        note_differences(&differences, runs[0], runs[i]);
        unite(report, other, "findings", "fingerprint");
        unite(report, other, "unlisted", NULL);
        unite(report, other, "incomplete", NULL);
        unite_tools(report, other);
        unite(report, other, "hosts", NULL);
    }
    if (json_first(json_get(report, "incomplete")))
        json_remove(result, "definitions");
    cJSON *repeat = json_put_object(result, "repeat");
    json_put_int(repeat, "runs", (int64_t)count);
    json_put_bool(repeat, "same", differences.count == 0);
    json_put_strings(repeat, "differences", &differences);
    return result;
}
