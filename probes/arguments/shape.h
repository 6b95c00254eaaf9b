/* All the schemas that one value must satisfy at once, with `$ref` and `allOf` laid out flat. */
#pragma once

#include "proto/schema/schema.h"

#define SHAPE_MOST_PARTS 48

/* Starts zeroed, which allows any value. */
struct shape {
    const cJSON *parts[SHAPE_MOST_PARTS];
    size_t count;
};

#define shape_each(part, shape)                                                                    \
    for (const cJSON *const *part##_at = (shape)->parts, *(part);                                  \
         part##_at < (shape)->parts + (shape)->count && ((part) = *part##_at); part##_at++)

/* `schema` may be NULL. */
void shape_add(struct schema_reader *reader, struct shape *shape, const cJSON *schema);
/* Adds what `object` asks of its member of that name. */
void shape_add_member(struct schema_reader *reader, struct shape *shape, const struct shape *object,
                      const char *name);
bool shape_accepts(struct schema_reader *reader, const struct shape *shape, const cJSON *value);

/* A keyword's first value, or NULL. */
const cJSON *shape_get(const struct shape *shape, const char *keyword);

/* The tightest of the counts under a keyword, such as `minItems`, and `limit`. */
size_t shape_least(const struct shape *shape, const char *keyword, size_t limit);
size_t shape_most(const struct shape *shape, const char *keyword, size_t limit);

/* The types that all parts allow, the likeliest first and null last. A NULL ends them. */
#define SHAPE_TYPES 7
void shape_types(const struct shape *shape, const char *ret[SHAPE_TYPES + 1]);

/* The number nearest `wish` within the bounds, or its `variant`th neighbour. */
double shape_number(const struct shape *shape, bool integer, double wish, unsigned variant,
                    struct work *work);
