/* The documents that the access checks looked for beside a server's endpoint. */
#pragma once

#include "proto/evidence.h"

/* A `metadata` event. */
struct lookup {
    const struct evidence_record *record;
    const char *kind, *url;
    const char *issuer; /* the one whose metadata was sought, or NULL */
    cJSON *document;    /* NULL unless a JSON object came */
    bool undecided;     /* there may be one all the same */
};

struct metadata {
    struct lookup *lookups;
    size_t count;
};

void metadata_load(struct metadata *metadata, const struct evidence *evidence);
void metadata_free(struct metadata *metadata);

#define lookup_each(name, metadata)                                                                \
    for (const struct lookup *(name) = (metadata)->lookups;                                        \
         (name) && (name) < (metadata)->lookups + (metadata)->count; (name)++)

/* How the search for one document ended: the look-up that found it, else one that was undecided,
 * else the last. NULL if there was none. A NULL `issuer` stands for any. */
const struct lookup *metadata_outcome(const struct metadata *metadata, const char *kind,
                                      const char *issuer);
