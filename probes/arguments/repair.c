#include "probes/arguments/repair.h"

#include <ctype.h>

#include "probes/arguments/lessons.h"
#include "proto/base/alloc.h"
#include "proto/tools/cue.h"

#define MOST_CHOICES 8

static cJSON *inner(cJSON *schema, const char *key, cJSON *(*make)(cJSON *, const char *))
{
    cJSON *found = (cJSON *)json_get(schema, key);
    return found ? found : make(schema, key);
}

static cJSON *require(cJSON *schema, const char *name)
{
    cJSON *required = inner(schema, "required", json_put_array);

    if (!json_has_string(required, name))
        json_put_string(required, NULL, name);
    return inner(inner(schema, "properties", json_put_object), name, json_put_object);
}

/* The demands on the value at the end of `steps`, with every member on the way required. */
static cJSON *descend(cJSON *demands, struct slice steps)
{
    for (struct slice step; slice_split(&steps, '.', &step);) {
        scoped_free char *name = xstrndup((const char *)step.at, step.len);
        demands = isdigit((uint8_t)*name) ? inner(demands, "items", json_put_object)
                                          : require(demands, name);
    }
    return demands;
}

static void demand_type(cJSON *demands, const char *said)
{
    static const char *const types[][3] = {
        { "string" },          { "number", "float" }, { "integer", "int" },
        { "boolean", "bool" }, { "array", "list" },   { "object", "record", "dictionary" },
    };
    for (size_t i = 0; i < ARRAY_LEN(types); i++)
        if (str_in(said, types[i][0], types[i][1], types[i][2]))
            (void)json_set(demands, "type", cJSON_CreateString(types[i][0]));
}

static void demand_choice(cJSON *demands, const char *listed, struct lessons *lessons)
{
    static struct cue choice = { "(?<value>[^\\s,|\"'`\\[\\]]+)" };
    scoped_json cJSON *choices = json_new_array();

    for (struct cue_match at = { 0 };
         json_count(choices) < MOST_CHOICES && cue_next(&choice, slice_str(listed), &at);) {
        struct slice word = cue_part(&at, "value");
        const char *value = slice_is(word, "or") ? NULL : lessons_borrow(lessons, word);
        if (value)
            json_put_string(choices, NULL, value);
    }
    if (json_first(choices))
        (void)json_set(demands, "enum", ptr_move(choices));
}

static void demand_bound(cJSON *demands, const char *said, bool least)
{
    char *unit;
    long bound = strtol(said, &unit, 10);
    const char *keyword = least ? "minimum" : "maximum";

    if (str_starts(unit, " char"))
        keyword = least ? "minLength" : "maxLength";
    else if (str_starts(unit, " item") || str_starts(unit, " elem"))
        keyword = least ? "minItems" : "maxItems";
    (void)json_set(demands, keyword, cJSON_CreateNumber((double)bound));
}

static void demand(cJSON *demands, const struct fault *fault, struct lessons *lessons)
{
    scoped_free char *word = str_lower(xstrdup(fault->detail));

    if (fault->kind == FAULT_MISSING || fault->kind == FAULT_TYPE)
        demand_type(demands, word);
    else if (fault->kind == FAULT_CHOICE)
        demand_choice(demands, fault->detail, lessons);
    else if (fault->kind == FAULT_FORMAT)
        (void)json_set(demands, "format", cJSON_CreateString(word));
    else if (fault->kind == FAULT_FALSE)
        (void)json_set(demands, "const", cJSON_CreateTrue());
    else if (fault->kind == FAULT_LEAST || fault->kind == FAULT_MOST)
        demand_bound(demands, fault->detail, fault->kind == FAULT_LEAST);
}

static void repair(struct wishes *wishes, const struct fault *fault, const cJSON *schema,
                   const cJSON *arguments)
{
    struct slice steps = slice_str(fault->path), first;

    wishes->relative_paths |= fault->kind == FAULT_ABSOLUTE;
    if (fault->kind == FAULT_ABSOLUTE || !slice_split(&steps, '.', &first))
        return;
    scoped_free char *said = xstrndup((const char *)first.at, first.len);
    const char *listed = faults_property(schema, first), *name = listed ? listed : said;
    bool unexplained = fault->kind == FAULT_OTHER && wishes->optional;

    /* Where the schema lists its members, another name is a word of prose. */
    if (!listed && fault->kind != FAULT_UNWANTED && json_first(json_get(schema, "properties")))
        return;
    if (json_get(arguments, name) &&
        (unexplained || (fault->kind == FAULT_UNWANTED && steps.len == 0)))
        (void)strmap_add(&wishes->left_out, name);
    else if (fault->kind != FAULT_UNWANTED)
        demand(descend(require(wishes->demands, name), steps), fault, wishes->lessons);
}

void repair_wishes(struct wishes *wishes, const struct faults *faults, const cJSON *schema,
                   const cJSON *arguments)
{
    if (!wishes->demands)
        wishes->demands = json_new_object();
    for (size_t i = 0; i < faults->count; i++)
        repair(wishes, &faults->items[i], schema, arguments);
}
