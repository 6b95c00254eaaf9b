/* Patterns over words and terms; docs/wording.md has their syntax. A pattern is followed from every
 * place in a sentence at once, as a set of bits, so nothing backtracks and no text is slow. */
#pragma once

#include "policy/language/lexicon.h"
#include "proto/base/error.h"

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

struct phrase {
    enum phrase_kind kind;
    unsigned value; /* the term, or the most words in a gap */
    struct phrase *child, *next;
};

/* `names` maps the capitalised names to their phrases. Phrases last as long as the process. */
int phrase_parse(struct slice source, const struct strmap *names, struct lexicon *lexicon,
                 struct phrase **ret, struct error *err);
struct phrase *phrase_of_term(unsigned term);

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
