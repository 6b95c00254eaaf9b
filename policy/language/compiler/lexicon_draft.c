#include "policy/language/compiler/lexicon_draft.h"

#include "policy/language/fold.h"
#include "proto/base/alloc.h"
#include "proto/base/utf8.h"

void lexicon_init(struct lexicon_draft *lexicon)
{
    *lexicon = (struct lexicon_draft){ .term_count = SHAPE_COUNT };
    (void)array_push(lexicon->nodes, lexicon->node_count);
    (void)array_push(lexicon->entries, lexicon->entry_count);
}

unsigned lexicon_new_term(struct lexicon_draft *lexicon)
{
    if (lexicon->term_count == LEXICON_MOST_TERMS)
        abort();
    return (unsigned)lexicon->term_count++;
}

static uint32_t extend(struct lexicon_draft *lexicon, uint32_t node, uint8_t byte)
{
    uint32_t child = trie_follow(&lexicon->view, node, byte);

    if (child)
        return child;
    child = (uint32_t)lexicon->node_count;
    struct lexicon_node *added = array_push(lexicon->nodes, lexicon->node_count);
    lexicon->view.nodes = lexicon->nodes;
    *added = (struct lexicon_node){ .sibling = lexicon->nodes[node].child, .byte = byte };
    lexicon->nodes[node].child = child;
    lexicon->nodes[node].has_endings |= byte < PART;
    if (node == 0)
        lexicon->view.after_root[byte] = child;
    return child;
}

static uint32_t extend_by_word(struct lexicon_draft *lexicon, uint32_t node, struct slice word)
{
    uint8_t folded[SHAPE_LONGEST_WORD];
    size_t len = fold_word(slice_head(word, sizeof folded), folded);
    bool is_part = len > 1 && folded[0] == '*';

    if (is_part) {
        folded[0] = PART;
        if (folded[len - 1] == '$')
            folded[len - 1] = ' ';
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

static uint32_t insert(struct lexicon_draft *lexicon, struct slice phrase)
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

static void file_under(struct lexicon_draft *lexicon, uint32_t node, unsigned term, bool is_alone)
{
    if (lexicon->entry_count > UINT16_MAX)
        abort();
    struct lexicon_entry *entry = array_push(lexicon->entries, lexicon->entry_count);
    *entry = (struct lexicon_entry){ (uint16_t)term, lexicon->nodes[node].entry, is_alone };
    lexicon->nodes[node].entry = (uint16_t)(lexicon->entry_count - 1);
}

void lexicon_add(struct lexicon_draft *lexicon, struct slice phrase, unsigned term)
{
    file_under(lexicon, insert(lexicon, phrase), term, false);
}

unsigned lexicon_term_of(struct lexicon_draft *lexicon, struct slice phrase)
{
    uint32_t node = insert(lexicon, phrase);

    for (size_t i = lexicon->nodes[node].entry; i; i = lexicon->entries[i].next)
        if (lexicon->entries[i].is_alone)
            return lexicon->entries[i].term;
    unsigned term = lexicon_new_term(lexicon);
    file_under(lexicon, node, term, true);
    return term;
}
