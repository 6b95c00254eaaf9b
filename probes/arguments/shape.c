#include "probes/arguments/shape.h"

#include "proto/base/alloc.h"

static const struct {
    const char *name, *signs[4];
} types[SHAPE_TYPES] = {
    { "string", { "pattern", "minLength", "maxLength", "format" } },
    { "integer", { "minimum", "maximum", "exclusiveMinimum", "multipleOf" } },
    { "number", { "minimum", "maximum", "exclusiveMinimum", "multipleOf" } },
    { "boolean", { NULL } },
    { "object", { "properties", "required", "additionalProperties", "minProperties" } },
    { "array", { "items", "prefixItems", "minItems", "contains" } },
    { "null", { NULL } },
};

void shape_add(struct schema_reader *reader, struct shape *shape, const cJSON *schema)
{
    if (!schema || !schema_visit(reader, schema) || shape->count == SHAPE_MOST_PARTS)
        return;
    shape_each(part, shape)
        if (part == schema)
            return;
    shape->parts[shape->count++] = schema;
    shape_add(reader, shape, schema_referent(reader, schema));
    json_each(part, json_get_array(schema, "allOf"))
        shape_add(reader, shape, part);
}

void shape_add_member(struct schema_reader *reader, struct shape *shape, const struct shape *object,
                      const char *name)
{
    shape_each(part, object) {
        const cJSON *schemas[SCHEMA_MOST_PER_MEMBER];
        size_t count = schema_for_member(reader, part, name, schemas);
        for (size_t i = 0; i < count; i++)
            shape_add(reader, shape, schemas[i]);
    }
}

bool shape_accepts(struct schema_reader *reader, const struct shape *shape, const cJSON *value)
{
    shape_each(part, shape)
        if (!schema_accepts(reader, part, value))
            return false;
    return true;
}

const cJSON *shape_get(const struct shape *shape, const char *keyword)
{
    shape_each(part, shape)
        if (json_get(part, keyword))
            return json_get(part, keyword);
    return NULL;
}

size_t shape_least(const struct shape *shape, const char *keyword, size_t limit)
{
    int64_t least = 0;
    shape_each(part, shape)
        if (json_get_int(part, keyword, 0) > least)
            least = json_get_int(part, keyword, 0);
    return (size_t)least < limit ? (size_t)least : limit;
}

size_t shape_most(const struct shape *shape, const char *keyword, size_t limit)
{
    shape_each(part, shape) {
        int64_t most = json_get_int(part, keyword, -1);
        if (most >= 0 && (size_t)most < limit)
            limit = (size_t)most;
    }
    return limit;
}

static bool allows(const struct shape *shape, const char *type)
{
    shape_each(part, shape)
        if (!schema_allows_type(part, type))
            return false;
    return true;
}

static bool hints_at(const struct shape *shape, size_t type)
{
    for (size_t i = 0; i < ARRAY_LEN(types[type].signs) && types[type].signs[i]; i++)
        if (shape_get(shape, types[type].signs[i]))
            return true;
    /* Where a flag may also be a string, the string has to spell that flag. */
    return str_eq(types[type].name, "boolean") &&
           json_has_string(shape_get(shape, "type"), "boolean");
}

void shape_types(const struct shape *shape, const char *ret[SHAPE_TYPES + 1])
{
    for (int hinted = 1; hinted >= 0; hinted--)
        for (size_t type = 0; type < SHAPE_TYPES; type++)
            if (hints_at(shape, type) == hinted && allows(shape, types[type].name))
                *ret++ = types[type].name;
    *ret = NULL;
}
