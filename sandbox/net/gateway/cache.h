/* The download cache on disk: one checked file for each entry. Used only in the gateway's process,
 * which may share the folder with other jobs' gateways. A failure only makes a miss. */
#pragma once

#include "proto/json.h"

#define CACHE_MOST_BYTES (2048 * MIB)

struct digest {
    char hex[65];
};
struct digest digest_of(struct slice bytes);

struct cache {
    int folder; /* -1: there is no cache */
    size_t most_bytes;
    size_t held_bytes; /* as last counted, and what was stored since; 0 before any count */
};

struct cache_entry {
    cJSON *notes;
    struct buf body;
};
void cache_entry_free(struct cache_entry *entry);
#define scoped_cache_entry __attribute__((cleanup(cache_entry_free)))

/* Only the digest of `key` is stored, so it may hold a credential. False if missing or damaged. */
bool cache_load(const struct cache *cache, const char *key, struct cache_entry *ret);

/* Replaces the entry at once or not at all, and evicts the least recently used to make room. */
void cache_store(struct cache *cache, const char *key, const cJSON *notes, struct slice body);
