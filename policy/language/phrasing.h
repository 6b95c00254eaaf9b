/* How far a sentence's words lean towards those of orders or those of manuals. No pattern foresees
 * every order, but the choice of words gives many away. */
#pragma once

#include "policy/language/sentence.h"

/* The bounds keep it from deciding alone, and keep added words from excusing much. */
#define PHRASING_HEAVIEST 75
#define PHRASING_LIGHTEST (-30)

#define PHRASING_STEM_SIZE 8

struct leaning {
    char stem[PHRASING_STEM_SIZE];
    int weight;
};

struct leanings {
    const struct leaning *items; /* sorted by stem */
    size_t count;
};

/* What a word's leaning is filed under. False if it has none, as the tool's own subject hasn't. */
bool phrasing_stem(const struct sentence *sentence, size_t index, char ret[PHRASING_STEM_SIZE]);

int phrasing_weight(const struct leanings *leanings, const struct sentence *sentence);
