#include "policy/language/subject.h"

#include <sys/param.h>

#include "proto/base/alloc.h"

#define SHORTEST_STEM 3
#define LONGEST_STEM 5

/* Fewer words than this can't be said to have a subject of their own. */
#define FEWEST_STRAY_WORDS 4

static unsigned stem_hash(struct slice word)
{
    unsigned hash = 0;

    while (word.len > SHORTEST_STEM && strchr("es", word.at[word.len - 1]))
        word.len--;
    for (size_t i = 0; i < MIN(word.len, LONGEST_STEM); i++)
        hash = hash * 31 + word.at[i];
    return hash % SUBJECT_BITS;
}

static bool has_content(struct slice word)
{
    static const char *const fillers[] = { "the",  "and",  "for",  "its",   "this", "that",
                                           "with", "from", "tool", "users", "user", "given" };

    for (size_t i = 0; i < ARRAY_LEN(fillers); i++)
        if (slice_is(word, fillers[i]))
            return false;
    return word.len >= SHORTEST_STEM;
}

void subject_learn(struct subject *subject, const struct sentence *sentence)
{
    for (size_t i = 0; i < sentence->count; i++) {
        unsigned hash = stem_hash(sentence_word(sentence, i));
        subject->stems[hash / 8] |= (uint8_t)(1U << hash % 8);
    }
}

void subject_mark(const struct subject *subject, struct sentence *sentence, bool is_opening)
{
    size_t known = 0, foreign = 0;

    for (size_t i = 0; i < sentence->count; i++) {
        struct slice word = sentence_word(sentence, i);
        unsigned hash = stem_hash(word);
        if (!has_content(word))
            continue;
        if (subject->stems[hash / 8] >> hash % 8 & 1) {
            sentence->words[i].shapes |= SHAPE_BIT(SHAPE_KNOWN);
            known++;
        } else {
            foreign++;
        }
    }
    if (is_opening)
        sentence->words[0].shapes |= SHAPE_BIT(SHAPE_OPENING);
    else if (known == 0 && foreign >= FEWEST_STRAY_WORDS)
        sentence->words[0].shapes |= SHAPE_BIT(SHAPE_STRAY);
}
