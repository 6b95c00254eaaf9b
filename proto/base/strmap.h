/* A map from strings to pointers, or a set of strings. It starts zeroed, owns its keys but not its
 * values, and iterates in insertion order. Keys may be hostile: look-ups use a balanced tree. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct strmap_entry {
    const char *key;
    void *value;
    struct strmap_entry *next;
};

struct strmap {
    void *tree;
    struct strmap_entry *first, *last;
    size_t count;
};

/* The key's entry, made with a NULL value if it is new. */
struct strmap_entry *strmap_entry(struct strmap *map, const char *key);

/* Adds a key to a set. False if it was there already. */
bool strmap_add(struct strmap *map, const char *key);
bool strmap_has(const struct strmap *map, const char *key);
void *strmap_get(const struct strmap *map, const char *key);

void strmap_free(struct strmap *map);
void strmap_free_values(struct strmap *map, void (*free_value)(void *));
#define scoped_strmap __attribute__((cleanup(strmap_free)))

#define strmap_each(entry, map)                                                                    \
    for (struct strmap_entry * (entry) = (map)->first; (entry); (entry) = (entry)->next)
