#include "proto/tools/name.h"

#include <ctype.h>

#include "proto/base/buf.h"

#define NAME_LOOKED_AT 512

/* The "s" of "APIKEYs" or "IDs" is a plural, not the start of a word. */
static bool starts_word(const uint8_t *at)
{
    if (!isdigit(at[0]) != !isdigit(at[-1]))
        return true;
    return isupper(at[0]) &&
           (islower(at[-1]) || (islower(at[1]) && (at[1] != 's' || islower(at[2]))));
}

char *name_words(const char *name)
{
    const uint8_t *text = (const uint8_t *)(name ? name : "");
    struct buf words = { 0 };

    for (size_t i = 0; text[i] && i < NAME_LOOKED_AT; i++) {
        if (!isalnum(text[i]))
            continue;
        if (words.len > 0 && (!isalnum(text[i - 1]) || starts_word(text + i)))
            buf_add_char(&words, ' ');
        buf_add_char(&words, (char)tolower(text[i]));
    }
    return buf_take(&words);
}
