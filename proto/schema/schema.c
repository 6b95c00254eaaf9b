/* Finding the way around a schema. */
#include "proto/schema/schema.h"

#include "proto/base/alloc.h"
#include "proto/base/base64.h"
#include "proto/schema/regex.h"

#define MOST_VALUE_DEPTH 64

const char *const schema_dependency_keywords[] = {
    "dependencies",
    "dependentRequired",
    "dependentSchemas",
    NULL,
};

static void free_regex(void *regex)
{
    regex_free(regex);
}

void schema_reader_free(struct schema_reader *reader)
{
    strmap_free_values(&reader->regexes, free_regex);
}

bool schema_visit(struct schema_reader *reader, const cJSON *container)
{
    return reader->work.left > 0 && work_spend(&reader->work, 2 + json_count(container));
}

static bool weigh(struct work *work, const cJSON *value, int depth)
{
    size_t bytes = slice_str(json_string(value)).len + slice_str(value->string).len;
    if (depth > MOST_VALUE_DEPTH || !work_spend(work, 2 + bytes / 4))
        return false;
    json_each(item, value)
        if (!weigh(work, item, depth + 1))
            return false;
    return true;
}

bool schema_weigh(struct schema_reader *reader, const cJSON *value)
{
    return value && reader->work.left > 0 && weigh(&reader->work, value, 0);
}

static const cJSON *item_at(const cJSON *array, size_t index)
{
    json_each(item, array)
        if (index-- == 0)
            return item;
    return NULL;
}

static void unescape_token(struct slice token, struct buf *out)
{
    for (uint8_t c; slice_u8(&token, &c); buf_add_char(out, (char)c)) {
        if (c == '%' && token.len >= 2 && (hex_digit(token.at[0]) | hex_digit(token.at[1])) >= 0) {
            c = (uint8_t)(hex_digit(token.at[0]) * 16 + hex_digit(token.at[1]));
            (void)slice_skip(&token, 2);
        } else if (c == '~' && slice_u8(&token, &c)) {
            c = c == '1' ? '/' : '~';
        }
    }
}

static const cJSON *follow_pointer(struct schema_reader *reader, const cJSON *at, const char *path)
{
    struct slice rest = slice_str(path), token;

    while (at && slice_split(&rest, '/', &token)) {
        scoped_buf struct buf key = { 0 };
        if (!schema_visit(reader, at))
            return NULL;
        unescape_token(token, &key);
        at = cJSON_IsArray(at) ? item_at(at, strtoul(buf_str(&key), NULL, 10))
                               : json_get(at, buf_str(&key));
    }
    return at;
}

static const cJSON *find_named(struct schema_reader *reader, const cJSON *at, const char *name)
{
    if (!schema_visit(reader, at))
        return NULL;
    if (str_eq(json_get_string(at, "$id"), name) ||
        (name[0] == '#' && str_eq(json_get_string(at, "$anchor"), name + 1)))
        return at;
    json_each(child, at) {
        const cJSON *found = find_named(reader, child, name);
        if (found)
            return found;
    }
    return NULL;
}

const cJSON *schema_referent(struct schema_reader *reader, const cJSON *schema)
{
    const cJSON *member = json_get(schema, "$ref");
    const char *reference = json_string(member);

    if (!reference || !schema_weigh(reader, member))
        return NULL;
    if (str_eq(reference, "#"))
        return reader->root;
    const char *pointer = strstr(reference, "#/");
    if (!pointer)
        return find_named(reader, reader->root, reference);

    scoped_free char *document = xstrndup(reference, (size_t)(pointer - reference));
    return follow_pointer(reader,
                          document[0] ? find_named(reader, reader->root, document) : reader->root,
                          pointer + 2);
}

bool schema_matches(struct schema_reader *reader, const char *pattern, const char *text)
{
    size_t length = strnlen(pattern, REGEX_MOST_BYTES + 1);
    if (!work_spend(&reader->work, 2 + length / 32) || length > REGEX_MOST_BYTES)
        return true;
    if (strmap_add(&reader->regexes, pattern))
        strmap_entry(&reader->regexes, pattern)->value =
            regex_compile(slice_str(pattern), &reader->work);

    struct regex *regex = strmap_get(&reader->regexes, pattern);
    return !regex || regex_finds(regex, slice_str(text), &reader->work);
}

const cJSON *schema_for_item(struct schema_reader *reader, const cJSON *schema, size_t index)
{
    if (!schema_visit(reader, schema))
        return NULL;
    const cJSON *items = json_get(schema, "items");
    bool old_tuple = cJSON_IsArray(items);
    const cJSON *tuple = old_tuple ? items : json_get_array(schema, "prefixItems");
    const cJSON *own = schema_visit(reader, tuple) ? item_at(tuple, index) : NULL;

    return own ? own : old_tuple ? json_get(schema, "additionalItems") : items;
}

size_t schema_for_member(struct schema_reader *reader, const cJSON *schema, const char *name,
                         const cJSON *ret[SCHEMA_MOST_PER_MEMBER])
{
    size_t count = 0;

    if (!schema_visit(reader, schema))
        return 0;
    const cJSON *properties = json_get_object(schema, "properties");
    if (work_spend(&reader->work, json_count(properties) * (1 + strlen(name) / 64) / 4) &&
        (ret[0] = json_get(properties, name)))
        count++;
    json_each(rule, json_get_object(schema, "patternProperties"))
        if (schema_matches(reader, rule->string, name) && count < SCHEMA_MOST_PER_MEMBER)
            ret[count++] = rule;
    if (count == 0 && (ret[0] = json_get(schema, "additionalProperties")))
        count++;
    return count;
}
