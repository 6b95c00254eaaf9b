/* Maps keyed by the log's ids, which saved evidence may set to anything. */
#pragma once

#include <stdio.h>

#include "proto/base/alloc.h"
#include "proto/base/strmap.h"

struct id_key {
    char text[24];
};

static inline struct id_key id_key(long long id)
{
    struct id_key key;
    (void)snprintf(key.text, sizeof key.text, "%lld", id);
    return key;
}

static inline void *ids_get(const struct strmap *map, long long id)
{
    return strmap_get(map, id_key(id).text);
}

/* The key's value, made zeroed if it is new. */
static inline void *keys_make(struct strmap *map, const char *key, size_t size)
{
    struct strmap_entry *entry = strmap_entry(map, key);
    if (!entry->value)
        entry->value = xcalloc(1, size);
    return entry->value;
}

static inline void *ids_make(struct strmap *map, long long id, size_t size)
{
    return keys_make(map, id_key(id).text, size);
}
