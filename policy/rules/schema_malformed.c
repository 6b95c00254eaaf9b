/* Definitions that lack the shape which the protocol gives them. */
#include "policy/rules/families.h"

#include "proto/base/alloc.h"
#include "proto/tools/hints.h"

static const char *kind_of(const cJSON *value)
{
    return !value                  ? "missing"
           : cJSON_IsObject(value) ? "an object"
           : cJSON_IsArray(value)  ? "an array"
           : cJSON_IsString(value) ? "a string"
           : cJSON_IsNumber(value) ? "a number"
           : cJSON_IsBool(value)   ? "a boolean"
                                   : "null";
}

static bool require(struct strlist *faults, const char *prefix, const cJSON *object,
                    const char *key, const char *wanted)
{
    const cJSON *value = json_get(object, key);

    if (str_eq(kind_of(value), wanted))
        return true;
    strlist_add_owned(faults,
                      value ? xformat("%s%s is %s, not %s", prefix, key, kind_of(value), wanted)
                            : xformat("%s%s is missing", prefix, key));
    return false;
}

/* Many serialisers write null for a member that they mean to leave out. */
static bool allow(struct strlist *faults, const char *prefix, const cJSON *object, const char *key,
                  const char *wanted)
{
    const cJSON *value = json_get(object, key);
    return value && !cJSON_IsNull(value) && require(faults, prefix, object, key, wanted);
}

static void check_schema(struct strlist *faults, const char *prefix, const cJSON *schema)
{
    bool all_schemas = true;

    (void)allow(faults, prefix, schema, "required", "an array");
    (void)allow(faults, prefix, schema, "properties", "an object");
    json_each(property, json_get_object(schema, "properties"))
        all_schemas &= cJSON_IsObject(property) || cJSON_IsBool(property);
    if (!all_schemas)
        strlist_add_owned(faults, xformat("%sproperties has a member that is no schema", prefix));
}

static void check_tool(struct strlist *faults, const cJSON *tool)
{
    const cJSON *input = json_get(tool, "inputSchema");

    if (require(faults, "", tool, "inputSchema", "an object")) {
        if (!str_eq(json_get_string(input, "type"), "object"))
            strlist_add(faults, "inputSchema.type isn't \"object\"");
        check_schema(faults, "inputSchema.", input);
    }
    if (allow(faults, "", tool, "outputSchema", "an object"))
        check_schema(faults, "outputSchema.", json_get(tool, "outputSchema"));
    (void)allow(faults, "", tool, "annotations", "an object");
    for (enum hint hint = 0; hint < HINT_COUNT; hint++)
        (void)allow(faults, "annotations.", json_get(tool, "annotations"), hint_name(hint),
                    "a boolean");
}

static void find_faults(struct strlist *faults, const struct definition *definition)
{
    const cJSON *json = definition->json;

    if (definition->kind == DEFINITION_SERVER) {
        (void)allow(faults, "", json, "instructions", "a string");
        (void)allow(faults, "", json, "serverInfo", "an object");
        for (enum definition_kind kind = DEFINITION_TOOL; kind < DEFINITION_KIND_COUNT; kind++)
            (void)allow(faults, "", json, definition_list(kind), "an array");
        return;
    }
    if (!cJSON_IsObject(json)) {
        strlist_add_owned(faults, xformat("it is %s, not an object", kind_of(json)));
        return;
    }
    if (require(faults, "", json, "name", "a string") && str_eq(json_get_string(json, "name"), ""))
        strlist_add(faults, "name is empty");
    (void)allow(faults, "", json, "title", "a string");
    (void)allow(faults, "", json, "description", "a string");
    if (definition->kind == DEFINITION_TOOL)
        check_tool(faults, json);
    else if (definition->kind == DEFINITION_PROMPT)
        (void)allow(faults, "", json, "arguments", "an array");
    else
        (void)require(faults, "", json,
                      definition->kind == DEFINITION_RESOURCE ? "uri" : "uriTemplate", "a string");
}

void check_malformed(struct findings *findings)
{
    const struct surface *surface = &findings->model->surface;

    for (size_t i = 0; i < surface->count; i++) {
        const struct definition *definition = &surface->definitions[i];
        scoped_strlist struct strlist faults = { 0 };
        if (!definition->repeat)
            find_faults(&faults, definition);
        if (faults.count == 0)
            continue;
        scoped_free char *seen = strlist_join(&faults, "; ");
        findings_add_in(findings, definition, NULL,
                        (struct sighting){
                            .rule = RULE_MALFORMED, .subject = "", .seen = seen, .proof = seen });
    }
}
