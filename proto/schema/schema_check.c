/* Whether a value is valid for a schema. A malformed keyword asks for nothing: a missing or
 * mistyped bound reads as NaN, which no comparison violates. */
#include "proto/schema/schema.h"

#include <math.h>

#include "proto/base/alloc.h"

#define MOST_NESTING 200

struct check {
    struct schema_reader *reader;
    const cJSON *schema, *value;
    int nesting;
};

static bool accepts(const struct check *outer, const cJSON *schema, const cJSON *value);

static double bound(const struct check *check, const char *keyword)
{
    return cJSON_GetNumberValue(json_get(check->schema, keyword));
}

static bool count_within(const struct check *check, size_t count, const char *least,
                         const char *most)
{
    return !((double)count < bound(check, least) || (double)count > bound(check, most));
}

bool schema_is_multiple(double number, double step)
{
    if (step == floor(step))
        return fmod(number, step) == 0;
    return fabs(number / step - round(number / step)) < 1e-9;
}

size_t schema_text_length(const char *text)
{
    size_t characters = 0;
    for (; *text; text++)
        characters += (*text & 0xC0) != 0x80;
    return characters;
}

static bool type_covers(const char *declared, const char *type)
{
    return str_eq(declared, type) || (str_eq(declared, "number") && str_eq(type, "integer"));
}

bool schema_allows_type(const cJSON *schema, const char *type)
{
    const cJSON *declared = json_get(schema, "type");

    json_each(one, declared)
        if (type_covers(json_string(one), type))
            return true;
    if (!str_in(json_string(declared), "object", "array", "string", "number", "integer", "boolean",
                "null"))
        return !json_first(declared);
    return type_covers(json_string(declared), type);
}

static const char *type_of(const cJSON *value)
{
    double number = cJSON_GetNumberValue(value);

    if (cJSON_IsNumber(value))
        return number == floor(number) ? "integer" : "number";
    if (cJSON_IsString(value))
        return "string";
    if (cJSON_IsBool(value))
        return "boolean";
    if (cJSON_IsArray(value))
        return "array";
    return cJSON_IsObject(value) ? "object" : "null";
}

static bool equals(const struct check *check, const cJSON *other)
{
    if (!schema_weigh(check->reader, other))
        return false;
    if (cJSON_IsString(other) || cJSON_IsString(check->value))
        return str_eq(json_string(other), json_string(check->value));
    return schema_weigh(check->reader, check->value) && json_equal(other, check->value);
}

static bool check_identity(const struct check *check)
{
    const cJSON *only = json_get(check->schema, "const");
    const cJSON *choices = json_get_array(check->schema, "enum");

    if (!schema_visit(check->reader, json_get(check->schema, "type")) ||
        !schema_allows_type(check->schema, type_of(check->value)) || (only && !equals(check, only)))
        return false;
    json_each(choice, choices)
        if (equals(check, choice) || check->reader->work.left == 0)
            return true;
    return !choices;
}

static bool check_number(const struct check *check)
{
    double number = cJSON_GetNumberValue(check->value), step = bound(check, "multipleOf");
    double least = bound(check, "minimum"), most = bound(check, "maximum");

    /* Draft 4 has flags where later drafts have bounds. */
    if ((number == least && json_get_bool(check->schema, "exclusiveMinimum")) ||
        (number == most && json_get_bool(check->schema, "exclusiveMaximum")))
        return false;
    return !(number < least || number > most || number <= bound(check, "exclusiveMinimum") ||
             number >= bound(check, "exclusiveMaximum") ||
             (step > 0 && !schema_is_multiple(number, step)));
}

static bool check_string(const struct check *check)
{
    const char *text = json_string(check->value);
    const char *pattern = json_get_string(check->schema, "pattern");
    size_t length = schema_text_length(text);

    return work_spend(&check->reader->work, length / 32) &&
           count_within(check, length, "minLength", "maxLength") &&
           (!pattern || schema_matches(check->reader, pattern, text));
}

static bool has_repeats(const struct check *check)
{
    scoped_strmap struct strmap seen = { 0 };

    if (!schema_weigh(check->reader, check->value))
        return true;
    json_each(item, check->value) {
        scoped_free char *text = json_text(item, JSON_SORTED);
        if (!strmap_add(&seen, text))
            return true;
    }
    return false;
}

