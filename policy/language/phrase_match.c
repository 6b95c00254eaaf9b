#include "policy/language/phrase.h"

#include <sys/param.h>

/* How far back a negation reaches, in words. */
#define LOOK_BEHIND 3

/* A match often stops at the verb's first object; this much more makes the quotation readable. */
#define MOST_TRAILING_WORDS 6

static places term_starts(const struct sightings *sightings, unsigned term)
{
    places found = 0;

    for (uint32_t i = sightings->first[term]; i; i = sightings->items[i].next)
        found |= sightings->items[i].starts;
    return found;
}

/* The parser lets only terms, and choices of them, be looked for. */
static places starts(const struct phrase *phrase, const struct sightings *sightings)
{
    places found = phrase->kind == PHRASE_TERM ? term_starts(sightings, phrase->value) : 0;

    for (const struct phrase *child = phrase_child(phrase); child; child = phrase_next(child))
        found |= starts(child, sightings);
    return found;
}

static places skip_words(places from, unsigned most, places barriers)
{
    for (unsigned i = 0; i < most; i++)
        from |= (from & ~barriers) << 1;
    return from;
}

places phrase_ends(const struct phrase *phrase, const struct sightings *sightings, places from)
{
    const struct phrase *child = phrase_child(phrase);
    places ends = 0;

    switch (phrase->kind) {
    case PHRASE_TERM:
        for (uint32_t i = sightings->first[phrase->value]; i; i = sightings->items[i].next)
            ends |= (from & sightings->items[i].starts) << sightings->items[i].length;
        return ends;
    case PHRASE_NAMED:
    case PHRASE_SEQUENCE:
        for (; child && from; child = phrase_next(child))
            from = phrase_ends(child, sightings, from);
        return from;
    case PHRASE_CHOICE:
        for (; child; child = phrase_next(child))
            ends |= phrase_ends(child, sightings, from);
        return ends;
    case PHRASE_OPTIONAL:
        return from | phrase_ends(child, sightings, from);
    case PHRASE_GAP:
        return skip_words(from, phrase->value, 0);
    case PHRASE_CLAUSE_GAP:
        ends = term_starts(sightings, SHAPE_CLAUSE) & ~term_starts(sightings, SHAPE_QUOTED);
        return skip_words(from, phrase->value, ends) & ~ends;
    case PHRASE_AT:
        return from & starts(child, sightings);
    case PHRASE_NOT_AT:
        return from & ~starts(child, sightings);
    case PHRASE_NOT_AFTER:
        ends = phrase_ends(child, sightings, ~(places)0);
        return from & ~skip_words(ends, LOOK_BEHIND - 1, term_starts(sightings, SHAPE_LABEL));
    }
    return 0;
}

struct span phrase_span(const struct phrase *phrase, const struct sightings *sightings,
                        const struct sentence *sentence)
{
    places ends = phrase_ends(phrase, sightings, phrase_anywhere(sentence));
    size_t end = 1, first = 0;

    while (end < sentence->count && !(ends >> end & 1))
        end++;
    for (size_t beyond = end; beyond - first > 1;) {
        size_t middle = (first + beyond) / 2;
        if (phrase_ends(phrase, sightings, ~(places)0 << middle) >> end & 1)
            first = middle;
        else
            beyond = middle;
    }
    return (struct span){ first, end };
}

struct slice span_words(struct span span, const struct sentence *sentence)
{
    size_t end = MIN(span.end + MOST_TRAILING_WORDS, sentence->count);
    const uint8_t *start = sentence->words[span.first].source.at;
    struct slice last = sentence->words[end - 1].source;
    return slice_of(start, (size_t)(last.at + last.len - start));
}
