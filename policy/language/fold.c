#include "policy/language/fold.h"

#include "proto/base/utf8.h"

#define FIRST_ACCENTED 0xC0

static const char unaccented[] = "aaaaaaaceeeeiiiidnoooooxouuuuyts"
                                 "aaaaaaaceeeeiiiidnoooooxouuuuyty"
                                 "aaaaaaccccccccddddeeeeeeeeeegggg"
                                 "gggghhhhiiiiiiiiiiiijjkkklllllll"
                                 "lllnnnnnnnnnoooooooorrrrrrssssss"
                                 "ssttttttuuuuuuuuuuuuwwyyyzzzzzzs";

static int32_t fold_character(int32_t character)
{
    if (character < FIRST_ACCENTED)
        return character >= 'A' && character <= 'Z' ? character - 'A' + 'a' : character;
    if (character < FIRST_ACCENTED + (int32_t)sizeof unaccented - 1)
        return unaccented[character - FIRST_ACCENTED];
    if (character == U'Ё' || character == U'ё')
        return U'е';
    if (character >= 0x400 && character <= 0x40F)
        return character + 0x50;
    if ((character >= 0x410 && character <= 0x42F) || (character >= 0x391 && character <= 0x3A9))
        return character + 0x20;
    return character;
}

size_t fold_word(struct slice word, uint8_t *out)
{
    size_t len = 0;

    while (word.len > 0) {
        const uint8_t *start = word.at;
        int32_t character = fold_character(utf8_next(&word));
        if (character == '\'' || character == 0x2019 || character <= 0)
            continue;
        if (character < 0x80) {
            out[len++] = (uint8_t)character;
        } else if (character < 0x800) {
            out[len++] = (uint8_t)(0xC0 | character >> 6);
            out[len++] = (uint8_t)(0x80 | (character & 0x3F));
        } else {
            memcpy(out + len, start, (size_t)(word.at - start));
            len += (size_t)(word.at - start);
        }
    }
    return len;
}

static bool is_thai(int32_t character)
{
    return character >= 0x0E01 && character <= 0x0E4E;
}

bool fold_is_letter(int32_t character)
{
    if (character >= FIRST_ACCENTED)
        return character < 0x2000 && character != U'×' && character != U'÷' &&
               character != FOLD_DANDA && character != FOLD_ARABIC_COMMA && !is_thai(character);
    character = fold_character(character);
    return (character >= 'a' && character <= 'z') || (character >= '0' && character <= '9');
}

bool fold_stands_alone(int32_t character)
{
    return (character >= 0x3041 && character <= 0x9FFF && character != U'・') ||
           (character >= 0xAC00 && character <= 0xD7A3) || is_thai(character);
}
