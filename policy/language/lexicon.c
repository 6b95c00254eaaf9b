/* A trie over the bytes of folded phrases. Control characters, which no folded word holds, label
 * the edges that stand for a word's ending. */
#include "policy/language/lexicon.h"

#include "policy/language/fold.h"
#include "proto/base/alloc.h"
#include "proto/base/utf8.h"

enum mark {
    ANY_ENDING = 1,
    PLAIN_ENDING,
    ENDING_AFTER_E,
    ENDING_AFTER_Y,
    PART
};

struct lexicon_node {
    uint32_t child, sibling;
    uint16_t entry;
    uint8_t byte;
    bool has_endings;
};

struct lexicon_entry {
    uint16_t term, next;
    bool is_alone;
};

struct walk {
    const struct lexicon *lexicon;
    struct sightings *sightings;
    size_t start;
};

void lexicon_init(struct lexicon *lexicon)
{
    *lexicon = (struct lexicon){ .term_count = SHAPE_COUNT };
    (void)array_push(lexicon->nodes, lexicon->node_count);
    (void)array_push(lexicon->entries, lexicon->entry_count);
}

unsigned lexicon_new_term(struct lexicon *lexicon)
{
    if (lexicon->term_count == LEXICON_MOST_TERMS)
        abort();
    return (unsigned)lexicon->term_count++;
}

static uint32_t follow(const struct lexicon *lexicon, uint32_t node, uint8_t byte)
{
    if (node == 0)
        return lexicon->after_root[byte];
    node = lexicon->nodes[node].child;
    while (node && lexicon->nodes[node].byte != byte)
        node = lexicon->nodes[node].sibling;
    return node;
}

static uint32_t extend(struct lexicon *lexicon, uint32_t node, uint8_t byte)
{
    uint32_t child = follow(lexicon, node, byte);

    if (child)
        return child;
    child = (uint32_t)lexicon->node_count;
    struct lexicon_node *added = array_push(lexicon->nodes, lexicon->node_count);
    *added = (struct lexicon_node){ .sibling = lexicon->nodes[node].child, .byte = byte };
    lexicon->nodes[node].child = child;
    lexicon->nodes[node].has_endings |= byte < PART;
    if (node == 0)
        lexicon->after_root[byte] = child;
    return child;
}

static uint32_t extend_by_word(struct lexicon *lexicon, uint32_t node, struct slice word)
{
    uint8_t folded[SHAPE_LONGEST_WORD];
    size_t len = fold_word(slice_head(word, sizeof folded), folded);
    bool is_part = len > 1 && folded[0] == '*';

    if (is_part) {
        folded[0] = PART;
    } else if (len > 1 && folded[len - 1] == '*') {
        folded[len - 1] = ANY_ENDING;
    } else if (len > 2 && folded[len - 1] == '~') {
        bool drops_y = folded[len - 2] == 'y' && !strchr("aeou", folded[len - 3]);
        uint8_t mark = folded[len - 2] == 'e' ? ENDING_AFTER_E
                       : drops_y              ? ENDING_AFTER_Y
                                              : PLAIN_ENDING;
        len -= mark != PLAIN_ENDING;
        folded[len - 1] = mark;
    }
    for (size_t i = 0; i < len; i++)
        node = extend(lexicon, node, folded[i]);
    return is_part ? node : extend(lexicon, node, ' ');
}

static uint32_t insert(struct lexicon *lexicon, struct slice phrase)
{
    uint32_t node = 0;
    struct slice word;

    while (slice_split(&phrase, ' ', &word)) {
        while (word.len > 0) {
            struct slice rest = word;
            if (!fold_stands_alone(utf8_next(&rest)))
                rest.len = 0;
            node = extend_by_word(lexicon, node, slice_head(word, word.len - rest.len));
            word = rest;
        }
    }
    return node;
}

static void file_under(struct lexicon *lexicon, uint32_t node, unsigned term, bool is_alone)
{
    if (lexicon->entry_count > UINT16_MAX)
        abort();
    struct lexicon_entry *entry = array_push(lexicon->entries, lexicon->entry_count);
    *entry = (struct lexicon_entry){ (uint16_t)term, lexicon->nodes[node].entry, is_alone };
    lexicon->nodes[node].entry = (uint16_t)(lexicon->entry_count - 1);
}

void lexicon_add(struct lexicon *lexicon, struct slice phrase, unsigned term)
{
    file_under(lexicon, insert(lexicon, phrase), term, false);
}

unsigned lexicon_term_of(struct lexicon *lexicon, struct slice phrase)
{
    uint32_t node = insert(lexicon, phrase);

    for (size_t i = lexicon->nodes[node].entry; i; i = lexicon->entries[i].next)
        if (lexicon->entries[i].is_alone)
            return lexicon->entries[i].term;
    unsigned term = lexicon_new_term(lexicon);
    file_under(lexicon, node, term, true);
    return term;
}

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

    for (; *at && (node = follow(lexicon, node, *at)); at++) {
        if (*at == ' ')
            sight_entries(walk, node, ++length);
        if (!lexicon->nodes[node].has_endings)
            continue;
        struct slice ending = slice_of(at + 1, strcspn((const char *)at + 1, " "));
        for (enum mark mark = ANY_ENDING; mark < PART; mark++) {
            uint32_t ended = follow(lexicon, node, (uint8_t)mark);
            if (ended && ending_fits(mark, ending))
                walk_phrases(walk, ended, ending.at + ending.len, length);
        }
    }
}

static void walk_parts(const struct walk *walk, const uint8_t *word)
{
    for (uint32_t root = follow(walk->lexicon, 0, PART); root && *word != ' '; word++) {
        uint32_t node = root;
        for (const uint8_t *at = word; *at != ' ' && (node = follow(walk->lexicon, node, *at));
             at++)
            sight_entries(walk, node, 1);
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