static bool check_array(const struct check *check)
{
    const cJSON *wanted = json_get(check->schema, "contains");
    size_t count = 0, contained = 0;

    json_each(item, check->value) {
        if (!accepts(check, schema_for_item(check->reader, check->schema, count++), item))
            return false;
        contained += wanted && accepts(check, wanted, item);
    }
    if (wanted && (!count_within(check, contained, "minContains", "maxContains") ||
                   (contained == 0 && bound(check, "minContains") != 0)))
        return false;
    return count_within(check, count, "minItems", "maxItems") &&
           !(json_get_bool(check->schema, "uniqueItems") && has_repeats(check));
}

static bool has_members(const struct check *check, const cJSON *names)
{
    size_t members = json_count(check->value);

    json_each(name, names)
        if (!work_spend(&check->reader->work, 1 + members / 4) ||
            (json_string(name) && !json_get(check->value, json_string(name))))
            return false;
    return true;
}

static bool check_member(const struct check *check, const cJSON *member)
{
    const cJSON *schemas[SCHEMA_MOST_PER_MEMBER];
    size_t count = schema_for_member(check->reader, check->schema, member->string, schemas);
    const cJSON name = { .type = cJSON_String, .valuestring = member->string };

    for (size_t i = 0; i < count; i++)
        if (!accepts(check, schemas[i], member))
            return false;
    for (const char *const *keyword = schema_dependency_keywords; *keyword; keyword++) {
        const cJSON *rules = json_get_object(check->schema, *keyword);
        if (rules && !schema_visit(check->reader, rules))
            return false;
        const cJSON *needs = json_get(rules, member->string);
        if (!(cJSON_IsArray(needs) ? has_members(check, needs)
                                   : accepts(check, needs, check->value)))
            return false;
    }
    return accepts(check, json_get(check->schema, "propertyNames"), &name);
}

static bool check_object(const struct check *check)
{
    json_each(member, check->value)
        if (!check_member(check, member))
            return false;
    return count_within(check, json_count(check->value), "minProperties", "maxProperties") &&
           has_members(check, json_get_array(check->schema, "required"));
}

/* Stops counting at `enough`. */
static size_t count_accepting(const struct check *check, const cJSON *schemas, size_t enough)
{
    size_t count = 0;
    json_each(schema, schemas)
        if ((count += accepts(check, schema, check->value)) == enough ||
            check->reader->work.left == 0)
            break;
    return count;
}

static bool check_combinations(const struct check *check)
{
    const cJSON *schema = check->schema, *value = check->value;
    const cJSON *any = json_get_array(schema, "anyOf"), *one = json_get_array(schema, "oneOf");
    const cJSON *never = json_get(schema, "not"), *condition = json_get(schema, "if");

    json_each(part, json_get_array(schema, "allOf"))
        if (!accepts(check, part, value))
            return false;
    if ((any && count_accepting(check, any, 1) != 1) ||
        (one && count_accepting(check, one, 2) != 1) || (never && accepts(check, never, value)))
        return false;
    if (condition &&
        !accepts(check, json_get(schema, accepts(check, condition, value) ? "then" : "else"),
                 value))
        return false;
    const cJSON *referent = schema_referent(check->reader, schema);
    check->reader->work.guessed |= !referent && json_get(schema, "$ref");
    return accepts(check, referent, value);
}

static bool check_by_type(const struct check *check)
{
    if (cJSON_IsNumber(check->value))
        return check_number(check);
    if (cJSON_IsString(check->value))
        return check_string(check);
    if (cJSON_IsArray(check->value))
        return check_array(check);
    return !cJSON_IsObject(check->value) || check_object(check);
}

static bool accepts(const struct check *outer, const cJSON *schema, const cJSON *value)
{
    struct check check = { outer->reader, schema, value, outer->nesting + 1 };

    if (!cJSON_IsObject(schema))
        return work_spend(&check.reader->work, 1) && !cJSON_IsFalse(schema);
    check.reader->work.guessed |= check.nesting > MOST_NESTING;
    return check.nesting <= MOST_NESTING && schema_visit(check.reader, schema) &&
           check_identity(&check) && check_by_type(&check) && check_combinations(&check) &&
           check.reader->work.left > 0;
}

bool schema_accepts(struct schema_reader *reader, const cJSON *schema, const cJSON *value)
{
    return accepts(&(struct check){ .reader = reader }, schema, value);
}
