#include "policy/model/surface.h"

#include "proto/base/alloc.h"
#include "proto/base/strmap.h"

static const struct {
    const char *noun, *list, *name_key;
} kinds[DEFINITION_KIND_COUNT] = {
    [DEFINITION_SERVER] = { "server", NULL, NULL },
    [DEFINITION_TOOL] = { "tool", "tools", "name" },
    [DEFINITION_PROMPT] = { "prompt", "prompts", "name" },
    [DEFINITION_RESOURCE] = { "resource", "resources", "uri" },
    [DEFINITION_TEMPLATE] = { "resource template", "resourceTemplates", "uriTemplate" },
};

const char *definition_noun(enum definition_kind kind)
{
    return kinds[kind].noun;
}

const char *definition_list(enum definition_kind kind)
{
    return kinds[kind].list;
}

bool surface_is_envelope(const char *key)
{
    return str_in(key, "nextCursor", "resultType", "ttlMs", "cacheScope");
}

struct loader {
    struct surface *surface;
    struct strmap latest; /* by kind and name: the place of its last definition, from 1 */
};

static bool same_text(const cJSON *a, const cJSON *b)
{
    if (a->type != b->type || (a->string && !str_eq(a->string, b->string)) ||
        (a->valuestring && !str_eq(a->valuestring, b->valuestring)) ||
        a->valuedouble != b->valuedouble)
        return false;
    for (a = a->child, b = b->child; a && b; a = a->next, b = b->next)
        if (!same_text(a, b))
            return false;
    return !a && !b;
}

static void add(struct loader *loader, struct definition definition)
{
    struct surface *surface = loader->surface;
    scoped_free char *key = definition.name
                                ? xformat("%d=%s", definition.kind, definition.name)
                                : xformat("%d#%zu", definition.kind, definition.position);
    struct strmap_entry *entry = strmap_entry(&loader->latest, key);

    definition.listing = (int)json_get_int(definition.message->record->fields, "listing", 1);
    if (entry->value) {
        const struct definition *last = &surface->definitions[*(size_t *)entry->value];
        bool other_round = last->listing != definition.listing ||
                           last->message->record->launch != definition.message->record->launch;
        definition.repeat = other_round && same_text(last->json, definition.json);
    } else {
        entry->value = xmalloc(sizeof(size_t));
    }
    *(size_t *)entry->value = surface->count;
    *array_push(surface->definitions, surface->count) = definition;
}

static enum definition_kind kind_listed_in(const cJSON *member)
{
    for (enum definition_kind kind = DEFINITION_TOOL; kind < DEFINITION_KIND_COUNT; kind++)
        if (str_eq(member->string, kinds[kind].list) && cJSON_IsArray(member))
            return kind;
    return DEFINITION_SERVER;
}

static void add_result(struct loader *loader, const struct message *message)
{
    cJSON *rest = NULL;

    json_each(member, message->result) {
        enum definition_kind kind = kind_listed_in(member);
        size_t position = 0;
        if (kind != DEFINITION_SERVER) {
            json_each(item, member)
                add(loader, (struct definition){ kind, json_get_string(item, kinds[kind].name_key),
                                                 ++position, item, .message = message });
        } else if (!surface_is_envelope(member->string)) {
            if (!rest)
                rest = json_put_object(loader->surface->server_parts, NULL);
            (void)json_put(rest, member->string, json_copy(member));
        }
    }
    if (rest)
        add(loader, (struct definition){ DEFINITION_SERVER, .json = rest, .message = message });
}

void surface_load(struct surface *surface, const struct messages *messages)
{
    struct loader loader = { .surface = surface };

    surface->server_parts = json_new_array();
    for (size_t i = 0; i < messages->count; i++)
        if (messages->items[i].defines)
            add_result(&loader, &messages->items[i]);
    strmap_free_values(&loader.latest, free);
}

void surface_free(struct surface *surface)
{
    free(surface->definitions);
    json_drop(&surface->server_parts);
}
