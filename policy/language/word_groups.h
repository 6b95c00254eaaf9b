/* The words of a sentence and their pairs, spelled as wording/leanings.txt spells them. */
#pragma once

#include "policy/language/sentence.h"

/* `first` and `last` are the indexes of the words that the group holds. */
typedef void word_group_visitor(struct slice group, size_t first, size_t last, void *state);

/* A group that the sentence repeats is visited again. */
void word_groups_visit(const struct sentence *sentence, word_group_visitor *visit, void *state);
