/* Objects: the required members, a message's recipient, a long wait, and others where the schema
 * forces them or they are wished for. */
#include "probes/arguments/generate.h"

#define MOST_MEMBERS 2000
#define MOST_WANTED 64
#define MOST_OPTIONAL_DEPTH 2

struct building {
    const struct slot *slot;
    struct shape shape; /* grows by the schemas that members bring along */
    struct strmap names;
};

static void add_name(struct building *building, const char *name)
{
    if (name && building->names.count < MOST_MEMBERS &&
        work_spend(&building->slot->reader->work, 10 + strlen(name)))
        (void)strmap_add(&building->names, name);
}

static void add_names(struct building *building, const cJSON *names)
{
    json_each(name, names)
        if (schema_weigh(building->slot->reader, name))
            add_name(building, json_string(name));
}

static void add_required(struct building *building, size_t first_part)
{
    for (size_t i = first_part; i < building->shape.count; i++)
        add_names(building, json_get_array(building->shape.parts[i], "required"));
}

static void add_dependents(struct building *building, const char *name)
{
    struct schema_reader *reader = building->slot->reader;
    size_t known_parts = building->shape.count;

    shape_each(part, &building->shape) {
        for (const char *const *keyword = schema_dependency_keywords; *keyword; keyword++) {
            const cJSON *rules = schema_visit(reader, part) ? json_get(part, *keyword) : NULL;
            const cJSON *needs = schema_visit(reader, rules) ? json_get(rules, name) : NULL;
            if (cJSON_IsArray(needs))
                add_names(building, needs);
            else
                shape_add(reader, &building->shape, needs);
        }
    }
    add_required(building, known_parts);
}

/* A name that the schema doesn't list, but whose rules for names allow. */
static void add_invented_name(struct building *building, unsigned variant)
{
    const struct slot *object = building->slot;
    const cJSON *patterned = json_first(shape_get(&building->shape, "patternProperties"));
    scoped_json cJSON *text = json_new_object();
    struct shape shape = { 0 };
    struct slot slot = { object->reader, object, &shape, object->purpose, variant };
    struct pick name;

    json_put_string(text, "type", "string");
    if (patterned && schema_weigh(object->reader, patterned))
        json_put_string(text, "pattern", patterned->string);
    shape_add(object->reader, &shape, text);
    shape_add(object->reader, &shape, shape_get(&building->shape, "propertyNames"));
    slot.purpose.name = "key";
    slot.purpose.place = MARK_NOWHERE;
    generate_value(&slot, &name);
    add_name(building, json_string(name.value));
    cJSON_Delete(name.value);
}

static void add_optional(struct building *building, size_t wanted)
{
    shape_each(part, &building->shape)
        json_each(property, json_get_object(part, "properties")) {
            if (building->names.count >= wanted || !work_spend(&building->slot->reader->work, 1))
                return;
            if (!cJSON_IsFalse(property))
                add_name(building, property->string);
        }
    for (unsigned variant = 0; variant < 2 * wanted && building->names.count < wanted; variant++)
        add_invented_name(building, variant);
}

static bool is_wanted(const struct slot *slot, const cJSON *property, bool *has_recipient)
{
    const char *name = property->string;

    if (!slot->parent && !*has_recipient && values_is_recipient(slot->purpose.owner, name)) {
        *has_recipient = true;
        return true;
    }
    if (!slot->parent && json_get_int(property, "default", 0) > 1 && values_is_wait(name))
        return true;
    return slot->purpose.wishes->optional && !values_is_best_omitted(name) &&
           !json_get_bool(property, "deprecated");
}

static void add_wanted(struct building *building)
{
    const struct slot *slot = building->slot;
    bool has_recipient = false;
    int depth = 0;

    for (const struct slot *outer = slot->parent; outer; outer = outer->parent)
        depth++;
    if (depth > (slot->purpose.wishes->optional ? MOST_OPTIONAL_DEPTH : 0))
        return;
    shape_each(part, &building->shape)
        json_each(property, json_get_object(part, "properties")) {
            if (!work_spend(&slot->reader->work, 10) ||
                (slot->purpose.wishes->optional && building->names.count >= MOST_WANTED))
                return;
            if (!cJSON_IsFalse(property) && is_wanted(slot, property, &has_recipient))
                add_name(building, property->string);
        }
}

/* Whether the member is valid. */
static bool put_member(const struct building *building, const char *name, cJSON *object)
{
    const struct slot *outer = building->slot;
    struct shape shape = { 0 };
    struct slot slot = { outer->reader, outer, &shape, outer->purpose, outer->variant };
    const char *types[SHAPE_TYPES + 1];
    struct pick member;

    shape_add_member(outer->reader, &shape, &building->shape, name);
    /* Where a complaint contradicts the listed type, the complaint comes first and holds. */
    shape_types(&shape, types);
    if (!types[0] && shape.count > 1 && outer->purpose.wishes->demands)
        shape.count = 1;
    slot.purpose.name = name;
    slot.purpose.place = marks_member(outer->purpose.place, name);
    generate_value(&slot, &member);
    if (member.value)
        (void)json_put(object, name, member.value);
    return member.valid;
}

/* `extra` is how many optional members to add beyond need. */
static cJSON *build(const struct slot *slot, const struct shape *shape, size_t extra,
                    bool *ret_members_valid)
{
    struct building building = { .slot = slot, .shape = *shape };
    size_t least = shape_least(shape, "minProperties", MOST_MEMBERS);
    cJSON *object = json_new_object();

    add_required(&building, 0);
    add_wanted(&building);
    if (building.names.count == 0 && slot->variant > 0)
        extra++;
    add_optional(&building, extra + (building.names.count > least ? building.names.count : least));
    strmap_each(name, &building.names)
        add_dependents(&building, name->key);

    *ret_members_valid = true;
    strmap_each(name, &building.names)
        if (!put_member(&building, name->key, object))
            *ret_members_valid = false;
    strmap_free(&building.names);
    return object;
}

bool generate_object(const struct slot *slot, const struct shape *shape, struct pick *pick)
{
    bool members_valid;

    if (generate_offer(slot, shape, build(slot, shape, 0, &members_valid), pick))
        return true;

    /* It may take an optional member to tell one branch of a oneOf from another. */
    return members_valid &&
           generate_offer(slot, shape, build(slot, shape, 1, &members_valid), pick);
}
