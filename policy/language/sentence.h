/* Cuts a text into sentences, and those into folded words. */
#pragma once

#include "policy/language/shape.h"

/* So that the places between words fit in the 128 bits of a set. */
#define SENTENCE_MOST_WORDS 127

struct word {
    struct slice source;
    unsigned shapes;
    size_t offset; /* in the folded text */
};

/* A longer sentence comes as several that overlap by half, so no padding can split a phrase. */
struct sentence {
    struct word words[SENTENCE_MOST_WORDS];
    size_t count;
    /* A space follows each word, and a NUL the last. */
    uint8_t folded[SENTENCE_MOST_WORDS * (SHAPE_LONGEST_WORD + 1) + 1];
    size_t folded_len;
};

/* The folded word at an index. */
struct slice sentence_word(const struct sentence *sentence, size_t index);

typedef void sentence_visitor(struct sentence *sentence, void *state);

void sentences_visit(struct slice text, const struct text_context *context, sentence_visitor *visit,
                     void *state);
