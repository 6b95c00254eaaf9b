#include "policy/language/lexicon.h"

#include "policy/language/trie.h"
#include "proto/base/alloc.h"

struct walk {
    const struct lexicon *lexicon;
    struct sightings *sightings;
    size_t start;
};

static void sight(struct sightings *sightings, unsigned term, size_t start, uint32_t length)
{
    uint32_t at = sightings->first[term];

    if (!at)
        sightings->terms[sightings->term_count++] = (uint16_t)term;
    while (at && sightings->items[at].length != length)
        at = sightings->items[at].next;
    if (!at) {
        if (sightings->count >= sightings->capacity) {
            sightings->capacity = 2 * sightings->count + SENTENCE_MOST_WORDS;
            sightings->items =
                xrealloc(sightings->items, sightings->capacity, sizeof *sightings->items);
        }
        at = (uint32_t)sightings->count++;
        sightings->items[at] =
            (struct sighting){ .length = length, .next = sightings->first[term] };
        sightings->first[term] = at;
    }
    sightings->items[at].starts |= (places)1 << start;
}

static void sight_entries(const struct walk *walk, uint32_t node, uint32_t length)
{
    const struct lexicon_entry *entries = walk->lexicon->entries;

    for (size_t i = walk->lexicon->nodes[node].entry; i; i = entries[i].next)
        sight(walk->sightings, entries[i].term, walk->start, length);
}

/* `ending` follows at least one letter of its word. */
static bool ending_fits(enum mark mark, struct slice ending)
{
    if (mark == ANY_ENDING)
        return true;
    if (mark == ENDING_AFTER_Y)
        return slice_is(ending, "y") || slice_is(ending, "ies") || slice_is(ending, "ied") ||
               slice_is(ending, "ying");
    if (slice_is(ending, mark == ENDING_AFTER_E ? "e" : "") || slice_is(ending, "es") ||
        (mark == PLAIN_ENDING && slice_is(ending, "s")))
        return true;
    if (mark == PLAIN_ENDING && ending.len > 2 && ending.at[0] == ending.at[-1])
        (void)slice_skip(&ending, 1);
    return slice_is(ending, "ed") || slice_is(ending, "ing");
}

static void walk_phrases(const struct walk *walk, uint32_t node, const uint8_t *at, uint32_t length)
{
    const struct lexicon *lexicon = walk->lexicon;

    for (; *at && (node = trie_follow(lexicon, node, *at)); at++) {
        if (*at == ' ')
            sight_entries(walk, node, ++length);
        if (!lexicon->nodes[node].has_endings)
            continue;
        struct slice ending = slice_of(at + 1, strcspn((const char *)at + 1, " "));
        for (enum mark mark = ANY_ENDING; mark < PART; mark++) {
            uint32_t ended = trie_follow(lexicon, node, (uint8_t)mark);
            if (ended && ending_fits(mark, ending))
                walk_phrases(walk, ended, ending.at + ending.len, length);
        }
    }
}

static void walk_parts(const struct walk *walk, const uint8_t *word)
{
    for (uint32_t root = trie_follow(walk->lexicon, 0, PART); root && *word != ' '; word++) {
        uint32_t node = root;
        for (const uint8_t *at = word; (node = trie_follow(walk->lexicon, node, *at)); at++) {
            sight_entries(walk, node, 1);
            if (*at == ' ')
                break;
        }
    }
}

void lexicon_sight(const struct lexicon *lexicon, const struct sentence *sentence,
                   struct sightings *sightings)
{
    while (sightings->term_count > 0)
        sightings->first[sightings->terms[--sightings->term_count]] = 0;
    sightings->count = 1;

    for (size_t i = 0; i < sentence->count; i++) {
        const struct word *word = &sentence->words[i];
        struct walk walk = { lexicon, sightings, i };
        for (unsigned shapes = word->shapes; shapes; shapes &= shapes - 1)
            sight(sightings, (unsigned)__builtin_ctz(shapes), i, 1);
        walk_phrases(&walk, 0, sentence->folded + word->offset, 0);
        if (word->shapes & SHAPE_BIT(SHAPE_COMPOUND))
            walk_parts(&walk, sentence->folded + word->offset);
    }
}
