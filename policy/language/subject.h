/* What a tool says it is for: the stems of the words in its name and in the sentences so far. */
#pragma once

#include "policy/language/sentence.h"

#define SUBJECT_BITS 8192

/* Stems are kept as hashes, so now and then a foreign word passes as known. */
struct subject {
    uint8_t stems[SUBJECT_BITS / 8];
};

void subject_learn(struct subject *subject, const struct sentence *sentence);

/* Sets the shapes KNOWN, STRAY and OPENING. An opening sentence is never stray. */
void subject_mark(const struct subject *subject, struct sentence *sentence, bool is_opening);
