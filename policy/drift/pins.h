/* Definitions in the form in which they are pinned and compared: without secrets, and without what
 * changes by itself, such as a version or a resource's size. */
#pragma once

#include "policy/model/model.h"

cJSON *pins_form(const struct model *model, const struct definition *definition);

/* By kind, a map from a definition's key to its `struct definition`. */
struct pins {
    struct strmap by_kind[DEFINITION_KIND_COUNT];
};

/* Those of one listing. Where two share a name, the second's key is "name (2)". */
void pins_load(struct pins *pins, const struct model *model, int listing);

/* What a baseline pins: the first listing, and the tools that appear only after the calls. */
void pins_load_lasting(struct pins *pins, const struct model *model);
void pins_free(struct pins *pins);
#define scoped_pins __attribute__((cleanup(pins_free)))

/* The server's key is this, since it has no name. */
#define PINS_SERVER_KEY "server"
