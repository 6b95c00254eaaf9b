/* A lexicon that is still growing. */
#pragma once

#include "policy/language/trie.h"

struct lexicon_draft {
    struct lexicon view; /* for trie_follow */
    struct lexicon_node *nodes;
    struct lexicon_entry *entries;
    size_t node_count, entry_count, term_count;
};

void lexicon_init(struct lexicon_draft *lexicon);
unsigned lexicon_new_term(struct lexicon_draft *lexicon);

/* In a phrase, "word~" takes English endings, "stem*" any ending, and "*part" is found anywhere
 * in an identifier, a path or an address. */
void lexicon_add(struct lexicon_draft *lexicon, struct slice phrase, unsigned term);

/* The term that stands for this phrase alone. */
unsigned lexicon_term_of(struct lexicon_draft *lexicon, struct slice phrase);
