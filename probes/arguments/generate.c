/* The order of the search: through branches, listed values, the schema's suggestions and types. */
#include "probes/arguments/generate.h"

#include "probes/arguments/lessons.h"
#include "probes/arguments/words.h"
#include "proto/base/alloc.h"

#define MOST_DEPTH 32
#define MOST_CHOICES 32
#define NUMBER_ATTEMPTS 8
#define SLOT_COST 50
#define RECALL_COST 20000

static const char *const choice_keywords[] = { "anyOf", "oneOf", "if" };

bool generate_offer(const struct slot *slot, const struct shape *shape, cJSON *candidate,
                    struct pick *pick)
{
    pick->valid = candidate && shape_accepts(slot->reader, shape, candidate);
    if (pick->valid || !pick->value) {
        cJSON_Delete(pick->value);
        pick->value = candidate;
    } else {
        cJSON_Delete(candidate);
    }
    return pick->valid || slot->reader->work.left == 0;
}

static bool offer_copy(const struct slot *slot, const struct shape *shape, const cJSON *value,
                       struct pick *pick)
{
    if (!schema_weigh(slot->reader, value) || (!slot->parent && !cJSON_IsObject(value)))
        return slot->reader->work.left == 0;
    return generate_offer(slot, shape, json_copy(value), pick);
}

/* The schema's default and examples, either the trusted ones or the others. */
static bool offer_suggestions(const struct slot *slot, const struct shape *shape, bool distrusted,
                              struct pick *pick)
{
    const cJSON *single[] = { shape_get(shape, "default"), shape_get(shape, "example") };
    const cJSON *examples = shape_get(shape, "examples");

    if (slot->variant > 0 || !slot->parent)
        return false;
    for (size_t i = 0; i < ARRAY_LEN(single); i++)
        if (schema_weigh(slot->reader, single[i]) && values_distrust(single[i]) == distrusted &&
            offer_copy(slot, shape, single[i], pick))
            return true;
    json_each(example, cJSON_IsArray(examples) ? examples : NULL)
        if (schema_weigh(slot->reader, example) && values_distrust(example) == distrusted &&
            offer_copy(slot, shape, example, pick))
            return true;
    return slot->reader->work.left == 0;
}

static bool offer_listed(const struct slot *slot, const struct shape *shape, const cJSON *listed,
                         struct pick *pick)
{
    unsigned skipped = 0;

    for (int distrusted = 0; distrusted <= 1; distrusted++)
        json_each(value, listed)
            if (schema_weigh(slot->reader, value) && values_distrust(value) == distrusted &&
                skipped++ >= slot->variant && offer_copy(slot, shape, value, pick))
                return true;
    return offer_copy(slot, shape, json_first(listed), pick);
}

static bool generate_number(const struct slot *slot, const struct shape *shape, bool integer,
                            struct pick *pick)
{
    double wish = values_number(&slot->purpose);

    for (unsigned attempt = 0; attempt < NUMBER_ATTEMPTS; attempt++) {
        double number =
            shape_number(shape, integer, wish, slot->variant + attempt, &slot->reader->work);
        if (generate_offer(slot, shape, cJSON_CreateNumber(number), pick))
            return true;
    }
    return false;
}

static bool generate_typed(const struct slot *slot, const struct shape *shape, const char *type,
                           struct pick *pick)
{
    bool odd = slot->variant % 2 == 1;

    if (str_eq(type, "string"))
        return generate_string(slot, shape, pick);
    if (str_in(type, "integer", "number"))
        return generate_number(slot, shape, str_eq(type, "integer"), pick);
    if (str_eq(type, "boolean"))
        return generate_offer(slot, shape, cJSON_CreateBool(odd), pick) ||
               generate_offer(slot, shape, cJSON_CreateBool(!odd), pick);
    if (str_eq(type, "array"))
        return generate_array(slot, shape, pick);
    if (str_eq(type, "object"))
        return generate_object(slot, shape, pick);
    return generate_offer(slot, shape, cJSON_CreateNull(), pick);
}

/* Proposed only if it is valid, so that a lesson never costs a call. */
static bool offer_lesson(const struct slot *slot, const struct shape *shape, const char *lesson,
                         const char *type, struct pick *pick)
{
    if (!lesson || (!str_eq(type, "string") && lesson[strspn(lesson, "0123456789")] != '\0'))
        return false;
    scoped_json cJSON *candidate = str_eq(type, "string")
                                       ? cJSON_CreateString(lesson)
                                       : cJSON_CreateNumber(strtod(lesson, NULL));
    return shape_accepts(slot->reader, shape, candidate) &&
           generate_offer(slot, shape, ptr_move(candidate), pick);
}

static bool offer_lessons(const struct slot *slot, const struct shape *shape, const char *type,
                          struct pick *pick)
{
    const struct purpose *purpose = &slot->purpose;
    struct lessons *lessons = purpose->wishes->lessons;
    bool informed = purpose->wishes->informed && str_eq(type, "string");

