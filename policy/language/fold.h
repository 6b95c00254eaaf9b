/* The one spelling in which texts and the vocabulary are compared. */
#pragma once

#include "proto/base/slice.h"

/* Lowers Latin and Cyrillic letters, and drops accents and apostrophes. Gives the number of bytes
 * written, which is at most `word.len`. */
size_t fold_word(struct slice word, uint8_t *out);

/* A letter or digit of a script that puts spaces between words. */
bool fold_is_letter(int32_t character);

/* Han, kana and Hangul, where every character is read as a word. */
bool fold_stands_alone(int32_t character);
