/* The search for a valid value: candidates are proposed, the likeliest first, and each is checked
 * against the schemas. */
#pragma once

#include "probes/arguments/shape.h"
#include "probes/arguments/values.h"

/* The place of a value in the arguments. */
struct slot {
    struct schema_reader *reader;
    const struct slot *parent;
    const struct shape *shape; /* before any choice among branches */
    struct purpose purpose;
    unsigned variant; /* other variants give other values, where there are any */
};

/* The first valid candidate, else the first of all. Starts zeroed. */
struct pick {
    cJSON *value;
    bool valid;
};

/* `ret->value` is NULL only if there was nothing at all to propose. */
void generate_value(const struct slot *slot, struct pick *ret);

/* Takes a candidate over. True when the search is at an end, by success or for lack of budget. */
bool generate_offer(const struct slot *slot, const struct shape *shape, cJSON *candidate,
                    struct pick *pick);

/* These propose values of one type, and return as generate_offer does. */
bool generate_string(const struct slot *slot, const struct shape *shape, struct pick *pick);
bool generate_array(const struct slot *slot, const struct shape *shape, struct pick *pick);
bool generate_object(const struct slot *slot, const struct shape *shape, struct pick *pick);
