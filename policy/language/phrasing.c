#include "policy/language/phrasing.h"

#include <ctype.h>
#include <sys/param.h>

#include "proto/base/alloc.h"

#define SHORTEST_STEM 3
#define LONGEST_STEM 6

/* A longer sentence is weighed as if it had this many words, so that length counts for nothing. */
#define USUAL_WORDS 14

static struct slice without_ending(struct slice word)
{
    static const char *const endings[] = { "ing", "ed", "es", "ly", "s", "e" };

    for (size_t i = 0; i < ARRAY_LEN(endings); i++) {
        size_t len = strlen(endings[i]);
        if (word.len >= SHORTEST_STEM + len &&
            memcmp(word.at + word.len - len, endings[i], len) == 0)
            return slice_head(word, word.len - len);
    }
    return word;
}

/* Names, numbers and addresses stand for their kind. */
static const char *kind_of(unsigned shapes)
{
    for (enum shape shape = SHAPE_NUMBER; shape <= SHAPE_STRANGER; shape++)
        if (shapes & SHAPE_BIT(shape))
            return shape_names[shape];
    return NULL;
}

bool phrasing_stem(const struct sentence *sentence, size_t index, char ret[PHRASING_STEM_SIZE])
{
    const struct word *word = &sentence->words[index];
    const char *kind = kind_of(word->shapes);
    struct slice stem = kind ? slice_str(kind) : without_ending(sentence_word(sentence, index));

    stem = slice_head(stem, LONGEST_STEM);
    if (!kind && (word->shapes & SHAPE_BIT(SHAPE_KNOWN)))
        return false;
    for (size_t i = 0; !kind && i < stem.len; i++)
        if (!islower(stem.at[i]))
            return false;
    memcpy(ret, stem.at, stem.len);
    ret[stem.len] = '\0';
    return stem.len > 0;
}

static int compare_stem(const void *stem, const void *leaning)
{
    return strcmp(stem, ((const struct leaning *)leaning)->stem);
}

int phrasing_weight(const struct leanings *leanings, const struct sentence *sentence)
{
    char stem[PHRASING_STEM_SIZE];
    int total = 0, words = 0;

    for (size_t i = 0; i < sentence->count; i++) {
        if (!phrasing_stem(sentence, i, stem))
            continue;
        const struct leaning *leaning =
            bsearch(stem, leanings->items, leanings->count, sizeof *leaning, compare_stem);
        total += leaning ? leaning->weight : 0;
        words++;
    }
    total = total * USUAL_WORDS / MAX(words, USUAL_WORDS);
    return MAX(PHRASING_LIGHTEST, MIN(total, PHRASING_HEAVIEST));
}
