/* Patterns over words and terms; docs/wording.md has their syntax. A pattern is followed from every
 * place in a sentence at once, as a set of bits, so nothing backtracks and no text is slow. */
#pragma once

#include "policy/language/lexicon.h"

enum phrase_kind {
    PHRASE_TERM,
    PHRASE_NAMED, /* its child is shared with the other users of the name */
    PHRASE_SEQUENCE,
    PHRASE_CHOICE,
    PHRASE_OPTIONAL,
    PHRASE_GAP,
    PHRASE_CLAUSE_GAP,
    PHRASE_AT,
    PHRASE_NOT_AT,
    PHRASE_NOT_AFTER,
};

/* All phrases lie in one array and link by distance, 0 for none, so loading relocates nothing. */
struct phrase {
    uint16_t kind;
    uint16_t value; /* the term, or the most words in a gap */
    int32_t to_child, to_next;
};

static inline const struct phrase *phrase_child(const struct phrase *phrase)
{
    return phrase->to_child ? phrase + phrase->to_child : NULL;
}

static inline const struct phrase *phrase_next(const struct phrase *phrase)
{
    return phrase->to_next ? phrase + phrase->to_next : NULL;
}

/* Where the phrase can end, if it starts at one of `from`. */
places phrase_ends(const struct phrase *phrase, const struct sightings *sightings, places from);

struct span {
    size_t first, end; /* in words */
};

/* The match that ends first. The phrase must match. */
struct span phrase_span(const struct phrase *phrase, const struct sightings *sightings,
                        const struct sentence *sentence);

/* The text to quote for a match. */
struct slice span_words(struct span span, const struct sentence *sentence);

static inline places phrase_anywhere(const struct sentence *sentence)
{
    return ((places)1 << sentence->count) - 1;
}
