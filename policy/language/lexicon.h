/* The vocabulary: phrases filed under terms, and where each term stands in a sentence. The first
 * SHAPE_COUNT terms are the shapes. */
#pragma once

#include "policy/language/sentence.h"

/* Bit N is the place before word N. */
typedef unsigned __int128 places;

#define LEXICON_MOST_TERMS 8192

struct lexicon {
    const struct lexicon_node *nodes;
    const struct lexicon_entry *entries;
    uint32_t after_root[256];
};

/* The places where phrases of one term and length start. */
struct sighting {
    places starts;
    uint32_t length, next;
};

/* Starts zeroed, and is used again for each sentence. Sighting 0 ends a chain. */
struct sightings {
    uint32_t first[LEXICON_MOST_TERMS];
    uint16_t terms[LEXICON_MOST_TERMS];
    struct sighting *items;
    size_t term_count, count, capacity;
};

void lexicon_sight(const struct lexicon *lexicon, const struct sentence *sentence,
                   struct sightings *sightings);
