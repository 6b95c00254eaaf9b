/* The one spelling in which texts and the vocabulary are compared. */
#pragma once

#include "proto/base/slice.h"

#define FOLD_DANDA 0x0964 /* the full stop of Hindi */
#define FOLD_ARABIC_COMMA 0x060C

/* Lowers Latin, Greek and Cyrillic letters, and drops Latin accents and apostrophes. Gives the
 * number of bytes written, which is at most `word.len`. */
size_t fold_word(struct slice word, uint8_t *out);

/* A letter or digit of a script that puts spaces between words. */
bool fold_is_letter(int32_t character);

/* Han, kana, Hangul and Thai, where every character is read as a word. */
bool fold_stands_alone(int32_t character);
