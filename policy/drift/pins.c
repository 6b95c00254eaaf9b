#include "policy/drift/pins.h"

#include "policy/model/ids.h"
#include "policy/quote.h"
#include "proto/base/alloc.h"

#define MODERN_SERVER_INFO "io.modelcontextprotocol/serverInfo"

static cJSON *scrubbed(const struct model *model, const cJSON *value)
{
    if (json_string(value)) {
        scoped_free char *text = quote_whole(model, json_string(value));
        return cJSON_CreateString(text);
    }
    if (!json_first(value))
        return json_copy(value);
    cJSON *copy = cJSON_IsArray(value) ? json_new_array() : json_new_object();
    json_each(item, value) {
        scoped_free char *key = cJSON_IsArray(value) ? NULL : quote_whole(model, item->string);
        (void)json_put(copy, key, scrubbed(model, item));
    }
    return copy;
}

/* The same in both eras, and in a saved listing. */
static cJSON *server_form(const struct model *model, const cJSON *greeting)
{
    const cJSON *identity = json_get_object(greeting, "serverInfo")
                                ?: json_get_object(json_get(greeting, "_meta"), MODERN_SERVER_INFO);
    const cJSON *instructions = json_get(greeting, "instructions");
    cJSON *form = json_new_object();

    if (instructions && !cJSON_IsNull(instructions))
        (void)json_put(form, "instructions", scrubbed(model, instructions));
    json_remove(
        json_put(form, "serverInfo", identity ? scrubbed(model, identity) : json_new_object()),
        "version");
    return form;
}

cJSON *pins_form(const struct model *model, const struct definition *definition)
{
    if (definition->kind == DEFINITION_SERVER)
        return server_form(model, definition->json);

    cJSON *form = scrubbed(model, definition->json);
    if (definition->kind == DEFINITION_RESOURCE && cJSON_IsObject(form)) {
        json_remove(form, "size");
        if (json_get_object(form, "annotations"))
            json_remove((cJSON *)json_get(form, "annotations"), "lastModified");
    }
    return form;
}

void pins_load(struct pins *pins, const struct model *model, int listing)
{
    struct strmap uses = { 0 };

    for (size_t i = 0; i < model->surface.count; i++) {
        struct definition *definition = &model->surface.definitions[i];
        if (definition->listing != listing)
            continue;
        if (definition->kind == DEFINITION_SERVER) {
            if (definition->message->result == model->conversation.greeting)
                strmap_entry(&pins->by_kind[DEFINITION_SERVER], PINS_SERVER_KEY)->value =
                    definition;
            continue;
        }
        scoped_free char *name = quote_whole(model, definition->name ?: "(no name)");
        scoped_free char *use = xformat("%d %s", definition->kind, name);
        struct strmap *map = &pins->by_kind[definition->kind];
        size_t *count = keys_make(&uses, use, sizeof *count);
        scoped_free char *key = NULL;
        do {
            free(key);
            key = ++*count == 1 ? xstrdup(name) : xformat("%s (%zu)", name, *count);
        } while (strmap_has(map, key));
        strmap_entry(map, key)->value = definition;
    }
    strmap_free_values(&uses, free);
}

void pins_load_lasting(struct pins *pins, const struct model *model)
{
    scoped_pins struct pins later = { 0 };

    pins_load(pins, model, 1);
    pins_load(&later, model, 2);
    strmap_each(entry, &later.by_kind[DEFINITION_TOOL])
        if (!strmap_has(&pins->by_kind[DEFINITION_TOOL], entry->key))
            strmap_entry(&pins->by_kind[DEFINITION_TOOL], entry->key)->value = entry->value;
}

void pins_free(struct pins *pins)
{
    for (size_t kind = 0; kind < DEFINITION_KIND_COUNT; kind++)
        strmap_free(&pins->by_kind[kind]);
}
