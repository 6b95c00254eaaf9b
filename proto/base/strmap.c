#include "proto/base/strmap.h"

#include <search.h>
#include <string.h>

#include "proto/base/alloc.h"

static int compare_entries(const void *a, const void *b)
{
    return strcmp(((const struct strmap_entry *)a)->key, ((const struct strmap_entry *)b)->key);
}

static struct strmap_entry *find(const struct strmap *map, const char *key)
{
    struct strmap_entry wanted = { .key = key };
    struct strmap_entry **found = key ? tfind(&wanted, &map->tree, compare_entries) : NULL;
    return found ? *found : NULL;
}

struct strmap_entry *strmap_entry(struct strmap *map, const char *key)
{
    struct strmap_entry *entry = find(map, key);
    if (entry)
        return entry;
    size_t size = strlen(key) + 1;
    entry = xmalloc(sizeof *entry + size);
    *entry = (struct strmap_entry){ .key = memcpy(entry + 1, key, size) };
    if (!tsearch(entry, &map->tree, compare_entries))
        abort();
    *(map->last ? &map->last->next : &map->first) = entry;
    map->last = entry;
    map->count++;
    return entry;
}

bool strmap_add(struct strmap *map, const char *key)
{
    size_t before = map->count;
    (void)strmap_entry(map, key);
    return map->count > before;
}

bool strmap_has(const struct strmap *map, const char *key)
{
    return find(map, key) != NULL;
}

void *strmap_get(const struct strmap *map, const char *key)
{
    struct strmap_entry *entry = find(map, key);
    return entry ? entry->value : NULL;
}

void strmap_free(struct strmap *map)
{
    tdestroy(map->tree, free);
    *map = (struct strmap){ 0 };
}

void strmap_free_values(struct strmap *map, void (*free_value)(void *))
{
    strmap_each(entry, map)
        free_value(entry->value);
    strmap_free(map);
}