    if (!lessons || slot->variant > 0 || !str_in(type, "string", "integer", "number") ||
        !(informed || words_end_in(purpose->name, "id uuid")) ||
        !work_spend(&slot->reader->work, RECALL_COST))
        return false;
    return offer_lesson(slot, shape, lessons_recall(lessons, purpose->owner, purpose->name), type,
                        pick) ||
           (informed &&
            offer_lesson(slot, shape, lessons_example(lessons, purpose->description), type, pick));
}

/* For a shape with no choice left to make. */
static bool generate_plain(const struct slot *outer, const struct shape *shape, struct pick *pick)
{
    const cJSON *only = shape_get(shape, "const"), *listed = shape_get(shape, "enum");
    const char *types[SHAPE_TYPES + 1];
    struct slot slot = *outer;

    if (only)
        return offer_copy(&slot, shape, only, pick);
    if (!slot.parent)
        return generate_object(&slot, shape, pick);
    slot.purpose.format = json_string(shape_get(shape, "format"));
    if (!slot.purpose.format)
        slot.purpose.format = json_string(shape_get(shape, "contentEncoding"));
    /* An array's items go by the array's description. */
    if (shape_get(shape, "description") || slot.parent->purpose.name != slot.purpose.name)
        slot.purpose.description = json_string(shape_get(shape, "description"));
    shape_types(shape, types);

    bool ours_first = !listed && values_insist(&slot.purpose, types[0]);
    if (!ours_first && (offer_suggestions(&slot, shape, false, pick) ||
                        (!listed && offer_lessons(&slot, shape, types[0], pick))))
        return true;
    if (cJSON_IsArray(listed))
        return offer_listed(&slot, shape, listed, pick);
    for (const char **type = types; *type; type++)
        if (generate_typed(&slot, shape, *type, pick))
            return true;
    return (ours_first && offer_suggestions(&slot, shape, false, pick)) ||
           offer_suggestions(&slot, shape, true, pick);
}

/* Where the search stands: the choices before `next` are made. */
struct route {
    struct shape shape;
    size_t next;
    int choices;
};

static bool generate_along(const struct slot *slot, const struct route *route, struct pick *pick);

static bool take_branch(const struct slot *slot, struct route route, const cJSON *branch,
                        const cJSON *also, struct pick *pick)
{
    shape_add(slot->reader, &route.shape, branch);
    shape_add(slot->reader, &route.shape, also);
    route.choices++;
    return generate_along(slot, &route, pick);
}

/* Null comes last, since it exercises nothing. */
static bool take_branches(const struct slot *slot, const struct route *route, const cJSON *branches,
                          struct pick *pick)
{
    for (int null = 0; null <= 1; null++) {
        json_each(branch, branches) {
            if (!schema_visit(slot->reader, branch))
                return true;
            if (str_eq(json_get_string(branch, "type"), "null") == null &&
                take_branch(slot, *route, branch, NULL, pick))
                return true;
        }
    }
    return false;
}

static bool pay_for_shape(struct schema_reader *reader, const struct shape *shape)
{
    shape_each(part, shape)
        (void)(schema_visit(reader, part) &&
               work_spend(&reader->work,
                          8 * (json_count(part) + json_count(json_get(part, "type")))));
    return work_spend(&reader->work, SLOT_COST);
}

static bool generate_along(const struct slot *slot, const struct route *route, struct pick *pick)
{
    const size_t kinds = ARRAY_LEN(choice_keywords);
    struct route rest = *route;

    if (!pay_for_shape(slot->reader, &route->shape))
        return true;
    while (rest.next < rest.shape.count * kinds && rest.choices < MOST_CHOICES) {
        const cJSON *part = rest.shape.parts[rest.next / kinds];
        const char *keyword = choice_keywords[rest.next++ % kinds];
        const cJSON *choice = json_get(part, keyword);

        if (choice && str_eq(keyword, "if"))
            return take_branch(slot, rest, json_get(part, "else"), NULL, pick) ||
                   take_branch(slot, rest, choice, json_get(part, "then"), pick);
        if (cJSON_IsArray(choice) && json_first(choice))
            return take_branches(slot, &rest, choice, pick);
    }
    return generate_plain(slot, &route->shape, pick);
}

/* A slot with the very shape of one around it gains nothing: the outer one must find the way out.
 */
static bool is_too_deep(const struct slot *slot)
{
    const struct shape *shape = slot->shape;
    int depth = 0;

    for (const struct slot *outer = slot->parent; outer; outer = outer->parent, depth++)
        if (shape->count > 0 && outer->shape->count == shape->count &&
            memcmp(outer->shape->parts, shape->parts, shape->count * sizeof(cJSON *)) == 0)
            return true;
    return depth > MOST_DEPTH;
}

void generate_value(const struct slot *slot, struct pick *ret)
{
    *ret = (struct pick){ 0 };
    if (!is_too_deep(slot))
        (void)generate_along(slot, &(struct route){ .shape = *slot->shape }, ret);
}
