/* Arrays: one item where that is allowed, since an empty array exercises nothing. */
#include "probes/arguments/generate.h"

#include "proto/base/alloc.h"

#define MOST_ITEMS 2000
#define MOST_REPEATS 16

struct filling {
    const struct slot *slot;
    const struct shape *shape;
    size_t contained; /* how many items must be what `contains` asks for */
    bool unique;
    struct strmap taken;
    unsigned next_variant;
};

static size_t tuple_length(const struct shape *shape)
{
    const cJSON *tuple = shape_get(shape, "prefixItems");
    if (!tuple)
        tuple = shape_get(shape, "items");
    return cJSON_IsArray(tuple) ? json_count(tuple) : 0;
}

static bool is_repeat(struct filling *filling, const cJSON *item)
{
    if (!filling->unique || !schema_weigh(filling->slot->reader, item))
        return false;
    scoped_free char *text = json_text(item, JSON_SORTED);
    return !strmap_add(&filling->taken, text);
}

static void generate_item(struct filling *filling, size_t index, bool contained, struct pick *ret)
{
    const struct slot *array = filling->slot;
    struct shape shape = { 0 };
    struct slot slot = { array->reader, array, &shape, array->purpose, array->variant };

    shape_each(part, filling->shape) {
        shape_add(array->reader, &shape, schema_for_item(array->reader, part, index));
        if (contained)
            shape_add(array->reader, &shape, json_get(part, "contains"));
    }
    for (int repeats = 0;; repeats++) {
        if (filling->unique)
            slot.variant = array->variant + filling->next_variant++;
        generate_value(&slot, ret);
        if (!ret->valid || !is_repeat(filling, ret->value) || repeats == MOST_REPEATS)
            return;
        cJSON_Delete(ret->value);
    }
}

static size_t larger(size_t a, size_t b)
{
    return a > b ? a : b;
}

bool generate_array(const struct slot *slot, const struct shape *shape, struct pick *pick)
{
    struct filling filling = {
        .slot = slot,
        .shape = shape,
        .unique = cJSON_IsTrue(shape_get(shape, "uniqueItems")),
    };
    size_t tuple = tuple_length(shape);
    cJSON *array = json_new_array();

    (void)work_spend(&slot->reader->work, tuple);
    if (shape_get(shape, "contains"))
        filling.contained = larger(1, shape_least(shape, "minContains", MOST_ITEMS));
    size_t least = larger(shape_least(shape, "minItems", MOST_ITEMS), filling.contained);
    size_t wanted =
        shape_most(shape, "maxItems", larger(least, larger(tuple + filling.contained, 1)));

    for (size_t i = 0; i < wanted && i < MOST_ITEMS; i++) {
        struct pick item;
        generate_item(&filling, i, i + filling.contained >= wanted, &item);
        if (!item.value || (!item.valid && i >= least)) {
            cJSON_Delete(item.value);
            break;
        }
        (void)json_put(array, NULL, item.value);
    }
    strmap_free(&filling.taken);
    return generate_offer(slot, shape, array, pick);
}
