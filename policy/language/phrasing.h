/* How far a sentence is worded like an attack or like a manual. No pattern foresees every order,
 * but the choice of words gives many away. */
#pragma once

#include "policy/language/leanings.h"
#include "policy/language/phrase.h"

/* The leanings of some words, added up. */
struct phrasing {
    int own, near;
    size_t words;
};

/* Also gives the stretch of the sentence that leans most towards attacks. */
struct phrasing phrasing_of(const struct leaning leanings[LEANING_SLOTS],
                            const struct sentence *sentence, struct span *ret_heaviest);

/* `around` is the sum of the sentence and those near it. */
int phrasing_weight(struct phrasing sentence, struct phrasing around);
