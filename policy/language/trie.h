/* The lexicon is a trie over the bytes of folded phrases. Control characters, which no folded word
 * holds, label the edges that stand for a word's ending. */
#pragma once

#include "policy/language/lexicon.h"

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

static inline uint32_t trie_follow(const struct lexicon *lexicon, uint32_t node, uint8_t byte)
{
    if (node == 0)
        return lexicon->after_root[byte];
    node = lexicon->nodes[node].child;
    while (node && lexicon->nodes[node].byte != byte)
        node = lexicon->nodes[node].sibling;
    return node;
}
