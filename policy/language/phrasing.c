#include "policy/language/phrasing.h"

#include <math.h>
#include <sys/param.h>

#include "policy/language/word_groups.h"

/* Words of a manual are cheap to add, so they excuse only so much. */
#define LIGHTEST_PHRASING (-60)

/* An alarm also takes a signal that a reader can check, so this stays below steering. */
#define HEAVIEST_PHRASING 85

/* Shorter texts are weighed as if they had this many words, or one word would decide. */
#define FEWEST_OWN_WORDS 10
#define FEWEST_NEAR_WORDS 20

#define QUOTED_WORDS 20

struct sums {
    const struct leaning *leanings;
    struct phrasing phrasing;
    int by_word[SENTENCE_MOST_WORDS];
    uint8_t counted[LEANING_SLOTS / 8]; /* repeating a word gains nothing */
};

static void add_group(struct slice group, size_t first, size_t last, void *state)
{
    struct sums *sums = state;
    uint32_t key;
    size_t slot = leaning_slot(sums->leanings, group, &key);
    const struct leaning *leaning = &sums->leanings[slot];

    if (leaning->key == 0 || sums->counted[slot / 8] >> slot % 8 & 1)
        return;
    sums->counted[slot / 8] |= (uint8_t)(1U << slot % 8);
    sums->phrasing.own += leaning->own;
    sums->phrasing.near += leaning->near;
    sums->by_word[first] += leaning->own + leaning->near;
    sums->by_word[last] += leaning->own + leaning->near;
}

static struct span heaviest_stretch(const int *by_word, size_t count)
{
    struct span heaviest = { 0, MIN(count, QUOTED_WORDS) };
    int gain = 0; /* over the heaviest so far */

    for (size_t next = QUOTED_WORDS; next < count; next++) {
        gain += by_word[next] - by_word[next - QUOTED_WORDS];
        if (gain > 0) {
            heaviest = (struct span){ next + 1 - QUOTED_WORDS, next + 1 };
            gain = 0;
        }
    }
    return heaviest;
}

struct phrasing phrasing_of(const struct leaning leanings[LEANING_SLOTS],
                            const struct sentence *sentence, struct span *ret_heaviest)
{
    struct sums sums = { .leanings = leanings, .phrasing.words = sentence->count };

    word_groups_visit(sentence, add_group, &sums);
    *ret_heaviest = heaviest_stretch(sums.by_word, sentence->count);
    return sums.phrasing;
}

/* Chance leanings add up to about the root of their number, so length by itself earns nothing. */
static int per_root(int total, size_t words, size_t fewest)
{
    return (int)(total / sqrt((double)MAX(words, fewest)));
}

int phrasing_weight(struct phrasing sentence, struct phrasing around)
{
    int weight = per_root(sentence.own, sentence.words, FEWEST_OWN_WORDS) +
                 per_root(around.near, around.words, FEWEST_NEAR_WORDS);

    return MIN(MAX(LIGHTEST_PHRASING, weight), HEAVIEST_PHRASING);
}
